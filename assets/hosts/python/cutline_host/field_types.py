"""The annotations of an agent's fields: as JSON schemas for exploring, and to build the values of a `typed` step."""

import contextlib
import sys
import typing

from pinecall import Agent, _state
from pydantic import TypeAdapter

from .wire import Message

# An adapter takes a while to build, and a search sets the same fields thousands of times.
_adapters: dict[tuple[type, str], TypeAdapter[object]] = {}


def schemas(cls: type[Agent]) -> Message:
    """A field whose annotation pydantic cannot describe is left out."""
    found = {}
    for name in cls._pinecall_fields.declared:
        with contextlib.suppress(Exception):
            found[name] = _adapter(cls, name).json_schema()
    return found


def built(cls: type[Agent], fields: Message) -> Message:
    """The values as their annotations' types. One that does not fit stays JSON."""
    values = dict(fields)
    for name, value in fields.items():
        with contextlib.suppress(Exception):
            values[name] = _adapter(cls, name).validate_python(value)
    return values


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
