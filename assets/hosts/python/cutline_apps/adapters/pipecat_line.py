"""A Pipecat transport that is connected to nothing, and the caller at its other end."""

import functools
import inspect
import sys
from collections.abc import Callable, Coroutine, Iterator
from typing import Any
from unittest.mock import AsyncMock

from pipecat.frames import frames
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.runner import types, utils
from pipecat.transports.base_transport import BaseTransport
from pipecat.turns.user_start import TranscriptionUserTurnStartStrategy, VADUserTurnStartStrategy
from pipecat.turns.user_stop import BaseUserTurnStopStrategy, LLMTurnCompletionUserTurnStopStrategy
from pipecat.turns.user_turn_controller import UserTurnController
from pipecat.utils.time import time_now_iso8601

from cutline_host import sources
from cutline_host.wire import Message

from ..patching import require, require_fields, wrap

CALLER = "caller"
# A room's transport fires these, and `on_client_connected` too.
ROOM_EVENTS = ("on_first_participant_joined", "on_participant_joined", "on_participant_connected")
DIAL_EVENTS = ("on_dialin_connected", "on_dialout_answered")
# It was renamed in 1.15.
END_TURN = "report_user_turn_stopped"
END_TURN = END_TURN if hasattr(BaseUserTurnStopStrategy, END_TURN) else "trigger_user_turn_stopped"

_lines: list["Line"] = []
_call: Message = {}


class StandIn:
    """Takes the place of a vendor's class. What the app calls of that class's own does nothing."""

    vendor: type | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self.vendor, name):
            raise AttributeError(f"'{(self.vendor or type(self)).__name__}' object has no attribute '{name}'")
        declared = inspect.getattr_static(self.vendor, name)
        if inspect.isfunction(declared):
            return _nothing_later if inspect.iscoroutinefunction(declared) else lambda *_given, **_named: None
        return None if isinstance(declared, property) else getattr(self.vendor, name)


class Pipe(StandIn, FrameProcessor):
    """Passes every frame on."""

    async def process_frame(self, frame: object, direction: object) -> None:
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)


class Output(Pipe):
    """Says when the bot starts and stops speaking, which mutes, tools and a flow's actions wait for."""

    _is_speaking = False

    async def process_frame(self, frame: object, direction: object) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.TTSStoppedFrame if self._is_speaking else frames.TTSAudioRawFrame):
            self._is_speaking = not self._is_speaking
            await self.broadcast_frame(
                frames.BotStartedSpeakingFrame if self._is_speaking else frames.BotStoppedSpeakingFrame
            )


class Line(StandIn, BaseTransport):
    """Any transport, with any event."""

    def __init__(self, vendor: type | None = None) -> None:
        super().__init__()
        self.vendor = vendor
        self._input, self._output = Pipe(), Output()
        _lines.append(self)

    def __getattr__(self, name: str) -> Any:
        # `create_transport` could have made any of them.
        return super().__getattr__(name) if self.vendor or name.startswith("_") else _nothing_later

    def input(self) -> Any:
        return self._input

    def output(self) -> Any:
        return self._output

    def get_client_id(self, _client: object) -> str:
        return CALLER

    def add_event_handler(self, event_name: str, handler: object) -> None:
        if event_name not in self._event_handlers:
            self._register_event_handler(event_name)
        super().add_event_handler(event_name, handler)

    def pick_up(self) -> Iterator[Coroutine[Any, Any, None]]:
        """A bot for several transports may greet on the event of each, and only one of them would fire."""
        caller = Caller(id=CALLER, sessionId=CALLER, info={"userName": _call.get("from") or CALLER, "isLocal": False})
        is_room = any(name in str(self.vendor) for name in ("Daily", "LiveKit"))
        in_room = ROOM_EVENTS if is_room or "on_client_connected" not in self._event_handlers else ()
        yield self._call_event_handler("on_joined", {"participants": {"local": {"id": "bot"}}})
        for event in (*in_room, "on_client_connected", *(DIAL_EVENTS if _call["channel"] == "phone" else ())):
            yield self._call_event_handler(event, caller)


