"""An exception as a fault: what went wrong, at which line of the user's, and what to try."""

import re
import sys
import traceback
from types import FrameType, ModuleType

import jinja2
import pinecall
from jinja2.utils import missing
from pinecall.serve._loading import CannotServe

from . import errors, places, sources
from .errors import members, nearest, text_of
from .places import Place, Refusal
from .running import OutOfTime
from .wire import Message

# A tool that raises anything else means the model to read it.
MISTAKES = (*errors.MISTAKES, pinecall.NotAStage, pinecall.UnauthoredWrite)
SELF_EXPLAINING = (OutOfTime, pinecall.PinecallError, jinja2.TemplateError)
UPGRADE = f"a later version may have it: run `{sys.executable} -m pip install --upgrade pinecall`"
UNKNOWN_OPTION = re.compile(r"@tool takes no |(\w+)[\w.]*\(\) got an unexpected keyword")

Frames = list[tuple[FrameType, int]]


class NotPlayed(Refusal):
    """What only a real call can do."""


def fault(error: BaseException, fallback: Place | None, *, in_tool: bool = False) -> Message:
    if isinstance(error, CannotServe) and error.__cause__:
        error = error.__cause__
    frames = list(traceback.walk_tb(error.__traceback__))
    place = places.fields(_place(error, frames) or fallback)
    if isinstance(error, OutOfTime):
        return {"kind": "timeout", "message": text_of(error), "hint": "end the loop, or raise --timeout", **place}
    if in_tool and isinstance(error, Exception) and not isinstance(error, MISTAKES):
        return {"kind": "meant", "message": text_of(error) or type(error).__name__, **place}
    if isinstance(error, ModuleNotFoundError) and error.name:
        sources.record_missing(error.name)
    message, hint = _lacking_in_sdk(error) or (_message(error), _hint(error, frames))
    return {"kind": "broken", "message": message, "hint": hint, **place}


def _place(error: BaseException, frames: Frames) -> Place | None:
    named = None
    if isinstance(error, Refusal):
        named = error.place
    elif isinstance(error, OutOfTime):
        named = error.waiting_at
    elif isinstance(error, SyntaxError | jinja2.TemplateSyntaxError):
        named = places.of_line(error.filename, error.lineno)
    elif isinstance(error, pinecall.DeclarationRefused):
        # The SDK refuses a tool as its class is made, where the traceback has only the `class` line.
        named = places.of_function(_local(frames, "declaring", "method"))
    innermost_first = (places.of_frame(frame, line) for frame, line in reversed(frames))
    return named or next(filter(None, innermost_first), None)


def _local(frames: Frames, function: str, name: str) -> object:
    return next((frame.f_locals.get(name) for frame, _ in frames if frame.f_code.co_name == function), None)


def _message(error: BaseException) -> str:
    if isinstance(error, jinja2.TemplateSyntaxError):
        return error.message or "the template has a syntax error"
    return (isinstance(error, SELF_EXPLAINING) and text_of(error)) or errors.message(error)


def _lacking_in_sdk(error: BaseException) -> tuple[str, str] | None:
    """The SDK's API keeps growing, so an agent may be written for a later one than is installed."""
    sdk = f"pinecall {pinecall.__version__}"
    if isinstance(error, ImportError) and _is_sdk(error.name):
        imported = re.match(r"cannot import name '(\w+)'", text_of(error))
        name = imported[1] if imported else str(error.name)
        return f"{sdk} has no `{name}`", nearest(name, pinecall.__all__) or UPGRADE
    if isinstance(error, AttributeError) and error.name:
        owner = error.obj
        if isinstance(owner, pinecall.CallWorld):
            return f"{sdk} has no `call.{error.name}`", nearest(error.name, dir(owner)) or UPGRADE
        if isinstance(owner, ModuleType) and _is_sdk(owner.__name__):
            return f"{sdk} has no `{error.name}`", nearest(error.name, dir(owner)) or UPGRADE
    option = isinstance(error, TypeError | pinecall.DeclarationRefused) and UNKNOWN_OPTION.match(text_of(error))
    if option and option[1] in (None, "SimulatedCall", *pinecall.__all__):
        return f"in {sdk}, {text_of(error).replace('SimulatedCall.', 'call.')}", UPGRADE
    return None


def _is_sdk(module: str | None) -> bool:
    return (module or "").partition(".")[0] == "pinecall"


def _hint(error: BaseException, frames: Frames) -> str | None:
    if isinstance(error, NotPlayed):
        return 'script this step with "result" and "set"'
    if isinstance(error, jinja2.UndefinedError):
        return _undefined_hint(error, frames)
    return errors.hint(error)


def _undefined_hint(error: BaseException, frames: Frames) -> str | None:
    undefined = _local(vars(error).get("all_frames", []), "_fail_with_undefined_error", "self")
    if not isinstance(undefined, jinja2.Undefined) or not isinstance(name := undefined._undefined_name, str):
        return None
    owner = undefined._undefined_obj
    if owner is None:
        return f"the value before `.{name}` is None here: test it with {{% if %}} first"
    if owner is not missing:
        return nearest(name, members(owner))
    # Jinja gives each template's frame in a traceback that template's own names.
    scopes = [frame.f_locals for frame, _ in frames if "__jinja_exception__" in frame.f_globals]
    return nearest(name, scopes[-1] if scopes else ())
