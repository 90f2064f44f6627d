"""Small tools for changing a library from outside."""

# The recorder loads this into any Python from 3.8.
from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def require(owner: object, *names: str) -> None:
    """Checks that these private APIs are there. In `Adapter.prepare`, a failure names the version that works."""
    for name in names:
        getattr(owner, name)


def require_fields(cls: Any, *names: str) -> None:
    """The same for fields. No instance can be made in the parent, so this reads which the constructor assigns."""
    for name in set(names) - set(inspect.unwrap(cls.__init__).__code__.co_names):
        raise AttributeError(f"{cls.__name__} has no `{name}`")


def wrap(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """Replaces a function or a method. `wrapper` gets the original, and then its arguments."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*given: Any, **named: Any) -> Any:
        return wrapper(original, *given, **named)

    setattr(owner, name, wrapped)


def when_imported(name: str, patch: Callable[[Any], None]) -> None:
    """Patches a module now, or as soon as anything has imported it."""
    if name in sys.modules:
        patch(sys.modules[name])
    else:
        sys.meta_path.insert(0, _AfterImport(name, patch))


class _AfterImport:
    def __init__(self, name: str, patch: Callable[[Any], None]) -> None:
        self._name = name
        self._patch = patch

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name else None
        if spec and spec.loader:
            wrap(spec.loader, "exec_module", self._run)
        return spec

    def _run(self, execute: Callable[[ModuleType], None], module: ModuleType) -> None:
        execute(module)
        # One loader serves all the modules of a zip file.
        if module.__name__ == self._name:
            self._patch(module)
