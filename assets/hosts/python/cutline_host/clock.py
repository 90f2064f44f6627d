"""Moves the clock for one load or render, to find a prompt that reads it."""

import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from . import sources

_ahead = 0.0
_time, _time_ns, _gmtime, _localtime = time.time, time.time_ns, time.gmtime, time.localtime
_strftime, _ctime = time.strftime, time.ctime
_date, _datetime = datetime.date, datetime.datetime


def _now() -> float:
    return _time() + _ahead


class _StandIn(type):
    """A built-in class cannot be patched, so a subclass takes its name. It makes and matches real instances."""

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        return cls.__bases__[0](*arguments, **named)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.__bases__[0])

    def __get_pydantic_core_schema__(cls, _source: object, handler: Any) -> Any:
        """A class that is loaded meanwhile may give a field or a parameter this type."""
        return handler.generate_schema(cls.__bases__[0])


def _stand_in(real: type, **readers: Callable[..., object]) -> type:
    return _StandIn(real.__name__, (real,), {name: staticmethod(reader) for name, reader in readers.items()})


_MOVED: dict[object, object] = {
    _time: _now,
    _time_ns: lambda: _time_ns() + int(_ahead * 1e9),
    _gmtime: lambda at=None: _gmtime(_now() if at is None else at),
    _localtime: lambda at=None: _localtime(_now() if at is None else at),
    _ctime: lambda at=None: _ctime(_now() if at is None else at),
    _strftime: lambda form, at=None: _strftime(form, _localtime(_now()) if at is None else at),
    _date: _stand_in(_date, today=lambda: _date.fromtimestamp(_now())),
    _datetime: _stand_in(
        _datetime,
        now=lambda tz=None: _datetime.fromtimestamp(_now(), tz),
        today=lambda: _datetime.fromtimestamp(_now()),
        utcnow=lambda: _datetime.fromtimestamp(_now(), datetime.UTC).replace(tzinfo=None),
    ),
}
_READER_TYPES = (type, type(_time))


@contextlib.contextmanager
def ahead_by(seconds: float) -> Iterator[None]:
    """Replaces the clock's readers in `time`, `datetime` and each of the user's modules that imported one by name."""
    global _ahead
    replaced = [
        (vars(module), name, value)
        for module in (time, datetime, *filter(None, map(sys.modules.get, sources.modules)))
        for name, value in vars(module).items()
        if type(value) in _READER_TYPES and value in _MOVED
    ]
    _ahead = seconds
    try:
        for scope, name, value in replaced:
            scope[name] = _MOVED[value]
        yield
    finally:
        _ahead = 0.0
        for scope, name, value in replaced:
            scope[name] = value
