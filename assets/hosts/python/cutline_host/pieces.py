"""Text that remembers which template line each part of it came from."""

import enum
import math
import re
from collections.abc import Iterable

from pydantic import BaseModel

from . import places
from .wire import Message

# Past this, mapping a render would cost more memory than it is worth.
MOST_PIECES = 200_000
LINES = re.compile(r"[^\n]*\n|[^\n]+")
VISIBLE = re.compile(r"\S")
REPR = re.compile(r"<.*>|[\w.]+\(.*\)", re.DOTALL)


class Traced(str):
    """Jinja passes this around as any other string, so it comes whole through includes, macros and blocks."""

    pieces: list[Message]


def piece(text: str, place: places.Place | None, kind: str = "literal") -> Message:
    made: Message = {"text": text} if kind == "literal" else {"text": text, "kind": kind}
    if place:
        made["file"], made["line"] = place
    return made


def _traced(text: str, pieces: list[Message]) -> Traced:
    traced = Traced(text)
    traced.pieces = pieces
    return traced


class Tracer:
    """Compiled templates call `literal` and `value` on all that they print. Both give back the same characters."""

    def __init__(self) -> None:
        self._literals: dict[tuple[str, str, int], Traced] = {}
        self._joined: dict[str, Traced] = {}
        self._count = 0
        self.latest: list[Message] = []

    def start(self) -> None:
        self._joined.clear()
        self._count = 0
        self.latest = []

    def literal(self, text: str, file: str, line: int) -> str:
        if (traced := self._literals.get((text, file, line))) is None:
            lines = enumerate(LINES.findall(text), line)
            pieces = [piece(part, places.of_line(file, number)) for number, part in lines]
            traced = self._literals[text, file, line] = _traced(text, pieces)
        self._count += len(traced.pieces)
        return traced

    def value(self, text: str, value: object, file: str, line: int, origin: str) -> str:
        self._count += 1
        if self._count > MOST_PIECES:
            return text
        if isinstance(value, Traced) and value == text:
            return value
        if origin == "filter" and (recovered := self._recover(text)):
            return _traced(text, recovered)
        kind = "literal" if origin == "literal" else "dump" if _is_dump(value, text) else "value"
        return _traced(text, [piece(text, places.of_line(file, line), kind)])

    def join(self, parts: Iterable[str]) -> str:
        parts = list(parts)
        text = "".join(parts)
        self.latest = []
        if self._count > MOST_PIECES:
            return text
        for part in parts:
            known = part.pieces if isinstance(part, Traced) else self._recover(part)
            self.latest += known or [piece(part, None, "value")]
        traced = self._joined[_letters(text)] = _traced(text, self.latest)
        return traced

    def _recover(self, text: str) -> list[Message]:
        """The pieces of a macro's or block's text, after a filter that changed only its spacing or case."""
        original = self._joined.get(_letters(text))
        ends = [0, *(found.end() for found in VISIBLE.finditer(text))] if original else []
        if not original or len(ends) - 1 != len(VISIBLE.findall(original)):
            return []
        recovered, seen = [], 0
        for old in original.pieces:
            start, seen = seen, seen + len(VISIBLE.findall(old["text"]))
            recovered.append(old | {"text": text[ends[start] : ends[seen]]})
        return recovered


def _letters(text: str) -> str:
    return "".join(text.split()).lower()


def _is_dump(value: object, text: str) -> bool:
    if isinstance(value, enum.Enum):
        return text == f"{type(value).__name__}.{value.name}"
    if isinstance(value, str | int):
        return False
    if isinstance(value, float):
        return not math.isfinite(value)
    if value is None or isinstance(value, bytes):
        return True
    printer: object = type(value).__str__
    if printer is object.__str__:
        return isinstance(value, dict | list | tuple | set) or REPR.fullmatch(text) is not None
    return printer is BaseModel.__str__
