"""Any value as JSON data: as the SDK would send it, and something readable where the SDK would fail."""

import dataclasses
import enum
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

# cutline reads 128 levels, and an answer uses a few of them.
DEEPEST = 120
# No JSON reader takes a number past the range of a float.
WIDEST_BITS = 1000


Screen = Callable[[object], object]


def plain(value: object, screen: Screen = lambda value: value) -> object:
    """`screen` sees each value first, and gives what to show in its place."""
    return _convert(value, [], screen)


def _convert(value: object, parents: list[object], screen: Screen) -> object:
    value = screen(value)
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if value.bit_length() <= WIDEST_BITS else f"[a number of {value.bit_length()} bits]"
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if any(value is parent for parent in parents):
        return "[circular]"
    if len(parents) >= DEEPEST:
        return "[nested too deep]"
    inside = [*parents, value]
    if not isinstance(value, dict | list):
        value = _opened(value)
    if isinstance(value, dict):
        return {_key(key, inside, screen): _convert(item, inside, screen) for key, item in value.items()}
    if isinstance(value, list):
        return [_convert(item, inside, screen) for item in value]
    return _convert(value, inside, screen)


def _key(key: object, parents: list[object], screen: Screen) -> str:
    if isinstance(key, str):
        return key
    if isinstance(key, tuple):
        return ",".join(_key(part, parents, screen) for part in key)
    return str(key).lower() if isinstance(key, bool) else str(_convert(key, parents, screen))


def _opened(value: object) -> object:
    """One level of an object, as a dict, a list or a scalar."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, tuple | set | frozenset | deque):
        return list(value)
    if isinstance(value, enum.Enum):
        return value.value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    # Reading an iterator would use it up.
    if not isinstance(value, Iterator):
        try:
            return value.model_dump(mode="json") if isinstance(value, BaseModel) else to_jsonable_python(value)
        except Exception:
            attributes = {} if callable(value) else getattr(value, "__dict__", {})
            if public := {name: item for name, item in attributes.items() if not name.startswith("_")}:
                return public
    # A default repr holds an address, which would differ from play to play.
    return f"<{type(value).__name__}>"
