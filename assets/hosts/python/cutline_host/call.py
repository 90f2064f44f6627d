"""The simulated call. The SDK checks each verb as it always does; here it is logged and answered at once."""

import concurrent.futures
import functools
import time
from collections.abc import Callable
from typing import Any, TypeVar

from pinecall import CallLine, CallWorld
from pinecall._answers import Answer, Attended, Transferred
from pinecall._room import Participant, Turn
from pinecall.client import Found
from pinecall.wire.frames import WireModel
from pinecall.wire.parts import Contact, Supervisor

from . import journal, newer
from .plain import plain
from .wire import ENCODER, Message

T = TypeVar("T")

LATER_FACTS = ("handed", "instruction", "asking")
LATER_VERBS = ("handoff", "ask", "show")


class SimulatedCall(CallWorld):
    # The agent's own `collapse`, once there is an agent.
    collapse_through: Callable[[str], None]

    def __init__(self, facts: Message) -> None:
        super().__init__(_line(facts), _log_command)
        self._chunks: list[Found] = []
        self.room.joined(Participant(self.from_ or "caller", "caller", None, time.time()))
        # These are set here, as the `CallLine` of an older SDK does not take them.
        self.direction = "inbound"
        self.caller = _caller(facts.get("contact"))
        self.metadata = facts.get("metadata") or {}
        self.shared = {} if facts.get("shared") is None else facts["shared"]
        if not hasattr(self.history, "collapse"):
            vars(self.history)["collapse"] = self._collapse_history

    def __getattr__(self, name: str) -> object:
        """What later SDKs have on a call, answered as in TSX and Ruby."""
        if name not in LATER_FACTS + LATER_VERBS:
            raise AttributeError(f"the call has no `{name}`", name=name, obj=self)
        newer.note(f"call.{name}")
        return functools.partial(_log_verb, name) if name in LATER_VERBS else None

    def _collapse_history(self, summary: str) -> None:
        newer.note("call.history.collapse", outcome="cutline takes it for `self.collapse`")
        self.collapse_through(summary)

    def add_turn(self, who: str, text: str) -> None:
        self.history.took(Turn(who, text, f"speech-{len(self.history.turns) + 1}", interrupted=False, at=time.time()))

    def answer_searches_with(self, chunks: list[Message]) -> None:
        self._chunks = [Found(chunk.get("path", ""), chunk.get("heading") or None, chunk["text"]) for chunk in chunks]

    def say(self, text: str, **options: Any) -> Answer[bool]:
        super().say(text, **options)
        self.add_turn("agent", text)
        return _answered(True)

    def reply(self, instructions: str, **options: Any) -> Answer[bool]:
        super().reply(instructions, **options)
        return _answered(True)

    def search(self, query: str, *, k: int | None = None) -> Answer[list[Found]]:
        log("search", query)
        return _answered(self._chunks[:k])

    def transfer(self, to: str, **options: Any) -> Answer[Transferred]:
        super().transfer(to, **options)
        error = None if self.medium == "voice" else "a written call cannot be transferred"
        return _answered(Transferred(to, options.get("mode") or "cold", ok=error is None, error=error))

    def attention(self, reason: str, **options: Any) -> Answer[Attended]:
        super().attention(reason, **options)
        return _answered(Attended(ok=True, by=Supervisor(id="supervisor")))

    def claim(self, code: str) -> None:
        super().claim(code)
        self.claimed = code


def log(verb: str, *details: object) -> None:
    words = [detail if isinstance(detail, str) else ENCODER.encode(plain(detail)) for detail in details]
    journal.log.append(f"{verb}: {' '.join(words)}" if words else verb)


def _log_verb(verb: str, *details: object, **named: object) -> None:
    log(verb, *details, *([named] if named else []))


def _log_command(command: str, data: WireModel) -> None:
    """The command's first field as it is, and any others by name: `transfer: +15550100 {"mode":"warm"}`."""
    given = list(data.written().items())
    details = [value for _, value in given[:1]] + ([dict(given[1:])] if given[1:] else [])
    log(command.rpartition(".")[2], *details)


def _answered(value: T) -> Answer[T]:
    future: concurrent.futures.Future[T] = concurrent.futures.Future()
    future.set_result(value)
    return Answer(future)


def _line(facts: Message) -> CallLine:
    return CallLine(
        id="simulated-call",
        contact=facts["contact_id"],
        from_=facts.get("from"),
        channel=facts["channel"],
        medium=facts["medium"],
        today=facts["today"],
    )


def _caller(contact: object) -> Contact | None:
    if not isinstance(contact, dict):
        return None
    return Contact(**{name: str(contact[name]) for name in Contact.model_fields if contact.get(name) is not None})
