"""Pydantic AI. Each way to run an agent goes through `Agent.iter`."""

import contextlib
import re
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.capabilities import AbstractCapability

from cutline_host import journal, sources

from .. import faults, link, stubs
from ..patching import require, wrap
from ..project import Opening
from ..runs import Runs

# The arguments of a run that are not about one turn alone.
KEPT = ("output_type", "model", "instructions", "model_settings", "toolsets", "capabilities", "retries", "compact")
MODEL_NAME = re.compile(r"(openai|anthropic|google)[\w-]*:\w")


class Stubs(AbstractCapability):
    """Stands between the agent and the bodies of its tools."""

    async def wrap_tool_execute(self, _context: object, *, call: Any, args: object, handler: Any, **_: object) -> Any:
        if stand_in := stubs.find(call.tool_call_id):
            return stand_in()
        try:
            return await handler(args)
        except Exception as error:
            # The framework's own exceptions are how a tool asks for a retry or an approval.
            if not type(error).__module__.startswith("pydantic_ai"):
                faults.tool_failed(call.tool_name, error)
                if call.tool_call_id in stubs.recorded:
                    return stubs.recorded[call.tool_call_id]
            raise


class PydanticAI(Runs):
    """Runs the agent once for each turn, with the messages so far."""

    _history: list[object] | None = None
    _streams = False

    def prepare(self) -> None:
        require(AbstractCapability, "wrap_tool_execute")
        wrap(Agent, "iter", self._iter)
        wrap(AbstractAgent, "to_cli", self._to_cli)
        for name in ("run_stream", "run_stream_events"):
            wrap(AbstractAgent, name, self._note_streaming)
        if hasattr(AbstractAgent, "realtime"):
            wrap(AbstractAgent, "realtime", _refuse_realtime)

    def modules_for(self, literal: str) -> list[str]:
        named = MODEL_NAME.match(literal)
        return [f"pydantic_ai.{part}.{named[1]}" for part in ("models", "providers")] if named else []

    def play(self, opening: Opening) -> None:
        # Its own threads are out of the reach of `threads.run_in_order`.
        with Agent.using_thread_executor(ThreadPoolExecutor(64)):
            super().play(opening)

    def is_agent(self, value: object) -> bool:
        return isinstance(value, AbstractAgent)

    def deps_type(self, agent: Any) -> Any:
        return None if agent.deps_type in (object, Any, None, type(None)) else agent.deps_type

    def speaker(self) -> str | None:
        return self.agent and (self.agent.name or _variable_of(self.agent))

    async def turn(self, text: str) -> None:
        output = await self._run(text)
        while isinstance(output, DeferredToolRequests):
            journal.log += [f"approved: {call.tool_name}" for call in output.approvals]
            results = {call.tool_call_id: stubs.result_of(call.tool_call_id) for call in output.calls}
            approvals = {call.tool_call_id: True for call in output.approvals}
            output = await self._run(
                None, deferred_tool_results=DeferredToolResults(calls=results, approvals=approvals)
            )

    async def _run(self, text: str | None, **more: object) -> object:
        options = {name: self.options[name] for name in KEPT if name in self.options} | more
        options |= {"deps": self.deps, "message_history": self._history, "infer_name": False}
        if self._streams:
            options["event_stream_handler"] = self.agent.event_stream_handler or _drain
        return (await self.agent.run(text, **options)).output

    @contextlib.asynccontextmanager
    async def _iter(self, start: Any, agent: Any, /, *given: object, **named: Any) -> AsyncIterator[object]:
        if self.borrows(agent, named.get("deps"), dict(named)):
            self._history = named.get("message_history")
            await self.take_turns()
        # It would take the name of one of our variables.
        named |= {"infer_name": False, "capabilities": [*(named.get("capabilities") or ()), Stubs()]}
        with self.watching():
            async with start(agent, *given, **named | {"deps": self.deps_for(named.get("deps"))}) as run:
                yield run
            if self.has_the_call():
                self._history = (run.result or run).all_messages()

    async def _to_cli(self, _real: object, agent: Any, /, deps: object = None, *_: object, **named: Any) -> None:
        """Its prompt needs a terminal."""
        self._streams = True
        self.borrows(agent, deps, named)
        await self.take_turns()

    def _note_streaming(self, run: Any, /, *given: object, **named: object) -> object:
        self._streams = self._streams or self.is_before_first_run()
        return run(*given, **named)


async def _drain(_context: object, events: AsyncIterator[object]) -> None:
    async for _ in events:
        pass


def _variable_of(agent: object) -> str | None:
    """The name that the framework would give an agent that has none."""
    scopes = (vars(sys.modules[module]) for module in sources.modules if module in sys.modules)
    return next((name for scope in scopes for name, value in scope.items() if value is agent), None)


def _refuse_realtime(_real: object, _agent: object, model: Any, **_: object) -> None:
    link.end(faults.speech_to_speech(model if isinstance(model, str) else model.model_name))


ADAPTER = PydanticAI()
