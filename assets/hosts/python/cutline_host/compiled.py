"""Keeps compiled code from one play to the next, so that a save compiles only the file that changed."""

import marshal
import mmap
from collections.abc import Callable
from typing import TypeVar, cast

T = TypeVar("T")

HEADER = 4
# Mapped before the first fork, so every play sees it. Pages that are never written cost nothing.
_shared = mmap.mmap(-1, 16 * 1024 * 1024)
# By file name: the source, and what it compiled to. None until a play begins, as only one process may write.
_entries: dict[str, tuple[str | bytes, bytes]] | None = None


def begin_play() -> None:
    global _entries
    size = int.from_bytes(_shared[:HEADER])
    _entries = marshal.loads(_shared[HEADER : HEADER + size]) if size else {}


def once(file: str, source: str | bytes, compile_it: Callable[[], T]) -> T:
    if _entries is None:
        return compile_it()
    if file in _entries and _entries[file][0] == source:
        return cast("T", marshal.loads(_entries[file][1]))
    result = compile_it()
    _entries[file] = (source, marshal.dumps(result))  # type: ignore[arg-type]
    data = marshal.dumps(_entries)
    # The size is written last, so a play that is killed here leaves an empty store and not a torn one.
    _shared[:HEADER] = bytes(HEADER)
    if HEADER + len(data) <= len(_shared):
        _shared[HEADER : HEADER + len(data)] = data
        _shared[:HEADER] = len(data).to_bytes(HEADER)
    return result
