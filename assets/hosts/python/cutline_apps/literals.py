"""The string literals of a Python file, each piece with the line that it stands on."""

import contextlib
import functools
import io
import re
import tokenize
from collections.abc import Iterator

from cutline_host import sources
from cutline_host.places import Refusal
from cutline_host.wire import Message

OPENING = re.compile(r"""([a-zA-Z]*)("{3}|'{3}|"|')""")
ESCAPE = re.compile(r"""\\(?:N\{[^}]+\}|u\w{4}|U\w{8}|x\w{2}|[0-7]{1,3}|[\\'"abfnrtv]|$)""")
PLACEHOLDER = re.compile(r"\{\{|\}\}|(?<!\\N)\{(?:[^{}]|\{[^{}]*\})*\}")
BREAK = re.compile("[\r\n\0]")


def of_file(file: str) -> list[Message]:
    try:
        source = sources.read(file)
    except (OSError, Refusal):
        return []
    return [{"file": file, "line": line, "text": text} for line, text in _of_source(source)]


@functools.cache
def _of_source(source: bytes) -> list[tuple[int, str]]:
    return [(line, text) for line, text in _scan(source, 0) if text.strip()]


def _scan(source: bytes, offset: int) -> Iterator[tuple[int, str]]:
    """Tokens, since the syntax tree joins neighbouring literals and forgets their lines."""
    prefixes = []
    with contextlib.suppress(SyntaxError, ValueError, tokenize.TokenError):
        for token in tokenize.tokenize(io.BytesIO(source).readline):
            kind, line = tokenize.tok_name[token.type], token.start[0] + offset
            # From Python 3.12, an f-string comes in parts.
            if kind == "FSTRING_START":
                prefixes.append(token.string.lower())
            elif kind == "FSTRING_END":
                prefixes.pop()
            elif kind == "FSTRING_MIDDLE":
                yield from _pieces(token.string, line, is_raw="r" in prefixes[-1])
            elif kind == "STRING" and (opening := OPENING.match(token.string)):
                yield from _string(opening[1].lower(), token.string[opening.end() : -len(opening[2])], line)


def _string(prefix: str, body: str, line: int) -> Iterator[tuple[int, str]]:
    if "f" in prefix:
        for found in PLACEHOLDER.finditer(body):
            if "'" in found[0] or '"' in found[0]:
                yield from _scan(found[0].encode(), line - 1 + body.count("\n", 0, found.start()))
        body = PLACEHOLDER.sub(_blank, body)
    if "b" not in prefix:
        yield from _pieces(body, line, is_raw="r" in prefix)


def _blank(placeholder: re.Match[str]) -> str:
    return placeholder[0][0] if placeholder[0] in ("{{", "}}") else "\0" + "\n" * placeholder[0].count("\n")


def _pieces(body: str, first: int, *, is_raw: bool) -> Iterator[tuple[int, str]]:
    for line, text in enumerate(body.replace("\r\n", "\n").split("\n"), first):
        yield from ((line, piece) for piece in BREAK.split(text if is_raw else ESCAPE.sub(_unescape, text)))


def _unescape(escape: re.Match[str]) -> str:
    return "" if escape[0] == "\\" else escape[0].encode().decode("unicode_escape")
