"""Reads the user's files, and records each so that cutline can watch it."""

import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from . import journal
from .places import Place, Refusal, is_users

MB = 1024 * 1024
SOURCE_LIMIT = 2 * MB

# The agent's folder, then the project's root. Data outside them is not the project's, and is not watched.
folders: list[str] = []
written: set[str] = set()
# The names of the user's own modules.
modules: list[str] = []
# Texts to take in place of what these files hold now.
earlier_texts: dict[str, str] = {}


def read(file: str) -> bytes:
    if file in earlier_texts:
        return earlier_texts[file].encode()
    with open(file, "rb") as source:
        data = source.read(SOURCE_LIMIT + 1)
    if len(data) > SOURCE_LIMIT:
        name = os.path.basename(file)
        raise Refusal(f"{name} is over the limit of {SOURCE_LIMIT // MB} MB for a source file", Place(file))
    # UTF-16 with no byte-order mark is valid UTF-8, with a NUL beside each letter.
    if (nul := data.find(b"\0")) >= 0:
        raise not_utf8(file, data, nul)
    return data


def read_text(file: str) -> str:
    try:
        return read(file).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8(file, error.object, error.start) from None


def not_utf8(file: str, data: bytes, offset: int) -> Refusal:
    line = data.count(b"\n", 0, offset) + 1
    return Refusal(f"{os.path.basename(file)} is not UTF-8 text: save it as UTF-8", Place(file, line))


def enter_project(folder: str, root: str) -> None:
    folders[:] = [folder, root]
    # The SDK's loader puts the agent's own folder ahead of this.
    sys.path.insert(0, root)


def start_recording() -> None:
    cached_code = SourceFileLoader.get_code

    # Bytecode is checked by size and whole seconds, so a quick edit would go unseen. Only libraries may use it.
    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        file = os.path.abspath(self.path)
        if not is_users(file):
            return cached_code(self, fullname)
        journal.files[file] = None
        modules.append(fullname)
        return compile(read(file), file, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    sys.addaudithook(_audit)


def record_missing(module: str) -> None:
    """Records where a module would be, so that creating it plays the call again."""
    package, _, name = module.rpartition(".")
    for folder in getattr(sys.modules.get(package), "__path__", []) if package else folders:
        for file in (os.path.join(folder, f"{name}.py"), os.path.join(folder, name, "__init__.py")):
            if is_users(file):
                journal.files[file] = None


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        _record_data(arguments[0], is_write=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
    elif event == "os.rename":
        _record_data(arguments[1], is_write=True)


def _record_data(path: object, *, is_write: bool) -> None:
    if not isinstance(path, str | bytes | os.PathLike):
        return
    file = os.path.abspath(os.fsdecode(path))
    if not file.startswith(tuple(os.path.join(folder, "") for folder in folders)) or not is_users(file):
        return
    if is_write:
        # Watching what the agent itself writes would play the call, and so write it, for ever.
        written.add(file)
        journal.files.pop(file, None)
    elif file not in written and file not in journal.views and not os.path.isdir(file):
        journal.files[file] = None
