"""Tells the user's files from libraries, and finds lines in them."""

import functools
import importlib.util
import inspect
import linecache
import os
import re
import sys
from types import FrameType
from typing import NamedTuple

from .wire import Message

# The file name that a `view_template` is compiled under.
INLINE_VIEW = "<view_template>"

# The SDK is named apart, as an editable install lies outside site-packages.
SDK = getattr(importlib.util.find_spec("pinecall"), "origin", None)
LIBRARIES = tuple(os.path.dirname(os.path.realpath(file)) + os.sep for file in (os.__file__, SDK) if file)
INSTALLED = re.compile(r"/(site|dist)-packages/")


class Place(NamedTuple):
    file: str
    line: int | None = None


# Where each line of the inline view stands in its Python file.
inline_view_lines: list[Place] = []


@functools.cache
def is_users(file: str) -> bool:
    return os.path.isabs(file) and not INSTALLED.search(file) and not os.path.realpath(file).startswith(LIBRARIES)


def of_line(file: str | None, line: int | None) -> Place | None:
    """The place in the user's own files that a line of compiled code stands for."""
    if file == INLINE_VIEW and inline_view_lines:
        return inline_view_lines[min(line or 1, len(inline_view_lines)) - 1]
    return Place(file, line or None) if file and is_users(file) else None


def of_frame(frame: FrameType, line: int | None) -> Place | None:
    # Jinja corrects a traceback's lines only for an `Exception`, which a timeout is not.
    if line and (template := frame.f_globals.get("__jinja_template__")):
        line = template.get_corresponding_lineno(line)
    return of_line(frame.f_code.co_filename, line)


def of_function(function: object) -> Place | None:
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    return of_line(code.co_filename, code.co_firstlineno) if code else None


def of_class(cls: type) -> Place | None:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    if not isinstance(file, str):
        return None
    # `inspect.getsourcelines` would parse the whole file again.
    heading = re.compile(rf"\s*class\s+{re.escape(cls.__name__)}\b")
    lines = [number for number, text in enumerate(linecache.getlines(file), 1) if heading.match(text)]
    return of_line(file, lines[-1] if lines else None)


def fields(place: Place | None) -> Message:
    return {"file": place.file, "line": place.line} if place else {}


class Refusal(Exception):
    """Something that the host itself will not do. Its message needs no class name in front."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.place = place
