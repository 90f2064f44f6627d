"""Keeps a play from reading or adding to real callers' threads: each checkpointer, store and cache is one in memory."""

import contextlib
from collections.abc import Callable, Generator
from typing import Any

from langgraph.cache.base import BaseCache
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from cutline_host import journal


class _Done:
    """The result of a method that is awaited in one class and not in another."""

    def __await__(self) -> Generator[None]:
        yield from ()


class _Database:
    """What an app calls on a database's checkpointer or store before it uses one."""

    def setup(self) -> _Done:
        return _Done()


class Saver(_Database, InMemorySaver):
    """Takes the place of any checkpointer."""


class Store(_Database, InMemoryStore):
    """Takes the place of any store."""


def replace() -> None:
    _replace(BaseCheckpointSaver, InMemorySaver, Saver)
    _replace(BaseStore, InMemoryStore, Store)
    _replace(BaseCache, InMemoryCache, InMemoryCache)


def with_memory(graph: Any) -> Any:
    """LangGraph's server gives a graph both."""
    saver = graph.checkpointer if isinstance(graph.checkpointer, BaseCheckpointSaver) else Saver()
    return graph.copy({"checkpointer": saver, "store": Store() if graph.store is None else graph.store})


def _replace(base: Any, in_memory: type, ours: type) -> None:
    def stand_in(cls: type) -> object:
        journal.log.append(f"{cls.__name__} is replaced by an empty one in memory")
        return ours()

    def make(cls: type, /, *_given: object, **_named: object) -> object:
        # Python does not call the class's `__init__` on an object of another class.
        return object.__new__(cls) if cls in (in_memory, ours) else stand_in(cls)

    def connect_to_nothing(cls: type, /, **_named: object) -> None:
        if "from_conn_string" in vars(cls):
            opened = classmethod(lambda cls, *_given, **_named: contextlib.nullcontext(stand_in(cls)))
            setattr(cls, "from_conn_string", opened)  # noqa: B010

    inherited: Callable[..., None] = base.__init_subclass__.__func__ if hasattr(base, "__parameters__") else _nothing

    def on_subclass(cls: type, /, **named: object) -> None:
        inherited(cls, **named)
        connect_to_nothing(cls)

    base.__new__ = staticmethod(make)
    base.__init_subclass__ = classmethod(on_subclass)


def _nothing(*_given: object, **_named: object) -> None:
    pass
