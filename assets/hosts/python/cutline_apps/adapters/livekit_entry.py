"""Finds a LiveKit app's entrypoint, without starting its worker."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from livekit.agents import AgentServer, AgentSession, WorkerOptions, cli

from cutline_host.places import Place

from .. import project
from ..faults import Unplayable
from ..patching import require
from ..project import Opening


class Entry(NamedTuple):
    """What a worker runs for a job, and what it runs in the job's process first."""

    function: Callable[[Any], Any]
    setup: Callable[[Any], object] | None = None


class _Launched(BaseException):
    """Unwinds the app's script from where it would have started its worker."""


def prepare() -> None:
    require(AgentServer(), "_entrypoint_fnc")
    cli.run_app = cli.cli.run_app = AgentServer.run = _launch


def find(opening: Opening) -> Entry:
    if opening.setup:
        return _built_by(project.setup_function(opening.setup))
    place = Place(str(opening.file))
    try:
        module = project.import_file(opening.file)
        named = {opening.name: project.attribute(module, opening.name)} if opening.name else vars(module)
        found = {entry: name for name, value in named.items() if (entry := _entry_of(value))}
        if opening.name and inspect.iscoroutinefunction(named[opening.name]):
            return Entry(named[opening.name])
        if not found and not opening.name:
            # Older apps name their entrypoint only under `__main__`.
            project.run(project.new_module(opening.file))
    except _Launched as launched:
        found = {entry: "" for entry in map(_entry_of, launched.args) if entry}
    if len(found) > 1:
        names = list(found.values())
        hint = f"name one, as in {opening.file.name}:{names[0]}"
        raise Unplayable(f"{opening.file.name} has several agents: {', '.join(names)}", hint, place)
    if not found:
        what = f"`{opening.name}` is" if opening.name else f"{opening.file.name} has"
        hint = "open the file that calls `cli.run_app`, or name the server or its entrypoint as FILE:NAME"
        raise Unplayable(f"{what} no AgentServer or WorkerOptions with an entrypoint", hint, place)
    return next(iter(found))


def _launch(server: object, **_options: object) -> NoReturn:
    raise _Launched(server)


def _entry_of(value: Any) -> Entry | None:
    if isinstance(value, WorkerOptions):
        return Entry(value.entrypoint_fnc, value.prewarm_fnc)
    if isinstance(value, AgentServer) and value._entrypoint_fnc:
        return Entry(value._entrypoint_fnc, value.setup_fnc)
    return None


def _built_by(setup: Callable[[], Any]) -> Entry:
    async def entrypoint(job: Any) -> None:
        built = setup()
        built = await built if inspect.isawaitable(built) else built
        agent, userdata = built if isinstance(built, tuple) else (built, None)
        await AgentSession(userdata=userdata).start(agent, room=job.room)

    return Entry(entrypoint)
