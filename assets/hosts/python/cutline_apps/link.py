"""The play's side of the conversation with cutline.

The app runs as it would alone. When it needs a model's reply or a caller's turn, it answers cutline from where it
stands, and blocks until the next request. So it does not matter which thread or event loop it is in.
"""

import re
import threading
from typing import TYPE_CHECKING, NoReturn

from cutline_host import journal
from cutline_host.places import Place, fields
from cutline_host.server import Client
from cutline_host.wire import Message

from . import clock, faults, literals, preload, state, stubs
from .watchdog import Watchdog

if TYPE_CHECKING:
    from .adapter import Adapter

TELEMETRY = re.compile(r"logfire|langfuse|langchain\.com|sentry\.io|posthog|agentops|datadoghq|:431[78]$")


class Link:
    """Answers the requests of one play, from `load` on."""

    def __init__(self, client: Client, adapter: "Adapter", load: Message) -> None:
        self.error: Message | None = None
        self.entry = Place(load["file"])
        self._ending: Message | None = None
        self._shown: Message = {"state": {}, "speaker": None}
        self._client = client
        self._adapter = adapter
        self._lock = threading.RLock()
        self._files: set[str] = set()
        self._watchdog = Watchdog(load["timeout"], self._time_out)

    def wait_for(self, op: str | None, request: Message | None = None) -> Message:
        with self._lock:
            while True:
                answer = self._answer(request)
                with self._watchdog.resting(), clock.standing_still():
                    self._client.send(answer)
                    received = next(self._client.requests)
                if received["op"] == op:
                    return received
                if not self._ending:
                    self._handle(received)

    def end(self, error: Message) -> NoReturn:
        """The app cannot go on, so every later request gets this error too."""
        self._watchdog.turn_off()
        self._ending = error
        while True:
            self.wait_for(None)

    def _handle(self, received: Message) -> None:
        try:
            if received["op"] == "wait":
                clock.advance(received["seconds"])
            elif received["op"] == "set":
                state.lay(self._adapter.state(), received["fields"])
            else:
                raise faults.Unplayable(f"an app cannot take `{received['op']}` here")
        except Exception as error:
            report(error)

    def _answer(self, request: Message | None) -> Message:
        try:
            # Reading the state may be what hung.
            if not self._ending:
                self._shown = {"state": state.shown(self._adapter.state()), "speaker": self._adapter.speaker()}
        except Exception as error:
            report(error)
        answer = dict(self._shown)
        if request:
            answer["request"] = request
        preload.tell_parent()
        if error_now := self._ending or self.error:
            answer["error"], self.error = error_now, None
        code = [file for file in journal.files if file.endswith(".py") and file not in self._files]
        self._files.update(code)
        if code:
            answer["literals"] = [literal for file in code for literal in literals.of_file(file)]
        journal.notices[:] = filter(_concerns_the_app, journal.notices)
        return answer | journal.drain()

    def _time_out(self, seconds: float, place: Place | None) -> None:
        message = f"the app neither asked its model nor ended its turn within the limit of {seconds:g} s"
        hint = "end the loop or the wait, or raise --timeout"
        self.end({"kind": "timeout", "message": message, "hint": hint, **fields(place or self.entry)})


def _concerns_the_app(notice: Message) -> bool:
    """A library's own traffic reaches nothing either, but the author can do nothing about it."""
    return notice["rule"] != "network-refused" or ("file" in notice and not TELEMETRY.search(notice["message"]))


_link: Link


def connect(client: Client, adapter: "Adapter", load: Message) -> None:
    global _link
    _link = Link(client, adapter, load)


def next_turn() -> str:
    """Tells cutline that the app is idle, and gives the caller's next turn."""
    return str(_link.wait_for("turn")["text"])


def exchange(url: str, body: str) -> Message:
    """Hands cutline a request to a model, and gives its `respond`."""
    response = _link.wait_for("respond", {"url": url, "body": body})
    stubs.scripted.update(response.get("stubs") or {})
    stubs.recorded.update(response.get("recorded") or {})
    return response


def report(error: BaseException) -> None:
    """Makes this the `error` of the next answer, unless there is one. The play goes on."""
    _link.error = _link.error or faults.fault(error, _link.entry)


def end(error: BaseException, hint: str | None = None) -> NoReturn:
    """Ends the play with this error, from anywhere: no code of the app's can catch it. Its own hint comes first."""
    fault = faults.fault(error, _link.entry)
    _link.end(fault | {"hint": fault["hint"] or hint})
