"""What any Python exception says, and what to try about it."""

import difflib
import sys
import traceback
from collections.abc import Iterable, Mapping

from .places import Refusal

# What no author raises on purpose.
MISTAKES = (
    TypeError,
    NameError,
    AttributeError,
    KeyError,
    IndexError,
    ReferenceError,
    ImportError,
    SyntaxError,
    RecursionError,
    MemoryError,
    Refusal,
)


def text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def message(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"the agent called sys.exit({'' if error.code is None else repr(error.code)})"
    text = error.msg if isinstance(error, SyntaxError) else text_of(error)
    if text and isinstance(error, Refusal):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def hint(error: BaseException) -> str | None:
    if isinstance(error, AttributeError) and error.name:
        return nearest(error.name, members(error.obj))
    if isinstance(error, NameError) and error.name:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        return nearest(error.name, [*frame.f_locals, *frame.f_globals, *frame.f_builtins])
    if isinstance(error, ModuleNotFoundError):
        return f"check the name, or install its package for {sys.executable}"
    if isinstance(error, RecursionError):
        return "something here calls or includes itself without end"
    return None


def members(owner: object) -> Iterable[object]:
    return owner if isinstance(owner, Mapping) else dir(owner)


def nearest(name: str, known: Iterable[object]) -> str | None:
    public = [other for other in known if isinstance(other, str) and other != name and not other.startswith("_")]
    close = difflib.get_close_matches(name, public, n=1, cutoff=0.7)
    return f"did you mean `{close[0]}`?" if close else None
