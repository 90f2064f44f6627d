"""Runs the agent's code in the main thread, where a signal can stop it at its line."""

import asyncio
import contextlib
import functools
import signal
from collections.abc import Coroutine, Iterator
from types import FrameType
from typing import Any

from . import places

# The alarm repeats, for code that swallows the first.
ALARM_AGAIN_SECONDS = 0.2
# How long the tasks that a tool starts and does not await may take to still count towards its step.
STRAGGLER_SECONDS = 0.02


class OutOfTime(BaseException):
    """Not an `Exception`, so that the agent's `except Exception` lets it through."""

    waiting_at: places.Place | None = None


@contextlib.contextmanager
def deadline(seconds: float) -> Iterator[None]:
    def stop(_signal: int, _frame: FrameType | None) -> None:
        raise OutOfTime(f"no answer within the limit of {seconds:g} s")

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8), ALARM_AGAIN_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class Loop:
    """One event loop for the whole call, as in the SDK, since clients and locks are bound to theirs."""

    @functools.cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()

    def finish(self, work: Coroutine[Any, Any, object]) -> object:
        earlier = asyncio.all_tasks(self._loop)
        task = self._loop.create_task(work)
        try:
            result = self._loop.run_until_complete(task)
        except OutOfTime as stopped:
            stopped.waiting_at = waiting_at(work)
            task.cancel()
            raise
        if started := asyncio.all_tasks(self._loop) - earlier:
            self._loop.run_until_complete(asyncio.wait(started, timeout=STRAGGLER_SECONDS))
        return result

    def close(self) -> None:
        self._loop.close()


def waiting_at(awaited: object) -> places.Place | None:
    """A suspended coroutine is in no traceback, so its line comes from the chain of awaits."""
    place = None
    while frame := getattr(awaited, "cr_frame", None):
        place = places.of_frame(frame, frame.f_lineno) or place
        awaited = getattr(awaited, "cr_await", None)
    return place
