"""OpenAI Agents. Each way to run an agent goes through `AgentRunner.run` or `run_streamed`."""

import contextlib
import dataclasses
import functools
import inspect
import sys
import typing
from collections.abc import AsyncIterator
from types import ModuleType
from typing import Any

import agents
from agents import Agent, FunctionTool, RunConfig, RunContextWrapper, Runner
from agents.run import AgentRunner

from cutline_host import journal, places, sources

from .. import faults, link, stubs
from ..patching import when_imported, wrap
from ..runs import Runs

TRIPWIRES = (agents.InputGuardrailTripwireTriggered, agents.OutputGuardrailTripwireTriggered)
# The arguments with which the framework or the provider keeps the history.
KEEPERS = ("session", "conversation_id")
CHAINS = ("previous_response_id", "auto_previous_response_id")
# Every error that the framework turns into a tool's result passes through here.
ON_TOOL_ERROR = "maybe_invoke_function_tool_failure_error_function"


class OpenAIAgents(Runs):
    """Runs the agent that spoke last once for each turn, with the items so far."""

    _latest: Any = None
    _streams = False

    def prepare(self) -> None:
        agents.set_trace_processors([])
        wrap(AgentRunner, "run", self._run)
        wrap(AgentRunner, "run_streamed", self._run_streamed)
        wrap(Agent, "get_all_tools", self._tools)
        wrap(agents.SQLiteSession, "__init__", _in_memory)
        if hasattr(agents.tool, ON_TOOL_ERROR):
            wrap(agents.tool, ON_TOOL_ERROR, _note_failure)
        if hasattr(agents, "OpenAIResponsesWSModel"):
            wrap(agents.OpenAIProvider, "__init__", _provider_on_http)
            wrap(agents.OpenAIResponsesWSModel, "__init__", _model_on_http)
            wrap(agents, "set_default_openai_responses_transport", lambda _, kind: kind == "http" or _note_http())
        when_imported("agents.realtime", lambda module: wrap(module.RealtimeRunner, "__init__", _refuse_realtime))

    def is_agent(self, value: object) -> bool:
        return isinstance(value, agents.AgentBase)

    def deps_type(self, agent: Any) -> Any:
        if not isinstance(agent, Agent):
            raise faults.speech_to_speech(f"the model of the RealtimeAgent `{agent.name}`", self.place_of(agent))
        declared = [*typing.get_args(getattr(agent, "__orig_class__", None)), *_annotated_contexts()]
        return next((each for each in declared if _names_a_type(each)), None)

    def speaker(self) -> str | None:
        return self.agent.name if self.agent else None

    async def turn(self, text: str) -> None:
        options = self.options | {"context": self.deps, "run_config": _as_one_conversation(self.options)}
        items = [{"role": "user", "content": text}]
        if any(map(options.get, CHAINS)) and self._latest:
            options["previous_response_id"] = self._latest.last_response_id
        elif self._latest and not any(map(options.get, KEEPERS)):
            items[:0] = self._latest.to_input_list()
        earlier = self._latest
        try:
            while getattr(result := await self._finish(items, options), "interruptions", None):
                items, options = _approved(result), options | {"context": None}
        except TRIPWIRES as tripwire:
            self._latest = earlier
            journal.log.append(f"the turn ended: {tripwire}")
        except BaseException:
            self._latest = earlier
            raise

    async def _finish(self, items: object, options: dict[str, Any]) -> Any:
        if not self._streams:
            return await Runner.run(self.agent, items, **options)
        result = Runner.run_streamed(self.agent, items, **options)
        async for _ in result.stream_events():
            pass
        return result

    async def _run(self, run: Any, runner: object, /, starting_agent: object, input: object, **named: Any) -> object:
        if self.borrows(starting_agent, named.get("context"), named):
            await self.take_turns()
        with self.watching():
            named["context"] = self.deps_for(named.get("context"))
            return self._keep(await run(runner, starting_agent, input, **named))

    def _run_streamed(self, run: Any, runner: object, /, starting_agent: object, input: object, **named: Any) -> object:
        self._streams = self._streams or self.is_before_first_run()
        if self.borrows(starting_agent, named.get("context"), named):
            # The app reads the stream next, and that is where our loop can be awaited.
            return self
        with self.watching():
            named["context"] = self.deps_for(named.get("context"))
            return self._keep(run(runner, starting_agent, input, **named))

    async def stream_events(self) -> AsyncIterator[None]:
        yield await self.take_turns()

    def _keep(self, result: object) -> object:
        if self.has_the_call():
            self._latest = result
        return result

    async def _tools(self, get_all_tools: Any, agent: object, /, *given: object, **named: object) -> object:
        """A run asks for these before each request, so this is also where a handoff shows."""
        if self.has_the_call():
            self.agent = agent
        tools = await get_all_tools(agent, *given, **named)
        for tool in tools:
            if isinstance(tool, FunctionTool) and not isinstance(tool.on_invoke_tool, _Stubbed):
                tool.on_invoke_tool = _Stubbed(tool.name, tool.on_invoke_tool)
        return tools


