"""Finds what a Pipecat app runs for one call, without starting its server."""

import asyncio
import contextlib
import inspect
import re
import socket
import sys
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, NamedTuple, NoReturn
from unittest.mock import patch

from cutline_host import installing
from cutline_host.places import Place

from .. import faults, link, project, script
from ..faults import Unplayable
from ..patching import wrap
from ..project import Opening
from . import pipecat_line

WAY_OUT = "open the file that has `async def bot(runner_args)`, or name such a function as FILE:NAME"

# By the name of a module that is not installed, the extra that brings it.
_extras: dict[str | None, str] = {}


class Entry(NamedTuple):
    """The bot, with its arguments given."""

    run: Callable[[], Coroutine[Any, Any, object]]
    place: Place | None


class _Launched(BaseException):
    """Unwinds the app's script from where it would have started its event loop."""


def find(opening: Opening) -> Entry:
    pipecat_line.dial(opening.call)
    with _naming_extras():
        if opening.setup:
            return _entry(project.setup_function(opening.setup), opening)
        if opening.name or script.binds(opening.file, "bot"):
            return _entry(project.attribute(project.import_file(opening.file), opening.name or "bot"), opening)
        return _run_by_main(opening)


def note_missing_extra(logged: str, error: ImportError) -> bool:
    """A service's module logs which extra it needs, and then raises an error that does not say."""
    if extra := re.search(r"pipecat-ai\[[\w,-]+\]", logged):
        _extras[error.name] = extra[0]
    return sys._getframe(3).f_code.co_name == "<module>"


def _entry(bot: Any, opening: Opening) -> Entry:
    place = project.place_of(bot) or script.assignment(opening.file, opening.name or "bot")
    name = getattr(bot, "__name__", opening.name or "bot")
    if not inspect.iscoroutinefunction(bot):
        raise Unplayable(f"`{name}` is not an async function", WAY_OUT, place)
    parameters = list(inspect.signature(bot).parameters.values())
    needed = [each.name for each in parameters if each.default is each.empty and each.kind < each.VAR_POSITIONAL]
    if len(needed) > 1:
        raise Unplayable(f"`{name}` takes more than the runner's arguments: {', '.join(needed)}", WAY_OUT, place)

    async def run() -> None:
        with _naming_extras():
            await (bot(pipecat_line.runner_arguments()) if parameters else bot())

    return Entry(run, place)


def _run_by_main(opening: Opening) -> Entry:
    """A script with a transport of its own ends in `asyncio.run(main())`."""
    wrap(socket.socket, "listen", _refuse_server)
    try:
        with patch.object(asyncio, "run", _launch):
            project.run(project.new_module(opening.file))
    except _Launched as launched:
        main, place = launched.args
        if main.cr_frame.f_globals["__name__"] == "__main__":
            return Entry(lambda: main, place)
        main.close()
    raise Unplayable(f"{opening.file.name} has no `bot`, and runs no pipeline", WAY_OUT, Place(str(opening.file)))


def _launch(main: object, **_options: object) -> NoReturn:
    raise _Launched(main, faults.running_line())


def _refuse_server(*_given: object) -> NoReturn:
    hint = f'{WAY_OUT}, or one that runs a call as `setup = "FILE:FUNCTION"` under [app] in cutline.toml'
    link.end(Unplayable("the app starts a server, and has no `bot`", hint))


@contextlib.contextmanager
def _naming_extras() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        names = [each.name for each in faults.causes(error) if isinstance(each, ImportError)]
        if not (name := next((name for name in names if name in _extras), None)):
            raise
        hint = f"run `{installing.command(_extras[name])}`"
        raise Unplayable(f"the module `{name}` is missing", hint, faults.raised_at(error)) from None
