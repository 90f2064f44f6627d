"""The clocks and the chance of a play: the same each time, and deaf to how long cutline takes."""

import contextlib
import ctypes
import datetime
import functools
import gc
import itertools
import random
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from cutline_host.places import is_users

from .environment import HAS_NETWORK
from .patching import wrap

OPENS_AT = datetime.time(12, tzinfo=datetime.UTC)

_monotonic, _time = time.monotonic, time.time
_stood = 0.0
_standing_since: float | None = None
# The time of the call, and `running()` when it opened.
_fixed: float | None = None
_opened = 0.0
_ids: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)


def install() -> None:
    """Call it before the frameworks are imported, since they take some of these functions by name."""
    readers: dict[str, Callable[..., object]] = {
        "monotonic": running,
        "perf_counter": running,
        "time": lambda: _now(sys._getframe(1), ticks=True),
        "time_ns": lambda: int(_now(sys._getframe(1), ticks=True) * 1e9),
        "strftime": functools.partial(_strftime, time.strftime),
    }
    readers |= {name: functools.partial(_of_now, getattr(time, name)) for name in ("gmtime", "localtime", "ctime")}
    # A partial, like a built-in function, does not become a method when a class holds it.
    vars(time).update({name: functools.partial(reader) for name, reader in readers.items()})
    _set_methods(datetime.date, today=lambda cls: cls.fromtimestamp(_now(sys._getframe(1))))
    _set_methods(
        datetime.datetime,
        now=lambda cls, tz=None: cls.fromtimestamp(_now(sys._getframe(1)), tz),
        utcnow=lambda cls: cls.fromtimestamp(_now(sys._getframe(1)), datetime.UTC).replace(tzinfo=None),
    )
    uuid.uuid4 = _uuid4
    wrap(random.Random, "__init__", _make_generator)


def open_on(today: str) -> None:
    global _fixed, _opened
    _fixed = datetime.datetime.combine(datetime.date.fromisoformat(today), OPENS_AT).timestamp()
    _opened = running()
    _ids.clear()
    random.seed(0)
    # `secrets` draws on this. A token that may reach a real service has to stay unguessable.
    if not HAS_NETWORK:
        vars(random)["_urandom"] = random.Random(0).randbytes


def advance(seconds: float) -> None:
    global _fixed
    _fixed = (_fixed or 0) + seconds


def running() -> float:
    """A monotonic clock without the time spent waiting for cutline. Event loops set their timers by it."""
    return (_standing_since or _monotonic()) - _stood


@contextlib.contextmanager
def standing_still() -> Iterator[None]:
    global _stood, _standing_since
    _standing_since = since = _monotonic()
    yield
    _stood, _standing_since = _stood + _monotonic() - since, None


def _now(reader: FrameType, *, ticks: bool = False) -> float:
    if _fixed is None:
        return _time()
    if is_users(reader.f_globals.get("__file__") or ""):
        return _fixed
    # A real service refuses a request that was signed on another day.
    if HAS_NETWORK and not reader.f_globals.get("__name__", "").startswith(("livekit.agents", "pydantic")):
        return _time()
    # Frameworks order their messages by `time.time()`.
    return _fixed + running() - _opened if ticks else _fixed


def _of_now(real: Callable[[float], object], at: float | None = None) -> object:
    return real(_now(sys._getframe(1)) if at is None else at)


def _strftime(real: Callable[..., str], form: str, at: object = None) -> str:
    return real(form, time.localtime(_now(sys._getframe(1))) if at is None else at)


def _set_methods(cls: type, **methods: Callable[..., Any]) -> None:
    """A subclass in the class's place would change the schemas of tools, and confuse database mappers."""
    (namespace,) = gc.get_referents(vars(cls))
    for name, method in methods.items():
        method.__name__ = name
        namespace[name] = classmethod(method)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))


def _make_generator(make: Callable[..., None], generator: random.Random, x: object = None) -> None:
    is_unseeded = x is None and is_users(sys._getframe(2).f_globals.get("__file__") or "")
    make(generator, random.getrandbits(64) if is_unseeded else x)


def _uuid4() -> uuid.UUID:
    """Each module has its own series, so that one more id in a library does not shift the app's."""
    module = sys._getframe(1).f_globals.get("__name__", "")
    return uuid.UUID(int=random.Random(f"{module} {next(_ids[module])}").getrandbits(128), version=4)
