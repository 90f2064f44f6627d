"""Takes the sound out of a LiveKit session, and leaves in what it adds to the prompt."""

import contextlib
import importlib
import os
import pkgutil
from collections.abc import Callable
from typing import Any

from livekit.agents import AgentSession, BackgroundAudioPlayer, PlayHandle, room_io, tts
from livekit.agents.utils import is_given
from livekit.agents.voice.agent_activity import AgentActivity
from livekit.agents.voice.avatar import AvatarSession

from cutline_host.network import MADE_UP

from ..environment import HAS_NETWORK
from ..patching import require, when_imported, wrap

STREAMS = ("audio_input", "audio_output", "video_input", "text_output")


def silence() -> None:
    require(AgentSession, "_text_only")
    require(AgentActivity, "tts")
    # No speech is recognised, and no voice or end of turn is detected.
    AgentSession._text_only = True
    # The voice stays, as an expressive one adds its markup guide to the prompt. With no output it is never called.
    AgentActivity.tts = property(lambda self: self.agent.tts if is_given(self.agent.tts) else self.session.tts)
    _override(tts.TTS, prewarm=_nothing)
    _override(AvatarSession, start=_nothing_later, wait_for_join=_nothing_later)
    for stream in STREAMS:
        wrap(room_io.RoomOptions, f"get_{stream}_options", _nothing)
    # A real player opens an audio device of the native library, which starts threads.
    BackgroundAudioPlayer.__init__ = _nothing
    BackgroundAudioPlayer.start = BackgroundAudioPlayer.aclose = _nothing_later
    BackgroundAudioPlayer.play = lambda *_given, **_named: _played()
    # These would read a model from the disk, or look for Google's credentials.
    when_imported("livekit.plugins.silero.onnx_model", lambda module: wrap(module, "new_inference_session", _nothing))
    when_imported("livekit.plugins.turn_detector.base", lambda module: wrap(module.EOUModelBase, "__init__", _unloaded))
    when_imported("livekit.plugins.google.stt", lambda module: setattr(module, "gauth_default", _nothing))


def make_up_variables() -> None:
    """What the installed plugins insist on, beyond the keys that are made up for every LiveKit app."""
    names = ["AZURE_SPEECH_KEY", "AZURE_SPEECH_REGION"]
    with contextlib.suppress(ModuleNotFoundError):
        folders = importlib.import_module("livekit.plugins").__path__
        names += [f"{plugin.name.upper()}_API_KEY" for plugin in pkgutil.iter_modules(folders)]
    for name in names:
        os.environ.setdefault(name, MADE_UP)
    if not HAS_NETWORK:
        os.environ.setdefault("LIVEKIT_URL", "wss://livekit.invalid")


def _override(base: type, **methods: object) -> None:
    """Replaces methods on each instance, since every plugin's subclass has its own."""

    def make(real: Callable[..., None], instance: object, *given: object, **named: object) -> None:
        real(instance, *given, **named)
        vars(instance).update(methods)

    wrap(base, "__init__", make)


def _nothing(*_given: object, **_named: object) -> None:
    pass


async def _nothing_later(*_given: object, **_named: object) -> None:
    pass


def _played() -> Any:
    handle = PlayHandle()
    handle.stop()
    return handle


def _unloaded(make: Callable[..., None], *given: object, **named: object) -> None:
    make(*given, **named | {"load_languages": False})
