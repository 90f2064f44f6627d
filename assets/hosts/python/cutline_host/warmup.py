"""Plays a small agent before the first fork, so that no play pays for the libraries' lazy imports and caches.

It also shows at once whether the installed SDK is one that this host can drive.
"""

import dataclasses
import datetime
from typing import Any, Literal

import pinecall
from pydantic import BaseModel

from . import journal
from .play import Play
from .wire import ENCODER, Message

CALL = {"channel": "phone", "medium": "voice", "today": "2026-01-01", "contact_id": ""}
REQUESTS: list[Message] = [
    {"op": "hook", "name": "memory", "facts": ["fact"], "query": ""},
    {"op": "tool", "name": "note", "args": {"day": "2026-01-01", "kinds": ["a"]}},
    {"op": "tool", "name": "look", "args": {"words": "", "item": {"name": ""}}},
    {"op": "render", "later": 1},
    {"op": "gates", "tools": ["look"]},
]


def rehearse() -> None:
    """It takes several rounds for Python to specialise the bytecode that they run."""
    for _ in range(3):
        play = Play()
        play.open(_agent(), CALL)
        for request in REQUESTS:
            answer = play.answer(request)
            ENCODER.encode(answer)
            if "error" in answer:
                raise RuntimeError(answer["error"]["message"])
        # Jinja imports its traceback code at the first failure.
        play.answer({"op": "set", "fields": {"entries": [None]}})
        play.answer({"op": "render"})
        play.instance.loop.close()
    journal.drain()


def _agent() -> type[pinecall.Agent]:
    @dataclasses.dataclass(frozen=True)
    class Entry:
        day: datetime.date

    class Item(BaseModel):
        name: str

    class Rehearsal(pinecall.Agent):
        """Rehearses."""

        view_template = """{# Each common construct. #}
            {% macro line(entry) %}- {{ entry.day.strftime("%A") | upper }}{% endmacro %}
            {% set count = entries | length %}
            {% if stage == "first" and not remembers("fact") %}First.
            {% elif count > 0 %}{% for entry in entries %}{{ line(entry) }} {{ loop.index }}{% endfor %}
            {% else %}{% include "other" %}{% endif %}
            {{ call.channel if resumed else ["a", "b"] | join(", ") }}
        """
        stage: Literal["first", "second"] = "first"
        entries: list[Any] = []

        @pinecall.tool(stage="first", confirm="Noted.", pii=("day",))
        def note(self, day: datetime.date, kinds: list[Literal["a", "b"]], count: int = 1) -> Entry:
            """Notes a day.

            Args:
                day: which one.
            """
            self.entries, self.stage = [Entry(day)], "second"
            self.say("Noted.")
            return Entry(day)

        @pinecall.tool(when=lambda agent: agent.entries)
        async def look(self, words: str, item: Item | None = None, exact: bool = False, least: float = 0) -> object:
            """Looks something up."""
            return await self.knowledge.search(words)

    return Rehearsal
