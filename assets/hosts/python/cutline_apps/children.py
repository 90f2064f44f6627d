"""Ends the programs that an app starts outside the play's process group, as MCP clients do."""

import contextlib
import os
import subprocess
from typing import Any

from .patching import wrap

# Each waits in a child's group for the play's end of a pipe to close, however the play ends.
_guards: list[subprocess.Popen[bytes]] = []


def end_with_the_play() -> None:
    wrap(subprocess.Popen, "__init__", _start)


def _start(start: Any, child: subprocess.Popen[Any], /, *given: object, **named: Any) -> None:
    leaves = named.get("start_new_session") or named.get("preexec_fn") in (os.setsid, os.setpgrp)
    if not leaves and named.get("process_group") != 0:
        start(child, *given, **named)
        return
    if named.get("preexec_fn") in (os.setsid, os.setpgrp):
        del named["preexec_fn"]
    # A guard can join a group only in its own session.
    start(child, *given, **named | {"start_new_session": False, "process_group": 0})
    with contextlib.suppress(OSError):
        guard = ["/bin/sh", "-c", "read -r _; kill -KILL 0"]
        _guards.append(subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=child.pid))
