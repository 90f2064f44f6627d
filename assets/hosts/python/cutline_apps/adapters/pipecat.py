"""Pipecat, with Flows: runs the app's own `bot`, on a line that has no sound."""

import asyncio
import contextvars
import copy
import inspect
import sys
from collections.abc import Callable
from typing import Any

from loguru import logger
from pipecat.frames import frames
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.llm_service import FunctionCallRunnerItem, LLMService
from pipecat.utils.base_object import BaseObject

from .. import faults, link, state, stubs
from ..adapter import Adapter
from ..faults import Unplayable
from ..patching import require, require_fields, when_imported, wrap
from ..project import Opening
from ..tasks import Tasks
from . import pipecat_entry, pipecat_line, pipecat_services

# Flows was a package of its own before it became a part of Pipecat.
FLOWS = ("pipecat.flows.manager", "pipecat_flows.manager")

_tool = contextvars.ContextVar[str | None]("tool", default=None)


class Pipecat(Adapter):
    """A turn is over when no frame is being processed, no tool is running, and the event loop has nothing due."""

    def __init__(self) -> None:
        self._started: list[Any] = []
        self._flows: dict[object, Any] = {}
        # The worker whose model was asked last.
        self._speaking: Any = None
        self._under_way = 0

    def prepare(self) -> None:
        require_fields(LLMService, "_functions")
        require_fields(PipelineWorker, "_rtvi")
        require(FrameProcessor, "pipeline_worker")
        inspect.signature(FunctionCallRunnerItem).bind_partial(function_name="", tool_call_id="")
        pipecat_services.replace()
        pipecat_line.prepare()
        wrap(type(logger), "error", _log_error)
        wrap(PipelineWorker, "__init__", self._make_worker)
        wrap(FrameProcessor, "__init__", self._make_processor)
        wrap(BaseObject, "_run_handler", self._run_handler)
        wrap(LLMService, "_run_function_call", self._run_tool)
        for name in FLOWS:
            when_imported(name, self._follow_flows)

    def load(self, opening: Opening) -> None:
        self._entry = pipecat_entry.find(opening)

    async def start(self, opening: Opening) -> None:
        self._opening_state, self._is_spoken = opening.state, opening.call["medium"] == "voice"
        self._tasks = Tasks("pipecat", "wait_for2")
        bot = self._tasks.run(self._entry.run())
        await self._tasks.settle(lambda: self._is_busy() if self._started else not bot.done())
        if not self._started:
            bot.result()
            hint = "it has to run a PipelineWorker: see that the call has the `channel` and `metadata` that it needs"
            raise Unplayable("the bot ended without starting a pipeline", hint, self._entry.place)
        self._worker = next(filter(pipecat_line.is_on_the_line, self._started), self._started[0])
        for event in pipecat_line.pick_up():
            await event
            await self._tasks.settle(self._is_busy)
        if self._worker._rtvi:
            await self._worker.rtvi.set_client_ready()
            await self._tasks.settle(self._is_busy)
        if self.state() is None:
            state.lay(None, opening.state)

    async def turn(self, text: str) -> None:
        if self._worker.has_finished():
            raise faults.call_ended()
        typed = frames.LLMMessagesAppendFrame([{"role": "user", "content": text}], run_llm=True)
        for frame in pipecat_line.spoken(text) if self._is_spoken else [typed]:
            await self._worker.queue_frame(frame)
            await self._tasks.settle(self._is_busy)

    def state(self) -> object:
        if flow := self._flows.get(self._speaking) or next(iter(self._flows.values()), None):
            return flow.state
        return next((worker.app_resources for worker in self._started if worker.app_resources is not None), None)

    def speaker(self) -> str | None:
        worker = self._speaking or next(iter(self._flows), None)
        if worker in self._flows:
            return self._flows[worker].current_node or None
        return str(worker.name) if worker and len(self._started) > 1 else None

    def _is_busy(self) -> bool:
        return self._under_way > 0

    def _make_worker(self, make: Callable[..., None], worker: Any, /, *given: object, **named: object) -> None:
        make(worker, *given, **named)
        worker.add_event_handler("on_pipeline_started", self._note_started)

    def _note_started(self, worker: Any, _frame: object) -> None:
        self._started.append(worker)
        if not self._flows and worker.app_resources is not None and worker.app_resources is self.state():
            state.lay(worker.app_resources, self._opening_state)

    def _make_processor(self, make: Callable[..., None], processor: Any, /, *given: object, **named: object) -> None:
        make(processor, *given, **named)
        process = processor.process_frame

        async def counted(frame: object, direction: object) -> None:
            if isinstance(frame, frames.LLMContextFrame) and isinstance(processor, LLMService):
                self._speaking = processor.pipeline_worker
            self._under_way += 1
            try:
                await process(frame, direction)
            finally:
                self._under_way -= 1

        processor.process_frame = counted

    async def _run_handler(self, run: Any, /, *given: object, **named: object) -> None:
        """A handler may wait for the call's end, so it is under way only while it waits for a client."""
        if (task := asyncio.current_task()) and getattr(task.get_coro(), "__name__", "") == "_run_handler":
            self._tasks.follow(task)
        await run(*given, **named)

    async def _run_tool(self, run: Any, service: Any, call: Any) -> None:
        _tool.set(call.function_name)
        if stand_in := stubs.find(call.tool_call_id):
            service = _Stubbed(service, stand_in, in_a_flow=service.pipeline_worker in self._flows)
        self._under_way += 1
        try:
            await run(service, call)
        finally:
            self._under_way -= 1

    def _follow_flows(self, module: Any) -> None:
        wrap(module.FlowManager, "__init__", self._make_flow)
        wrap(module.FlowManager, "initialize", self._start_flow)

    def _make_flow(self, make: Callable[..., None], flow: Any, /, **named: object) -> None:
        make(flow, **named)
        self._flows[named.get("worker") or named.get("task")] = flow
        state.lay(flow.state, copy.deepcopy(self._opening_state))

    def _start_flow(self, start: Any, flow: Any, /, *given: object, **named: object) -> object:
        """The app may have filled the state with its defaults since it made the flow."""
        if flow.current_node is None:
            state.lay(flow.state, self._opening_state)
        return start(flow, *given, **named)


class _Stubbed:
    """A model's service as one scripted call sees it. Calls that run beside it keep their bodies."""

    def __init__(self, service: Any, stand_in: Callable[[], object], *, in_a_flow: bool) -> None:
        async def handler(params: Any) -> None:
            result = stand_in()
            if in_a_flow:
                # As Flows answers for a function that stays in its node.
                result = {"status": "acknowledged"} if result is None else result
            properties = frames.FunctionCallResultProperties(run_llm=True) if in_a_flow else None
            await params.result_callback(result, properties=properties)

        self._service = service
        self._functions = {name: copy.copy(entry) for name, entry in service._functions.items()}
        for entry in self._functions.values():
            entry.handler = handler

    def __getattr__(self, name: str) -> Any:
        return getattr(self._service, name)


def _log_error(log: Callable[..., None], sink: Any, message: object, /, *given: object, **named: object) -> None:
    """Pipecat catches what a tool, a handler or a processor raises, and only logs it."""
    error = sys.exception()
    if not sys._getframe(2).f_globals["__name__"].startswith("pipecat"):
        sink.opt(depth=2).log("ERROR", message, *given, **named)
    elif isinstance(error, ImportError) and pipecat_entry.note_missing_extra(str(message), error):
        return
    elif error and (tool := _tool.get()):
        faults.tool_failed(tool, error)
    elif error:
        link.report(error)


ADAPTER = Pipecat()
