"""Replaces Pipecat's transports and speech services as the app makes them, so that no vendor's code connects."""

import functools
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import AsyncIterator
from types import ModuleType
from typing import Any

from pipecat import services
from pipecat.audio.filters.base_audio_filter import BaseAudioFilter
from pipecat.frames import frames
from pipecat.services.llm_service import LLMService
from pipecat.services.settings import TTSSettings
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_transport import BaseTransport
from pipecat.utils.base_object import BaseObject

from cutline_host.network import MADE_UP

from .. import faults, link
from ..patching import when_imported, wrap
from .pipecat_line import Line, Pipe, StandIn

KRISP = "pipecat.audio.filters.krisp_viva_filter"
AVATAR = re.compile(r"pipecat\.services\.\w+\.video$")
SPEECH_TO_SPEECH = re.compile(r"pipecat\.services\..*(realtime|live|nova_sonic|ultravox|omni)\b")
# The arguments of a voice that decide which of the model's words come back in the history.
TEXT_ARGUMENTS = {
    "text_aggregation_mode",
    "skip_text_types",
    "skip_aggregator_types",
    "text_transforms",
    "text_filters",
}


class Voice(StandIn, TTSService):
    """Pipecat's own handling of the text to speak, which is what writes replies and fixed lines into the history."""

    def __init__(self, vendor: type, given: tuple[object, ...], named: dict[str, Any]) -> None:
        self.vendor, self._arguments = vendor, (given, named)
        super().__init__(
            push_start_frame=True,
            push_stop_frames=True,
            settings=TTSSettings(model=None, voice=None, language=None),
            **{name: named[name] for name in named.keys() & TEXT_ARGUMENTS},
        )

    async def run_tts(self, _text: str, context_id: str) -> AsyncIterator[object]:
        yield frames.TTSAudioRawFrame(bytes(2), self.sample_rate, 1, context_id=context_id)

    def get_expression_adapter(self) -> object:
        """An expressive voice adds its markup guide to the prompt."""
        return self._real.get_expression_adapter()

    @functools.cached_property
    def _real(self) -> Any:
        real: Any = object.__new__(self.vendor or object)
        real.__init__(*self._arguments[0], **self._arguments[1])
        return real

    async def _update_settings(self, _delta: object) -> dict[str, object]:
        return {}


class KrispVivaFilter(BaseAudioFilter):
    """Pipecat Cloud's starters import this noise filter, whose library is only installed there."""

    __init__ = start = stop = process_frame = filter = lambda *_given, **_named: None


def replace() -> None:
    for vendor in pkgutil.iter_modules(services.__path__):
        if vendor.ispkg:
            os.environ.setdefault(f"{vendor.name.upper()}_API_KEY", MADE_UP)
    krisp = sys.modules[KRISP] = ModuleType(KRISP)
    vars(krisp).update(KrispVivaFilter=KrispVivaFilter)
    BaseObject.__new__ = staticmethod(_make)
    when_imported("pipecat.services.openai.responses.llm", _move_to_http)
    # Each would read a model from the disk, to listen to sound that never comes.
    when_imported("pipecat.audio.vad.silero", lambda module: wrap(module.SileroOnnxModel, "__init__", _nothing))
    when_imported(
        "pipecat.audio.turn.smart_turn.local_smart_turn_v3",
        lambda module: wrap(module.LocalSmartTurnAnalyzerV3, "__init__", _without_a_model),
    )


def _make(cls: type, /, *given: object, **named: Any) -> object:
    """Python does not call the vendor's `__init__` on an object of another class."""
    if issubclass(cls, StandIn):
        return object.__new__(cls)
    if issubclass(cls, BaseTransport):
        return Line(cls)
    if issubclass(cls, TTSService):
        return Voice(cls, given, named)
    if issubclass(cls, STTService) or _comes_from(cls, AVATAR):
        pipe = Pipe()
        pipe.vendor = cls
        return pipe
    if issubclass(cls, LLMService) and _comes_from(cls, SPEECH_TO_SPEECH):
        model = named.get("model") or getattr(named.get("settings"), "model", None)
        link.end(faults.speech_to_speech(model if isinstance(model, str) else f"the model of {cls.__name__}"))
    return object.__new__(cls)


def _comes_from(cls: type, modules: re.Pattern[str]) -> bool:
    return any(modules.match(base.__module__) for base in inspect.getmro(cls))


def _move_to_http(module: Any) -> None:
    class OpenAIResponsesLLMService(module.OpenAIResponsesHttpLLMService):
        def __init__(self, *, ws_url: str | None = None, **options: object) -> None:
            faults.moved_to_http()
            super().__init__(**options)

    module.OpenAIResponsesLLMService = OpenAIResponsesLLMService


def _nothing(*_given: object, **_named: object) -> None:
    pass


def _without_a_model(make: Any, analyzer: object, /, **named: object) -> None:
    base = next(cls for cls in inspect.getmro(type(analyzer)) if cls.__name__ == "BaseSmartTurn")
    vars(base)["__init__"](analyzer, **{name: named[name] for name in named.keys() & {"sample_rate", "params"}})
