"""The parent process. It runs none of the user's code: it forks for each play and clears up after it."""

import contextlib
import gc
import io
import json
import os
import re
import select
import signal
import sys
from typing import NoReturn

from . import newer, sources, wire
from .play import Play

LIFELINE = 0
# A killed play may leave half a request ahead of this one, so only the line's end is matched.
FORK = re.compile(rb'\{\s*"op"\s*:\s*"fork"\s*\}\s*$')


def serve(socket: int) -> NoReturn:
    os.set_inheritable(socket, False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    # A collection in a child would otherwise touch, and so copy, every page of the SDK.
    gc.collect()
    gc.freeze()
    with contextlib.suppress(ConnectionError):
        Server(socket).run()
    os._exit(0)


class Server:
    def __init__(self, socket: int) -> None:
        self.socket = socket
        # Forking is unsafe beside a thread, so a child's end arrives on a pipe that `select` can wait for.
        self.woken, self.waker = os.pipe()
        os.set_blocking(self.waker, False)
        signal.set_wakeup_fd(self.waker)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def run(self) -> None:
        unfinished = b""
        while received := self.receive(self.socket):
            *lines, unfinished = (unfinished + received).split(b"\n")
            for line in lines:
                if FORK.search(line):
                    self.play()

    def receive(self, descriptor: int) -> bytes:
        """The next bytes on `descriptor`, or none once cutline has gone."""
        ready, _, _ = select.select([LIFELINE, descriptor], [], [])
        return b"" if LIFELINE in ready else os.read(descriptor, 1 << 16)

    def play(self) -> None:
        child = self.fork()
        try:
            code = self.wait_for(child)
        finally:
            with contextlib.suppress(OSError):
                os.killpg(child, signal.SIGKILL)
        wire.send(self.socket, {"exited": f"signal {-code}" if code < 0 else f"exit status {code}"}, prefix="\n")

    def wait_for(self, child: int) -> int:
        while self.receive(self.woken):
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
        raise ConnectionError("cutline has gone")

    def fork(self) -> int:
        """Starts the process that serves a play, and gives its id."""
        if child := os.fork():
            return child
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.set_wakeup_fd(-1)
            nothing = os.open(os.devnull, os.O_RDONLY)
            os.dup2(nothing, LIFELINE)
            for descriptor in (nothing, self.woken, self.waker):
                os.close(descriptor)
            answer_requests(self.socket)
        except ConnectionError:
            pass
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            # Never back into the parent's loop, and past the user's `atexit` functions.
            os._exit(1)


def answer_requests(socket: int) -> None:
    pid = os.getpid()
    wire.send(socket, {"pid": pid})

    def hide_socket() -> None:
        if os.getppid() == pid:
            os.close(socket)

    os.register_at_fork(after_in_child=hide_socket)
    sources.start_recording()
    newer.accept_newer_names()
    # Loading makes many objects and little garbage.
    gc.set_threshold(50_000)
    play = Play()
    with open(socket, "rb", closefd=False) as requests:
        for line in requests:
            answer = play.answer(json.loads(line))
            if os.getpid() != pid:
                return  # The agent forked, and this is its copy.
            for stream in (sys.stdout, sys.stderr):
                with contextlib.suppress(Exception):
                    stream.flush()
            wire.send(socket, answer)
    # cutline has gone, and may have taken the parent with it.
    os.killpg(pid, signal.SIGKILL)
