"""LiveKit Agents: runs the app's own entrypoint, in a job that has no server and no sound."""

import asyncio
import contextlib
import inspect
import sys
import warnings
from collections.abc import Callable
from typing import Any

from livekit.agents import AgentSession, UserInputTranscribedEvent, llm, room_io
from livekit.agents.log import logger
from livekit.agents.voice.agent_activity import AgentActivity
from livekit.agents.voice.audio_recognition import _EndOfTurnInfo, _EndOfTurnMetrics
from livekit.agents.voice.tool_executor import _ToolExecutor

from cutline_host import places

from .. import faults, link, state, stubs
from ..adapter import Adapter
from ..faults import Unplayable
from ..patching import require, require_fields, when_imported, wrap
from ..project import Opening
from ..tasks import Tasks
from . import livekit_audio, livekit_entry, livekit_room


class LiveKit(Adapter):
    """The call is the first session that the entrypoint starts."""

    def __init__(self) -> None:
        self._session: Any = None
        self._is_started = False
        self._has_ended = False
        self._unlaid: dict[str, Any] = {}
        self._on_text = room_io.TextInputOptions().text_input_cb
        self._job = contextlib.AsyncExitStack()

    def prepare(self) -> None:
        require(AgentActivity, "on_end_of_turn")
        require_fields(AgentSession, "_activity", "_activity_lock", "_closing")
        require_fields(AgentActivity, "_speech_tasks")
        inspect.signature(_ToolExecutor.execute).bind_partial(run_ctx=None, mock=None)
        _end_of_turn("")
        # LiveKit Inference signs each request with the made-up secret.
        warnings.filterwarnings("ignore", "The HMAC key is")
        livekit_audio.silence()
        livekit_audio.make_up_variables()
        livekit_entry.prepare()
        wrap(AgentSession, "__init__", self._make_session)
        wrap(AgentSession, "start", self._start_session)
        wrap(room_io.RoomIO, "register_text_input", self._register_text_input)
        userdata = AgentSession.userdata
        AgentSession.userdata = userdata.setter(lambda *given: self._set_userdata(userdata.fset, *given))
        # The public `mock_tools` goes by the agent's class and the tool's name, not by the call.
        wrap(_ToolExecutor, "execute", _execute_tool)
        wrap(logger, "error", _log_error)
        wrap(llm.RealtimeModel, "__init__", _note_line)
        wrap(AgentActivity, "__init__", _refuse_speech_to_speech)
        when_imported("livekit.plugins.openai.responses.llm", lambda module: wrap(module.LLM, "__init__", _use_http))

    def load(self, opening: Opening) -> None:
        self._entry = livekit_entry.find(opening)

    async def start(self, opening: Opening) -> None:
        self._unlaid, self._is_spoken = opening.state, opening.call["medium"] == "voice"
        self._tasks = Tasks("livekit")
        job, self._caller = await livekit_room.open_job(self._job, opening.call)
        wrap(job, "shutdown", lambda *_given, **_named: self._is_started and self._session.shutdown())
        if self._entry.setup:
            self._entry.setup(job.proc)
        entrypoint = self._tasks.run(self._entry.function(job))
        await self._tasks.settle(lambda: self._is_busy() if self._is_started else not entrypoint.done())
        if not self._is_started:
            entrypoint.result()
            hint = "it has to reach `await session.start(…)`: see that the call has the `metadata` that it needs"
            place = places.of_function(self._entry.function)
            raise Unplayable("the entrypoint ended without starting a session", hint, place)

    async def turn(self, text: str) -> None:
        session = self._session
        if self._has_ended or not session._activity:
            raise faults.call_ended()
        if self._is_spoken:
            # `session.run` would skip `on_user_turn_completed`, where apps add to the prompt.
            session.emit("user_input_transcribed", UserInputTranscribedEvent(transcript=text, is_final=True))
            session._activity.on_end_of_turn(_end_of_turn(text))
        elif asyncio.iscoroutine(typed := self._on_text(session, room_io.TextInputEvent(text, None, self._caller))):
            self._tasks.run(typed)
        await self._tasks.settle(self._is_busy)

    def state(self) -> object:
        with contextlib.suppress(ValueError):
            return self._session and self._session.userdata
        return None

    def speaker(self) -> str | None:
        if not self._is_started:
            return None
        # `current_agent` is already the next one while the last still speaks.
        activity = self._session._activity
        return str((activity.agent if activity else self._session.current_agent).id)

    def _is_busy(self) -> bool:
        """A tool that awaits an `AgentTask` stays open for many turns, but it belongs to the paused activity."""
        session = self._session
        if self._has_ended:
            return False
        activity = session._activity
        return bool(session._closing or session._activity_lock.locked() or (activity and activity._speech_tasks))

    def _make_session(self, make: Callable[..., None], session: Any, **options: Any) -> None:
        # A caller is never away, and nobody listens to the gaps between sentences.
        make(session, **options | {"user_away_timeout": None, "min_consecutive_speech_delay": 0.0})
        if not self._is_started:
            self._session = session
            self._lay_opening_state()

    def _start_session(self, start: Callable[..., Any], session: Any, *given: Any, **options: Any) -> Any:
        if not self._is_started or self._has_ended:
            self._session, self._is_started, self._has_ended = session, True, False
            session.once("close", lambda _event: setattr(self, "_has_ended", session is self._session))
            state.lay(self.state(), self._unlaid)
            self._unlaid = {}
        return start(session, *given, **options | {"record": False, "session_host": False})

    def _set_userdata(self, assign: Callable[..., None], session: object, userdata: object) -> None:
        assign(session, userdata)
        self._lay_opening_state()

    def _lay_opening_state(self) -> None:
        """As soon as there is userdata, since the agent's instructions are built before the session starts."""
        if self.state() is not None:
            state.lay(self.state(), self._unlaid)
            self._unlaid = {}

    def _register_text_input(self, register: Callable[..., None], io: object, text_input_cb: Any) -> None:
        register(io, text_input_cb)
        self._on_text = text_input_cb