class _Stubbed:
    """Stands between a tool and its body."""

    def __init__(self, name: str, invoke: Any) -> None:
        self._name = name
        self._invoke = invoke

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_invoke"), name)

    async def __call__(self, context: Any, arguments: str) -> object:
        if stand_in := stubs.find(context.tool_call_id):
            return stand_in()
        try:
            return await self._invoke(context, arguments)
        except Exception as error:
            faults.tool_failed(self._name, error)
            raise


def _annotated_contexts() -> list[Any]:
    """An agent need not declare its context's type, but the functions that take the context mostly do."""
    modules: list[ModuleType] = [sys.modules[name] for name in sources.modules if name in sys.modules]
    values = [value for module in modules for value in list(vars(module).values())]
    functions = [getattr(value, "__wrapped__", None) if isinstance(value, FunctionTool) else value for value in values]
    hints: list[Any] = []
    for function in filter(inspect.isfunction, functions):
        with contextlib.suppress(Exception):
            hints += typing.get_type_hints(function).values() if places.of_function(function) else ()
    wrappers = [hint for hint in hints if RunContextWrapper in getattr(typing.get_origin(hint), "__mro__", ())]
    return [typing.get_args(hint)[0] for hint in wrappers]


def _names_a_type(declared: object) -> bool:
    return declared not in (Any, object, type(None)) and not isinstance(declared, typing.TypeVar | typing.ForwardRef)


def _as_one_conversation(options: dict[str, Any]) -> Any:
    """Else each run gets a cache key of its own, which would be the fault of our loop and not the app's."""
    config = options.get("run_config") or RunConfig()
    config = RunConfig(**config) if isinstance(config, dict) else config
    return dataclasses.replace(config, group_id=config.group_id or "cutline")


def _approved(result: Any) -> Any:
    paused = result.to_state()
    for item in result.interruptions:
        journal.log.append(f"approved: {item.name}")
        paused.approve(item)
    return paused


def _in_memory(
    start: Any, session: object, /, session_id: str, db_path: object = None, *given: Any, **named: Any
) -> None:
    """A play must neither read the turns of the last one nor add to those of real callers."""
    start(session, session_id, ":memory:", *given, **named)


def _note_failure(handle: Any, /, **named: Any) -> object:
    if isinstance(named["error"], Exception):
        faults.tool_failed(named["function_tool"].name, named["error"])
    return handle(**named)


def _provider_on_http(start: Any, provider: object, /, **named: Any) -> None:
    if named.pop("use_responses_websocket", None):
        _note_http()
    start(provider, **named)


def _model_on_http(start: Any, model: object, /, *given: object, **named: object) -> None:
    start(model, *given, **named)
    model.__class__ = agents.OpenAIResponsesModel
    _note_http()


@functools.cache
def _note_http() -> None:
    message = "the app's WebSocket client of the Responses API was moved to HTTP"
    faults.notice("unknown-api", message, place=faults.running_line())


def _refuse_realtime(*_given: object, config: Any = None, **_named: object) -> None:
    model = (config or {}).get("model_settings", {}).get("model_name")
    link.end(faults.speech_to_speech(model or "the model of a RealtimeRunner"))


ADAPTER = OpenAIAgents()
