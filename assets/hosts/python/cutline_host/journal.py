"""What happened beside an answer: files that were read, and what the agent said and did."""

from .wire import Message

files: dict[str, None] = {}
views: dict[str, None] = {}
log: list[str] = []
notices: list[Message] = []


def drain() -> Message:
    """The entries since the last answer, as that answer's fields."""
    kept = {"files": files, "views": views, "log": log, "notices": notices}
    drained = {name: list(entries) for name, entries in kept.items() if entries}
    for entries in (files, views, log, notices):
        entries.clear()
    return drained
