"""Imports installed packages in the parent, so that no play pays for them. It runs none of the project's code."""

import ast
import contextlib
import gc
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cutline_host import journal, sources
from cutline_host.places import is_users
from cutline_host.server import Chores

from . import literals, project, shortcuts

# Plays write the names of the modules that they had to import, one a line.
_heard, _told = os.pipe()
_unfinished = b""
_known: set[str] = set()


def is_installed(module: str) -> bool:
    """Whether a module is a library's. A folder with no `__init__.py` counts if it lies among the packages."""
    parts = module.split(".")
    for length in range(1, len(parts) + 1):
        spec = importlib.util.find_spec(".".join(parts[:length]))
        if not spec or any(map(is_users, [spec.origin] if spec.origin else spec.submodule_search_locations or [])):
            return False
    return True


def imports_of(entry: str, root: str, modules_for: Callable[[str], list[str]]) -> None:
    """Follows the imports from the entry through the project's files."""
    folders = project.import_folders(Path(entry).resolve(), Path(root).resolve())
    files, wanted = [Path(entry).resolve()], []
    for file in files:
        # Plays inherit the literals too, for as long as the file stays the same.
        wanted += [name for literal in literals.of_file(str(file)) for name in modules_for(literal["text"])]
        for level, name in _imported_by(file):
            bases = file.parents[level - 1 : level] if level else folders
            found = [own for base in bases for own in _files_of(base, name)]
            files += [own for own in dict.fromkeys(found) if own not in files]
            if not found and not level:
                wanted.append(name)
    _import(wanted)


def chores() -> Chores:
    os.set_blocking(_told, False)
    return {_heard: _import_what_was_told}


def tell_parent() -> None:
    if len(sys.modules) == len(_known):
        return
    new = {name: module for name, module in list(sys.modules.items()) if name not in _known}
    _known.update(new)
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in new.items()}
    names = [name for name, file in files.items() if isinstance(file, str) and not is_users(file)]
    # What does not fit in the pipe is told by the next play.
    with contextlib.suppress(BlockingIOError):
        if names:
            os.write(_told, "\n".join(["", *names, ""]).encode())


def _import_what_was_told() -> None:
    global _unfinished
    *names, _unfinished = (_unfinished + os.read(_heard, 1 << 20)).split(b"\n")
    _import(name.decode(errors="replace") for name in names if name)
    shortcuts.warm_up()
    journal.drain()
    gc.freeze()


def _import(modules: Iterable[str]) -> None:
    variables = dict(os.environ)
    gc.disable()
    for name in modules:
        # A play meets the same failure again, at the project's line.
        with contextlib.suppress(Exception, SystemExit):
            if name not in sys.modules and not name.endswith("__main__") and is_installed(name):
                importlib.import_module(name)
    gc.enable()
    # Some packages load `.env` as they are imported, which would hide later edits to it.
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    _known.update(sys.modules)


def _imported_by(file: Path) -> Iterator[tuple[int, str]]:
    """Each module that a file may import, after the number of dots before its name."""
    try:
        tree = ast.parse(sources.read(str(file)))
    except Exception:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.level, node.module or ""
            yield from ((node.level, f"{node.module or ''}.{alias.name}".lstrip(".")) for alias in node.names)


def _files_of(folder: Path, module: str) -> list[Path]:
    files = []
    for part in module.split("."):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return [file for file in files if os.path.isfile(file)]
