"""An app's exception as a fault or a notice, at the project's line."""

import re
import sys
import traceback
from collections.abc import Iterator

from cutline_host import errors, installing, journal, places, sources
from cutline_host.places import Place, Refusal
from cutline_host.wire import Message

# Packages that are not named after their module.
PACKAGES = {
    "dotenv": "python-dotenv",
    "yaml": "pyyaml",
    "bs4": "beautifulsoup4",
    "PIL": "pillow",
    "google.genai": "google-genai",
    "jwt": "pyjwt",
    "dateutil": "python-dateutil",
    "sklearn": "scikit-learn",
}


class Unplayable(Refusal):
    """Why an app cannot be played, and the way out. With no place, the project's innermost running line is taken."""

    def __init__(self, message: str, hint: str | None = None, place: Place | None = None) -> None:
        super().__init__(message, place or running_line())
        self.hint = hint


def speech_to_speech(model: str, place: Place | None = None) -> Unplayable:
    message = f"{model} is a speech-to-speech model, which sends no request that cutline could show"
    return Unplayable(message, "give the agent a text model", place)


def moved_to_http() -> None:
    message = "the app reaches the Responses API by WebSocket, and cutline shows the same requests as HTTP"
    notice("unknown-api", message, place=running_line())


def call_ended() -> Unplayable:
    return Unplayable("the app has ended the call, so it takes no more turns", "remove the steps from here on")


def running_line() -> Place | None:
    return next(filter(None, (places.of_frame(*at) for at in traceback.walk_stack(sys._getframe()))), None)


def fault(error: BaseException, fallback: Place | None) -> Message:
    error = _unwrapped(error)
    place = places.fields(raised_at(error) or fallback)
    return {"kind": "broken", "message": errors.message(error), "hint": _hint(error), **place}


def notice(rule: str, message: str, hint: str | None = None, place: Place | None = None) -> None:
    entry = {"rule": rule, "message": message, "hint": hint, **places.fields(place)}
    if entry not in journal.notices:
        journal.notices.append(entry)


def tool_failed(tool: str, error: BaseException) -> None:
    """Notes a tool's body that broke. The framework goes on to do with the error what it always does."""
    if any(entry["rule"] == "network-refused" for entry in journal.notices) and is_refused_network(error):
        return
    found = fault(error, None)
    place = Place(found["file"], found["line"]) if "file" in found else None
    hint = found["hint"] or 'mend the tool, or script the step with "result"'
    notice("tool-failed", f"`{tool}` failed: {found['message']}", hint, place)


def is_refused_network(error: BaseException) -> bool:
    return any("has no network" in errors.text_of(cause) for cause in causes(error))


def causes(error: BaseException, *, handled: bool = True) -> Iterator[BaseException]:
    """An error and those behind it. `handled` adds those that were only being handled when it was raised."""
    found = [error]
    for each in found:
        yield each
        inner = [*(each.exceptions if isinstance(each, BaseExceptionGroup) else ()), each.__cause__]
        inner += [each.__context__] if handled else []
        found += [cause for cause in inner if cause and not any(cause is known for known in found)]


def _unwrapped(error: BaseException) -> BaseException:
    """A framework wraps what the project raised in an error of its own."""
    frames = list(traceback.walk_tb(error.__traceback__))
    if isinstance(error, Refusal) or (frames and places.of_frame(*frames[-1])):
        return error
    placed = [cause for cause in causes(error, handled=False) if raised_at(cause)]
    return placed[-1] if placed else error


def raised_at(error: BaseException) -> Place | None:
    named = None
    if isinstance(error, Refusal):
        named = error.place
    elif isinstance(error, SyntaxError):
        named = places.of_line(error.filename, error.lineno)
    innermost_first = (places.of_frame(*at) for at in reversed(list(traceback.walk_tb(error.__traceback__))))
    return named or next(filter(None, innermost_first), None)


def _hint(error: BaseException) -> str | None:
    if isinstance(error, Unplayable):
        return error.hint
    if module := _missing_module(error):
        sources.record_missing(module)
        parent, _, name = module.rpartition(".")
        if getattr(sys.modules.get(parent), "__file__", None):
            return f"`{parent}` has no `{name}`: check the name, and that the app is written for the installed version"
        package = PACKAGES.get(module, module.replace(".", "-").replace("_", "-"))
        return f"check the name, or run `{installing.command(package)}`"
    return errors.hint(error)


def _missing_module(error: BaseException) -> str | None:
    if isinstance(error, ModuleNotFoundError):
        return error.name
    # `from livekit.plugins import silero` names a package of its own.
    if isinstance(error, ImportError) and error.name and not error.path:
        imported = re.match(r"cannot import name '(\w+)'", errors.text_of(error))
        return f"{error.name}.{imported[1]}" if imported else None
    return None