def _end_of_turn(text: str) -> Any:
    metrics = _EndOfTurnMetrics(None, None, None, None)
    return _EndOfTurnInfo(skip_reply=False, new_transcript=text, transcript_confidence=1.0, metrics=metrics)


def _execute_tool(execute: Callable[..., Any], executor: object, **call: Any) -> Any:
    stub = stubs.find(call["run_ctx"].function_call.call_id)
    return execute(executor, **call | ({"mock": stub} if stub else {}))


def _log_error(log: Callable[..., None], *given: object, **named: Any) -> None:
    """LiveKit catches what a tool, a hook or a node raises, and only logs it. An app may turn handlers off."""
    raised = named.get("exc_info")
    error = raised if isinstance(raised, BaseException) else raised and sys.exception()
    if error and (tool := (named.get("extra") or {}).get("function")):
        faults.tool_failed(tool, error)
    elif error:
        link.report(error)
    log(*given, **named)


def _note_line(make: Callable[..., None], model: Any, **options: Any) -> None:
    make(model, **options)
    model.cutline_place = faults.running_line()


def _refuse_speech_to_speech(make: Callable[..., None], activity: Any, *given: Any, **named: Any) -> None:
    make(activity, *given, **named)
    if isinstance(activity.llm, llm.RealtimeModel):
        name = activity.llm.model
        refusal = faults.speech_to_speech(activity.llm.label if name == "unknown" else name)
        refusal.place = activity.llm.cutline_place
        link.end(refusal)


def _use_http(make: Callable[..., None], model: object, **options: Any) -> None:
    if options.get("use_websocket", True) and not options.get("client"):
        faults.moved_to_http()
        if isinstance(url := options.get("base_url"), str) and url.startswith("ws"):
            options["base_url"] = "http" + url.removeprefix("ws").removesuffix("/responses")
    make(model, **options | {"use_websocket": False})


ADAPTER = LiveKit()
