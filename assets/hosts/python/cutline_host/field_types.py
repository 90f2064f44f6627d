"""The annotations of an agent's fields: as JSON schemas for exploring, and to build the values of a `typed` step."""

import contextlib
import datetime
import re
import sys
import typing

from pinecall import Agent, _state, _view
from pydantic import TypeAdapter

from . import sources
from .wire import Message

# The names that a view calls a date's methods on, and the lists that its loops go through.
DATE_USE = re.compile(r"""(\w+)["'\]]*\.(?:strftime|isoformat|isoweekday)\(""")
LOOP = re.compile(r"for (\w+) in (?:\w+\.)*(\w+)")

# An adapter takes a while to build, and a search sets the same fields thousands of times.
_adapters: dict[tuple[type, str], TypeAdapter[object]] = {}
_names_of_dates: dict[type, set[str]] = {}


def schemas(cls: type[Agent]) -> Message:
    """A field whose annotation pydantic cannot describe is left out."""
    found = {}
    for name in cls._pinecall_fields.declared:
        with contextlib.suppress(Exception):
            found[name] = _adapter(cls, name).json_schema()
    return found


def built(cls: type[Agent], fields: Message) -> Message:
    """The values as their annotations' types. One that does not fit stays JSON."""
    if cls not in _names_of_dates:
        _names_of_dates[cls] = _date_names(cls)
    values = dict(fields)
    for name, value in fields.items():
        with contextlib.suppress(Exception):
            values[name] = _adapter(cls, name).validate_python(value)
        if type(values[name]) in (dict, list):
            values[name] = _with_dates(name, values[name], _names_of_dates[cls])
    return values


def _with_dates(name: str, value: object, date_names: set[str]) -> object:
    """A bare `dict` or `list` does not say that it holds dates, so the view's use of it decides."""
    if type(value) is dict:
        return {key: _with_dates(key, item, date_names) for key, item in value.items()}
    if type(value) is list:
        return [_with_dates(name, item, date_names) for item in value]
    if isinstance(value, str) and name in date_names:
        with contextlib.suppress(ValueError):
            return (datetime.datetime if "T" in value else datetime.date).fromisoformat(value)
    return value


def _date_names(cls: type) -> set[str]:
    views = [str(vars(owner).get("view_template", "")) for owner in cls.__mro__]
    views += [sources.read_text(str(path)) for path in map(_view.beside, cls.__mro__) if path and path.is_file()]
    text = "\n".join(views)
    names = set(DATE_USE.findall(text))
    return names | {items for item, items in LOOP.findall(text) if item in names}


def _adapter(cls: type, name: str) -> TypeAdapter[object]:
    if (cls, name) not in _adapters:
        _adapters[cls, name] = TypeAdapter(_annotation(cls, name))
    return _adapters[cls, name]


def _annotation(cls: type, name: str) -> typing.Any:
    owner = next(each for each in cls.__mro__ if name in _state.own_annotations(each))
    # One annotation at a time, so that a name which is imported only for type checkers costs only its own field.
    alone = type("Alone", (), {"__annotations__": {name: _state.own_annotations(owner)[name]}})
    hints = typing.get_type_hints(alone, vars(sys.modules[owner.__module__]), dict(vars(owner)), include_extras=True)
    return hints[name]
