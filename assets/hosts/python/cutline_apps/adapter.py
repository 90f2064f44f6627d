"""What each framework has to supply. The rest is shared."""

import abc
import asyncio
from typing import NoReturn

from . import link
from .project import Opening


class Adapter(abc.ABC):
    """Drives one framework. The parent makes it and calls `prepare`, and each play has its own copy by forking.

    An adapter never sees a request: `transport` catches it, and the whole process stands still until cutline replies.
    To stop with an error, raise, and raise `faults.Unplayable` to choose the hint and the place.
    """

    def prepare(self) -> None:  # noqa: B027
        """In the parent: imports what it needs, checks private APIs with `patching.require`, and patches.

        An `ImportError` or `AttributeError` here, or in the adapter's imports, is reported as an unfit version.
        """

    def modules_for(self, literal: str) -> list[str]:
        """What the framework would import late for a text in the app, such as a model's name. The parent imports it."""
        return []

    @abc.abstractmethod
    def load(self, opening: Opening) -> None:
        """Imports the app with the functions of `project`. No event loop is running yet."""

    @abc.abstractmethod
    async def start(self, opening: Opening) -> None:
        """Starts the call, with `state.lay(holder, opening.state)`, and returns when any greeting is over."""

    @abc.abstractmethod
    async def turn(self, text: str) -> None:
        """Gives the app a caller's turn, and returns when it is over. Each tool call must first ask `stubs.find`."""

    @abc.abstractmethod
    def state(self) -> object:
        """The object that holds the app's own state, or None. It may be asked for at any time, also before `load`."""

    @abc.abstractmethod
    def speaker(self) -> str | None:
        """The framework's name for the agent that has the call. It may be asked for at any time."""

    def play(self, opening: Opening) -> None:
        self.load(opening)
        # `asyncio.run` would wait for the app's tasks to end before an error could be reported.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.run_until_complete(self._call(opening))

    async def _call(self, opening: Opening) -> None:
        await self.start(opening)
        await self.take_turns()

    async def take_turns(self) -> NoReturn:
        while True:
            text = link.next_turn()
            try:
                await self.turn(text)
            except (Exception, SystemExit, asyncio.CancelledError) as error:
                link.report(error)
