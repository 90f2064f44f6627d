"""Imports the framework once, and then forks for each play."""

import functools
import importlib
import importlib.metadata
import sys
from typing import TYPE_CHECKING, NoReturn

from cutline_host import errors, installing, journal, network, server, wire
from cutline_host.wire import Message

from . import children, clock, environment, preload, shortcuts
from .frameworks import FRAMEWORKS, Framework

if TYPE_CHECKING:
    from .adapter import Adapter


def serve(socket: int, app: Message) -> NoReturn:
    framework = FRAMEWORKS[app["framework"]]
    environment.install(framework.keys)
    network.install()
    clock.install()
    try:
        adapter = _prepare(app["framework"], framework)
    except Exception as error:
        wire.send(socket, {"error": _unfit(framework, error) | {"kind": "broken", "file": app["file"]}})
        sys.exit(1)
    preload.imports_of(app["file"], app["root"], adapter.modules_for)
    journal.drain()
    wire.send(socket, {})
    server.serve(socket, functools.partial(_play, adapter), preload.chores())


def _prepare(name: str, framework: Framework) -> "Adapter":
    if not preload.is_installed(framework.module):
        raise ModuleNotFoundError(name=framework.module)
    from . import transport

    transport.install()
    shortcuts.install()
    adapter: Adapter = importlib.import_module(f"{__package__}.adapters.{name.replace('-', '_')}").ADAPTER
    adapter.prepare()
    return adapter


def _unfit(framework: Framework, error: Exception) -> Message:
    if isinstance(error, ModuleNotFoundError) and error.name == framework.module:
        hint = f"run `{installing.command(framework.package)}`, or name another Python with --python"
        return {"message": f"the {framework.package} package is missing", "hint": hint}
    installed = importlib.metadata.distributions(name=framework.package)
    version = getattr(sys.modules.get(framework.module), "__version__", None)
    version = version or next((package.version for package in installed), "as installed")
    reason = errors.message(error).partition("\n")[0]
    install = installing.command(f"{framework.package}=={framework.version}")
    hint = f"version {framework.version} works: run `{install}`"
    return {"message": f"cutline cannot use {framework.package} {version} ({reason})", "hint": hint}


def _play(adapter: "Adapter", client: server.Client) -> None:
    # These need pydantic, which comes with the framework.
    from . import link, project, stubs

    load = next(client.requests)
    link.connect(client, adapter, load)
    try:
        children.end_with_the_play()
        opening = project.enter(load)
        stubs.begin(adapter.state, run_tools=opening.run_tools)
        clock.open_on(opening.call["today"])
        adapter.play(opening)
    except BaseException as error:
        link.end(error)
