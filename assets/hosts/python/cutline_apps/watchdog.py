"""Times each answer, and finds the project's line that an app is stuck at."""

import asyncio
import contextlib
import ctypes
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from types import FrameType

from cutline_host import places
from cutline_host.places import Place
from cutline_host.running import waiting_at

from . import clock

TICK_SECONDS = 0.1


class Watchdog:
    """Looks at the app at each tick. It raises nothing there, as a framework would swallow that."""

    def __init__(self, limit: float, on_timeout: Callable[[float, Place | None], None]) -> None:
        self._limit = limit
        self._on_timeout = on_timeout
        self._is_on = True
        signal.signal(signal.SIGALRM, self._tick)
        self._start()

    @contextlib.contextmanager
    def resting(self) -> Iterator[None]:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._spent = 0.0
        yield
        self._start()

    def turn_off(self) -> None:
        self._is_on = False
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _start(self) -> None:
        self._spent, self._last = 0.0, clock.running()
        if self._is_on:
            signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)

    def _tick(self, _signal: int, frame: FrameType | None) -> None:
        now = clock.running()
        passed, self._last = now - self._last, now
        others = {thread: top for thread, top in sys._current_frames().items() if thread != threading.get_ident()}
        if any(map(_is_importing, [frame, *others.values()])):
            return
        self._spent += passed
        if self._is_on and self._spent > self._limit:
            place = _stuck_at(frame, list(others.values()))
            # A thread that spins would go on for as long as the workbench shows the error.
            for thread in others:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(SystemExit))
            self._on_timeout(self._limit, place)


def _is_importing(top: FrameType | None) -> bool:
    """Whether an installed package is being imported, which is not the app's time."""
    for frame, line in traceback.walk_stack(top) if top else ():
        if places.of_frame(frame, line):
            return False
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
    return False


def _stuck_at(main: FrameType | None, others: list[FrameType]) -> Place | None:
    """A main thread that waits in its event loop stands at `asyncio.run`, which says least."""
    tasks: list[asyncio.Task[object]] = []
    with contextlib.suppress(RuntimeError):
        if asyncio.current_task() and (place := _innermost(main)):
            return place
        # Tasks are numbered as they are made, and the newest does the work that the others wait for.
        tasks = sorted(asyncio.all_tasks(), key=lambda task: (len(task.get_name()), task.get_name()), reverse=True)
    found = [*map(_innermost, others), *(waiting_at(task.get_coro()) for task in tasks), _innermost(main)]
    return next(filter(None, found), None)


def _innermost(top: FrameType | None) -> Place | None:
    return next(filter(None, (places.of_frame(*at) for at in (traceback.walk_stack(top) if top else ()))), None)
