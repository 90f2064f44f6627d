"""A graph's state and its context, as one set of fields that a call can read and assign."""

import contextlib
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.channels import BinaryOperatorAggregate
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.config import get_config
from langgraph.pregel import Pregel
from langgraph.pregel._write import ChannelWrite, ChannelWriteEntry
from langgraph.types import Overwrite

from cutline_host import errors
from cutline_host.wire import Message

from .. import faults, project, state


class Thread(MutableMapping[str, object]):
    """The state of the thread that the call is on. The messages are left out, as the request has them."""

    def __init__(self, context: Callable[[], object]) -> None:
        self._context = context
        self._graph: Any = None
        self._config: Any = None
        self._values: Message = {}
        self._read_at: object = None
        # Assigned between two runs, and written when the next one opens.
        self._waiting: Message = {}
        # Assigned inside a node, whose writes reach the checkpoint when it ends.
        self._sent: Message = {}

    def keep_own(self, graph: Any, fields: Message) -> Message:
        """Assigns the fields that are not the context's, and gives the others."""
        self._graph = self._graph if self._config else graph
        for_context = {name: value for name, value in fields.items() if name in _context_fields(graph)}
        for name, value in fields.items():
            if name in graph.channels or name not in for_context:
                self._assign(name, value)
        return for_context

    def open(self, graph: Any, config: Any, given: object) -> object:
        """Writes the waiting fields before a run, and gives its input without them."""
        self._graph, self._config = graph, {"configurable": _thread_of(config)}
        waiting, self._waiting = self._waiting, {}
        if not waiting:
            return given
        # `update_state` would act as a node, and follow that node's edges.
        saved = graph.checkpointer.get_tuple(self._config)
        checkpoint = saved.checkpoint if saved else empty_checkpoint()
        known = checkpoint["channel_versions"]
        versions = {name: graph.checkpointer.get_next_version(known.get(name), None) for name in waiting}
        known.update(versions)
        checkpoint["channel_values"].update(waiting)
        parent, metadata = saved and saved.parent_config, saved.metadata if saved else {"step": -2}
        graph.checkpointer.put(parent or self._config, checkpoint, metadata, versions)
        self._read_at = None
        return {name: given[name] for name in given if name not in waiting} if isinstance(given, dict) else given

    def is_paused(self) -> bool:
        """Whether the last run stopped at an interrupt or a breakpoint."""
        return bool(self._graph.get_state(self._config).next)

    def __setitem__(self, name: str, value: object) -> None:
        if name in _context_fields(self._graph) and self._context() is not None:
            state.lay(self._context(), {name: value})
            if name not in self._graph.channels:
                return
        self._assign(name, value)

    def __getitem__(self, name: str) -> object:
        return self._fields()[name]

    def __delitem__(self, name: str) -> None:
        raise TypeError("a graph's fields cannot be removed")

    def __iter__(self) -> Iterator[str]:
        self._read()
        return iter(self._fields())

    def __len__(self) -> int:
        return len(self._fields())

    def _fields(self) -> Message:
        return state.shown(self._context()) | self._values | self._sent | self._waiting

    def _read(self) -> None:
        if not self._config:
            return
        configs = ({"configurable": self._config["configurable"] | {"checkpoint_ns": at}} for at in self._namespaces())
        saved = [each.checkpoint for each in map(self._graph.checkpointer.get_tuple, configs) if each]
        if (ids := [each["id"] for each in saved]) != self._read_at:
            values = {name: value for each in saved for name, value in each["channel_values"].items()}
            shown = [name for name in _own_fields(self._graph) if name in values]
            self._values = {name: values[name] for name in shown if not _is_history(name, values[name])}
            self._read_at, self._sent = ids, {}

    def _namespaces(self) -> list[str]:
        """A node that is a graph itself has the newer values, which it hands up only when it ends."""
        with contextlib.suppress(RuntimeError, KeyError):
            running = get_config()["metadata"]["langgraph_checkpoint_ns"].partition("|")[0]
            if isinstance(self._graph.nodes[running.partition(":")[0]].bound, Pregel):
                return ["", running]
        return [""]

    def _assign(self, name: str, value: object) -> None:
        if name not in _own_fields(self._graph):
            known = [*_own_fields(self._graph), *_context_fields(self._graph)]
            schema = getattr(getattr(self._graph, "builder", None), "state_schema", None)
            message = f"the graph's state and its context have no field `{name}`"
            faults.notice("unknown-field", message, errors.nearest(name, known), project.place_of(schema))
            return
        channel = self._graph.channels[name]
        value = state.typed(channel.ValueType, value, None)
        self._read()
        with contextlib.suppress(RuntimeError, KeyError):
            # A reducer would add the value to what is there.
            written = Overwrite(value) if isinstance(channel, BinaryOperatorAggregate) else value
            ChannelWrite.do_write(get_config(), [ChannelWriteEntry(name, written)])
            self._sent[name] = value
            return
        self._waiting[name] = value


def is_one_agent(graph: Any) -> bool:
    """Whether `create_agent` built it."""
    return "ls_integration" in (graph.config or {}).get("metadata", {})


def _thread_of(config: Any) -> Message:
    return {"thread_id": (config or {}).get("configurable", {}).get("thread_id"), "checkpoint_ns": ""}


def _own_fields(graph: Any) -> list[str]:
    names = graph.stream_channels_list
    if is_one_agent(graph):
        # Its middleware keeps private fields.
        names = [name for name in names if name in graph.output_channels]
    return [name for name in names if not name.startswith("_")]


def _context_fields(graph: Any) -> list[str]:
    bases = getattr(graph.context_schema, "__mro__", ())
    return [name for base in bases for name in getattr(base, "__annotations__", {})]


def _is_history(name: str, value: object) -> bool:
    return name == "messages" or (isinstance(value, list) and any(isinstance(each, BaseMessage) for each in value))
