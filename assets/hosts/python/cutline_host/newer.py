"""Names from a later Pinecall than the one installed. They do nothing, with a note, as they do in TSX and Ruby."""

import functools
import importlib.abc
import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NoReturn, get_args

import pinecall
from pinecall import _tools

from . import journal, places
from .errors import nearest
from .faults import UPGRADE, NotPlayed

# Options of `@tool` that Pinecall's other SDKs have. None bears on the prompt. Any other is a mistake, as in Ruby.
LATER_TOOL_OPTIONS = ("announce", "quiet", "delayed", "delayed_after", "failed", "shows")


class Inert:
    """Serves as a value, a function, a decorator, a decorator's factory or a base class."""

    def __call__(self, *arguments: object, **options: object) -> object:
        if len(arguments) == 1 and not options and _is_being_decorated(arguments[0]):
            return arguments[0]
        return self

    def __getattr__(self, name: str) -> "Inert":
        # The SDK looks for its own marks on whatever a class holds, and must find none here.
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __getitem__(self, _key: object) -> "Inert":
        return self

    def __mro_entries__(self, _bases: object) -> tuple[type, ...]:
        return (InertBase,)

    def __str__(self) -> str:
        return ""


class InertBase:
    def __init_subclass__(cls, **_options: object) -> None:
        super().__init_subclass__()


def _is_being_decorated(subject: object) -> bool:
    return inspect.isclass(subject) or inspect.isfunction(subject)


def note(name: str, known: Sequence[str] = (), outcome: str = "cutline ignores it") -> None:
    """Says, at the user's line, that the installed SDK lacks this name."""
    innermost_first = (places.of_frame(frame, line) for frame, line in traceback.walk_stack(inspect.currentframe()))
    notice = {
        "rule": "unknown-api",
        "message": f"pinecall {pinecall.__version__} has no `{name}`, and {outcome}",
        "hint": f"{close} If not, {UPGRADE}" if (close := nearest(name, known)) else UPGRADE,
        **places.fields(next(filter(None, innermost_first), None)),
    }
    if notice not in journal.notices:
        journal.notices.append(notice)


def check_channel(channel: str) -> None:
    """The SDK would give a channel that it lacks the note of a phone call."""
    known = get_args(getattr(sys.modules.get("pinecall.wire._names"), "Channel", None))
    if channel not in ("phone", "web", "whatsapp", *known):
        raise places.Refusal(f"pinecall {pinecall.__version__} has no channel `{channel}`, and {UPGRADE}")


def accept_newer_names() -> None:
    _accept_any_name(pinecall)
    sys.meta_path.append(MissingModules())
    vars(pinecall)["tool"] = _without_later_options(pinecall.tool)
    pinecall.Agent.ask = _ask  # type: ignore[attr-defined]


def _ask(*_arguments: object, **_options: object) -> NoReturn:
    """Pinecall hands the call to a task until it has its answer. Only a model could hold that conversation."""
    raise NotPlayed("`self.ask` hands the call to a task, and tasks are not played here")


def _accept_any_name(module: ModuleType) -> None:
    def missing(name: str) -> Inert:
        # Python asks for a submodule as an attribute first, and libraries probe modules for all sorts of names.
        if name.startswith("_") or not _is_asked_by_the_user() or PathFinder.find_spec(name, module.__path__):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module)
        if module is pinecall:
            note(name, pinecall.__all__)
        return Inert()

    vars(module)["__getattr__"] = missing


def _is_asked_by_the_user() -> bool:
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe()))
    # The files of this host and of Python's importer have names in angle brackets.
    return places.is_users(next((file for file in files if not file.startswith("<")), ""))


class MissingModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """The last finder that Python asks. It serves a module such as `pinecall.tasks`, all of whose names are inert."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("pinecall.") or not _is_asked_by_the_user():
            return None
        note(name)
        return ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        _accept_any_name(module)


def _without_later_options(tool: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(tool)
    def lenient(*arguments: object, **options: object) -> object:
        for name in LATER_TOOL_OPTIONS:
            if name in options and name not in _tools.ToolOptions.__annotations__:
                note(f"@tool({name}=…)")
                del options[name]
        return tool(*arguments, **options)

    return lenient
