"""LangGraph, and LangChain's `create_agent`, which builds a graph. Each run goes through `stream` or `astream`."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

import langsmith
from langgraph.config import get_config
from langgraph.pregel import Pregel
from langgraph.types import Command

from cutline_host import journal
from cutline_host.wire import Message

from ..patching import wrap
from ..project import Opening
from ..runs import Runs
from . import langgraph_entry, langgraph_memory, langgraph_tools, langgraph_turns
from .langgraph_state import Thread, is_one_agent

MODEL_NAME = re.compile(r"(openai|anthropic|google_genai)[:/]\w|(gpt|claude)-\w")
PROVIDERS = {"gpt": "openai", "claude": "anthropic"}
_END = object()


class LangGraph(Runs):
    """Runs the graph once for each turn, on one thread of a checkpointer in memory."""

    def __init__(self) -> None:
        super().__init__()
        self._thread = Thread(lambda: self.deps)
        self._speaker: str | None = None
        # The app's own graph, and its copy that has a checkpointer and a store.
        self._copies: dict[object, Any] = {}
        self._has_turns = False

    def prepare(self) -> None:
        # A `.env` that turns tracing on would win over the variable.
        langsmith.configure(enabled=False)
        langgraph_memory.replace()
        langgraph_tools.prepare()
        wrap(Pregel, "stream", self._stream)
        wrap(Pregel, "astream", self._astream)

    def modules_for(self, literal: str) -> list[str]:
        named = MODEL_NAME.match(literal)
        return [f"langchain_{named[1] or PROVIDERS[named[2]]}"] if named else []

    def load(self, opening: Opening) -> None:
        self._config = {"configurable": {"thread_id": "call", **(opening.call.get("metadata") or {})}}
        langgraph_entry.load_variables(opening.root)
        super().load(opening)

    async def start(self, opening: Opening) -> None:
        await super().start(opening)
        if not self._has_turns:
            langgraph_turns.check(self.agent, self.place_of(self.agent))

    def made_by(self, named: object) -> object:
        return langgraph_entry.made_by(named, self._config)

    def is_agent(self, value: object) -> bool:
        return isinstance(value, Pregel)

    def deps_type(self, agent: Any) -> Any:
        return agent.context_schema

    def fields_for_deps(self, agent: Any, fields: Message) -> Message:
        return self._thread.keep_own(agent, fields)

    def state(self) -> object:
        return self._thread if self.agent else super().state()

    def speaker(self) -> str | None:
        """The node of the outermost graph. All the nodes of a `create_agent` are one agent."""
        if self.agent and is_one_agent(self.agent):
            return self.agent.config["metadata"].get("lc_agent_name") or None
        with contextlib.suppress(RuntimeError, KeyError):
            self._speaker = get_config()["metadata"]["langgraph_checkpoint_ns"].partition(":")[0]
        return self._speaker

    async def turn(self, text: str) -> None:
        graph = self._with_memory(self.agent)
        config = langgraph_turns.config_for(self._config, self.options.get("config"))
        before = graph.get_state(config)
        if before.interrupts:
            given: Any = Command(resume={asked.id: text for asked in before.interrupts})
        else:
            given = langgraph_turns.input_for(graph, text, before.values, self.options.get("input"))
        while True:
            await self._run(graph, given, config)
            after = graph.get_state(config)
            if approvals := langgraph_turns.approvals(after.interrupts):
                given = Command(resume=approvals)
            elif after.next and not after.interrupts:
                journal.log.append(f"went on from the breakpoint at: {', '.join(after.next)}")
                given = None
            else:
                journal.log += [f"the next turn answers the interrupt: {asked.value}" for asked in after.interrupts]
                return

    async def _run(self, graph: Any, given: object, config: object) -> None:
        options = {"context": self.deps, "stream_mode": self.options.get("stream_mode")}
        if not self.options.get("is_sync", langgraph_entry.has_sync_middleware()):
            async for _ in graph.astream(given, config, **options):
                pass
        elif asyncio._get_running_loop():
            # The app's nodes may start an event loop of their own.
            await asyncio.to_thread(list, graph.stream(given, config, **options))
        else:
            list(graph.stream(given, config, **options))

    def _stream(self, stream: Any, graph: Any, /, input: object, config: Any = None, **named: Any) -> Iterator[object]:
        if self._borrows(graph, input, config, named | {"is_sync": True}):
            # No turn of a synchronous app awaits anything, so this needs no event loop.
            asyncio._set_running_loop(None)
            self.take_turns().send(None)
        with self.watching():
            chunks, is_the_call = self._open(stream, graph, input, config, named), self.has_the_call()
        with contextlib.closing(chunks):
            while True:
                # Between two chunks the app's own code runs, which is not inside the run.
                with self.watching():
                    chunk = next(chunks, _END)
                if chunk is _END:
                    break
                yield chunk
        if is_the_call and not self._thread.is_paused():
            langgraph_tools.end_turn()

    async def _astream(
        self, stream: Any, graph: Any, /, input: object, config: Any = None, **named: Any
    ) -> AsyncIterator[object]:
        if self._borrows(graph, input, config, named | {"is_sync": False}):
            await self.take_turns()
        with self.watching():
            chunks, is_the_call = self._open(stream, graph, input, config, named), self.has_the_call()
        async with contextlib.aclosing(chunks):
            while True:
                with self.watching():
                    chunk = await anext(chunks, _END)
                if chunk is _END:
                    break
                yield chunk
        if is_the_call and not self._thread.is_paused():
            langgraph_tools.end_turn()

    def _borrows(self, graph: Any, given: object, config: object, named: dict[str, Any]) -> bool:
        self._has_turns = True
        return self.borrows(graph, named.get("context"), named | {"input": given, "config": config})

    def _open(self, stream: Any, graph: Any, given: object, config: Any, named: dict[str, Any]) -> Any:
        if self.has_the_call():
            if not graph.checkpointer:
                # The app carries the history itself. A thread for this run alone is only there to show the state.
                graph, config = self._with_memory(graph), langgraph_turns.on_a_new_thread(config)
            given = self._thread.open(graph, config, given)
            config = langgraph_tools.watched(config, resumes=given is None or isinstance(given, Command))
            # The state is shown from the checkpoint, which has to be there before the next node runs.
            named = named | {"durability": "sync"}
        return stream(graph, given, config, **named)

    def _with_memory(self, graph: Any) -> Any:
        if graph not in self._copies:
            self._copies[graph] = langgraph_memory.with_memory(graph)
        return self._copies[graph]


ADAPTER = LangGraph()