class Caller(dict[str, object]):
    """A participant of a room, which also passes for a connection."""

    pc_id = remote_address = client = CALLER


def prepare() -> None:
    require(BaseTransport, "_register_event_handler", "_call_event_handler")
    require_fields(BaseTransport.__base__, "_event_handlers")
    require(BaseUserTurnStopStrategy, END_TURN)
    wrap(utils, "create_transport", _create_transport)
    wrap(utils, "parse_telephony_websocket", _parse_telephony)
    wrap(UserTurnController, "__init__", _take_whole_turns)


def dial(call: Message) -> None:
    _call.update(call)


def runner_arguments() -> Any:
    """A bot that builds its own transport goes by their class, so it gets one that its files name."""
    kinds = ["SmallWebRTC", "Daily", "WebSocket", "LiveKit"]
    files = (getattr(sys.modules.get(module), "__file__", None) for module in sources.modules)
    code = b"".join(sources.read(file) for file in files if file)
    # On a Twilio call, most bots ask Twilio about the caller first.
    is_dialled = _call["channel"] == "phone" and (_call.get("from") or b"webrtc" not in code.lower())
    if is_dialled:
        kinds.insert(0, "WebSocket")
    kind = next((kind for kind in kinds if f"{kind}RunnerArguments".encode() in code), kinds[0])
    room = "https://rooms.invalid/call"
    fields = {"room_url": room, "url": room, "room_name": "call", "token": "made-up", "session_id": "call"}
    fields |= {"websocket": AsyncMock(), "webrtc_connection": AsyncMock(pc_id=CALLER)}
    cls = getattr(types, f"{kind}RunnerArguments")
    arguments = cls(**{name: fields[name] for name in fields.keys() & inspect.signature(cls).parameters.keys()})
    # Most bots for one transport read its fields with no look at the class.
    vars(arguments).update(fields, body=_call.get("metadata") or {})
    if is_dialled:
        vars(arguments).update(call_data=_call_data(), transport_type="twilio")
    return arguments


def pick_up() -> Iterator[Coroutine[Any, Any, None]]:
    """The events of a caller's arrival, in order."""
    return _lines[0].pick_up() if _lines else iter(())


def is_on_the_line(worker: object) -> bool:
    return bool(_lines) and _lines[0].input().next is not None and _lines[0].input().pipeline_worker is worker


def spoken(text: str) -> list[object]:
    """What a turn is to the pipeline, so that processors and handlers that read transcripts see it."""
    transcript = frames.TranscriptionFrame(text, CALLER, time_now_iso8601(), finalized=True)
    return [frames.VADUserStartedSpeakingFrame(), transcript, frames.VADUserStoppedSpeakingFrame()]


async def _nothing_later(*_given: object, **_named: object) -> None:
    pass


async def _create_transport(*_given: object, **_named: object) -> Line:
    return Line()


async def _parse_telephony(*_given: object, **_named: object) -> tuple[str, object]:
    return "twilio", _call_data()


def _call_data() -> object:
    fields = {"stream_id": "call", "call_id": "call", "from": _call.get("from"), "body": _call.get("metadata") or {}}
    # It was a plain table in earlier versions.
    return getattr(types, "CallData", dict)(**fields)


def _take_whole_turns(make: Callable[..., None], controller: Any, /, **named: Any) -> None:
    """A caller's step is one whole turn, so no strategy listens to it or waits for more."""
    strategies = named["user_turn_strategies"]
    strategies.start = [VADUserTurnStartStrategy(), TranscriptionUserTurnStartStrategy()]
    for strategy in (getattr(each, "inner", each) for each in strategies.stop):
        # One that has the model judge the turn stays, as it adds to the prompt.
        if not isinstance(strategy, LLMTurnCompletionUserTurnStopStrategy):
            strategy.process_frame = functools.partial(_end_with_the_speech, strategy)
    make(controller, **named)


async def _end_with_the_speech(strategy: object, frame: object) -> None:
    if isinstance(frame, frames.VADUserStoppedSpeakingFrame):
        await getattr(strategy, END_TURN)()
