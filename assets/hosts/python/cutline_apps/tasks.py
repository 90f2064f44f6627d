"""Tells when a voice app has nothing under way. Its framework has no end of a turn."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from cutline_host import places

from . import link
from .environment import HAS_NETWORK
from .patching import wrap

# A longer sleep is a timer, such as a limit on the call's length, and no part of a turn.
LONGEST_PAUSE = 3.0
POLL_SECONDS = 0.001


class Tasks:
    """Follows the work of the running loop: callbacks that are due, jobs in threads, and the app's short pauses."""

    def __init__(self, *framework: str) -> None:
        """`framework` names the packages in which a task waits for something to happen in the call."""
        self._framework = framework
        self._loop: Any = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[object]] = set()
        self._jobs: set[asyncio.Future[object]] = set()
        # When each pause ends, on a clock that only pauses move.
        self._pauses: dict[asyncio.Event, float] = {}
        self._now = 0.0
        self._paused_before: set[tuple[object, places.Place]] = set()
        self._turn = 0
        wrap(self._loop, "run_in_executor", self._run_in_thread)
        wrap(asyncio, "sleep", self._sleep)

    def run(self, coroutine: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
        """Runs code of the app's that may outlast the turn, as an entrypoint that waits for the caller to leave."""
        task = asyncio.create_task(coroutine)
        self.follow(task)
        return task

    def follow(self, task: asyncio.Task[object]) -> None:
        if task not in self._tasks:
            self._tasks.add(task)
            task.add_done_callback(self._finish)

    async def settle(self, is_busy: Callable[[], bool]) -> None:
        self._turn += 1
        while True:
            await asyncio.sleep(0)
            if self._loop._ready:
                continue
            if self._pauses and not self._jobs and not HAS_NETWORK:
                # Nothing else can happen before the first pause ends, so it need not be sat out.
                first, self._now = min(self._pauses.items(), key=lambda pause: pause[1])
                first.set()
            elif self._pauses or self._jobs or is_busy() or any(map(self._awaits_a_client, self._tasks)):
                await asyncio.sleep(POLL_SECONDS)
            else:
                return

    def _finish(self, task: asyncio.Task[object]) -> None:
        self._tasks.remove(task)
        if not task.cancelled() and (error := task.exception()):
            link.report(error)

    def _run_in_thread(self, run: Callable[..., asyncio.Future[object]], *given: object) -> asyncio.Future[object]:
        job = run(*given)
        self._jobs.add(job)
        job.add_done_callback(self._jobs.remove)
        return job

    def _sleep(self, sleep: Callable[..., Any], delay: float, result: object = None) -> Any:
        caller = sys._getframe(2)
        place = 0 < delay <= LONGEST_PAUSE and places.of_frame(caller, caller.f_lineno)
        if not place or asyncio._get_running_loop() is not self._loop:
            return sleep(delay, result)
        # A line that sleeps again, in one task or in one turn, is polling and may never stop.
        marks = {(asyncio.current_task(), place), (self._turn, place)}
        is_polling = bool(marks & self._paused_before)
        self._paused_before |= marks
        return sleep(delay, result) if is_polling else self._pause(delay, result)

    async def _pause(self, delay: float, result: object) -> object:
        over = asyncio.Event()
        self._pauses[over] = self._now + delay
        self._loop.call_later(delay, over.set)
        try:
            await over.wait()
        finally:
            del self._pauses[over]
        return result

    def _awaits_a_client(self, task: asyncio.Task[object]) -> bool:
        """Whether it waits in another library than the framework, such as for a database."""
        awaited: Any = task.get_coro()
        while frame := getattr(awaited, "cr_frame", None):
            is_framework = frame.f_globals["__name__"].startswith(self._framework)
            if places.INSTALLED.search(frame.f_code.co_filename) and not is_framework:
                return True
            awaited = awaited.cr_await
        return False
