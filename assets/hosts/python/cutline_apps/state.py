"""The app's own state: shown as JSON, built from JSON, and changed by a call's `state` and `set`."""

import contextlib
import dataclasses
import inspect
import os
import re
import sys
import types
import typing
from collections.abc import Mapping, MutableMapping
from typing import Any

from pydantic import BaseModel, TypeAdapter

from cutline_host import errors
from cutline_host.network import MADE_UP
from cutline_host.places import INSTALLED, of_class
from cutline_host.plain import plain
from cutline_host.wire import Message

from . import faults

SECRET_NAME = re.compile(r"KEY|SECRET|TOKEN|PASSWORD")
SHORTEST_SECRET = 8


@dataclasses.dataclass
class Whole:
    """Holds a state that has no fields of its own, such as a text."""

    value: object


def shown(holder: object) -> Message:
    if holder is None:
        return {}
    secrets = {os.environ[name] for name in os.environ if SECRET_NAME.search(name)} - {MADE_UP}

    def screen(value: object) -> object:
        if isinstance(value, str):
            return "[a key]" if len(value) >= SHORTEST_SECRET and value in secrets else value
        # A set's order, and a client's insides, would differ from play to play.
        if isinstance(value, set | frozenset):
            return sorted(value, key=str)
        return f"<{type(value).__name__}>" if _is_machinery(value) else value

    fields = plain(holder, screen)
    return fields if isinstance(fields, dict) else {"value": fields}


def lay(holder: object, fields: Message) -> None:
    """Assigns each field, built as its declared type where it has one."""
    for name, value in fields.items():
        if isinstance(holder, MutableMapping):
            holder[name] = value
        elif holder is not None and (hasattr(holder, name) or name in _declared(type(holder))):
            _assign(holder, name, typed(_declared(type(holder)).get(name), value, getattr(holder, name, None)))
        elif holder is None:
            faults.notice("unknown-field", f"the app keeps no state, so `{name}` cannot be set")
        else:
            message = f"{type(holder).__name__} has no field `{name}`"
            faults.notice("unknown-field", message, errors.nearest(name, dir(holder)), of_class(type(holder)))


def build(declared: Any, fields: Message) -> object:
    """An instance of a declared type, from those of the fields that it takes. It raises if they are not enough."""
    cls = typing.get_origin(declared) or declared
    if cls in (typing.Union, types.UnionType):
        is_empty = not fields and type(None) in typing.get_args(declared)
        return None if is_empty else build(typing.get_args(declared)[0], fields)
    if issubclass(cls, Mapping):
        return dict(fields)
    if cls.__module__ == "builtins":
        return TypeAdapter(declared).validate_python(fields["value"])
    hints = _declared(cls)
    taken = fields.keys() & inspect.signature(cls).parameters.keys()
    return cls(**{name: typed(hints.get(name), fields[name], None) for name in taken})


def _assign(holder: object, name: str, value: object) -> None:
    if dataclasses.is_dataclass(holder) or (isinstance(holder, BaseModel) and holder.model_config.get("frozen")):
        object.__setattr__(holder, name, value)
    else:
        setattr(holder, name, value)


def _declared(cls: type) -> dict[str, Any]:
    try:
        return typing.get_type_hints(cls)
    except Exception:
        return dict(getattr(cls, "__annotations__", {}))


def typed(declared: Any, value: object, current: object) -> object:
    """A JSON value as its declared type, or as it is if that cannot be built."""
    if declared is not None:
        with contextlib.suppress(Exception):
            return TypeAdapter(declared).validate_python(value)
    # JSON cannot build this object, so the fields are laid on the one that is there.
    if isinstance(value, dict) and hasattr(current, "__dict__") and not isinstance(current, Mapping):
        lay(current, value)
        return current
    return value


def _is_machinery(value: object) -> bool:
    """Whether this is a library's object, such as a client, or an agent of the project's that is built on one."""
    if isinstance(value, BaseModel | Mapping | list | tuple):
        return False
    modules = (
        cls.__module__ for cls in type(value).__mro__ if not cls.__module__.startswith(("pydantic.", "pydantic_core"))
    )
    return any(INSTALLED.search(getattr(sys.modules.get(module), "__file__", None) or "") for module in modules)
