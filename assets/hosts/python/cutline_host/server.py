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
from collections.abc import Callable, Iterator
from typing import NoReturn

from . import sources, wire
from .wire import Message

LIFELINE = 0
# A killed play may leave half a request ahead of this one, so only the line's end is matched.
FORK = re.compile(rb'\{\s*"op"\s*:\s*"fork"\s*\}\s*$')


class Client:
    """cutline, as the process of one play sees it."""

    def __init__(self, socket: int) -> None:
        self._socket = socket
        self._pid = os.getpid()
        self.requests = self._read()
        os.register_at_fork(after_in_child=self._hide_socket)

    def send(self, answer: Message) -> None:
        if os.getpid() != self._pid:
            os._exit(1)  # The agent forked, and this is its copy.
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        wire.send(self._socket, answer)

    def _read(self) -> Iterator[Message]:
        with contextlib.suppress(ConnectionError), open(self._socket, "rb", closefd=False) as lines:
            yield from map(json.loads, lines)
        # cutline has gone, and may have taken the parent with it.
        os.killpg(self._pid, signal.SIGKILL)

    def _hide_socket(self) -> None:
        if os.getppid() == self._pid:
            os.close(self._socket)


Player = Callable[[Client], None]
# What the parent does meanwhile, each time that one of these descriptors can be read.
Chores = dict[int, Callable[[], None]]


def serve(socket: int, player: Player, chores: Chores | None = None) -> NoReturn:
    os.set_inheritable(socket, False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    # A collection in a child would otherwise touch, and so copy, every page of the SDK.
    gc.collect()
    gc.freeze()
    with contextlib.suppress(ConnectionError):
        Server(socket, player, chores or {}).run()
    os._exit(0)


class Server:
    def __init__(self, socket: int, player: Player, chores: Chores) -> None:
        self.socket = socket
        self.player = player
        self.chores = chores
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
        while True:
            ready, _, _ = select.select([LIFELINE, descriptor, *self.chores], [], [])
            if LIFELINE in ready:
                return b""
            if descriptor in ready:
                return os.read(descriptor, 1 << 16)
            self.chores[ready[0]]()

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
            client = Client(self.socket)
            client.send({"pid": os.getpid()})
            sources.start_recording()
            # Loading makes many objects and little garbage.
            gc.set_threshold(50_000)
            self.player(client)
        except ConnectionError:
            pass
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            # Never back into the parent's loop, and past the user's `atexit` functions.
            os._exit(1)
