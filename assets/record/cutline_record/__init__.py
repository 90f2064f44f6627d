"""Hands `cutline record` a copy of each exchange with a model. The request itself goes its own way, untouched."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from types import ModuleType

from cutline_apps.httpx_hook import HTTPX_PACKAGES
from cutline_apps.patching import when_imported

from . import in_aiohttp, in_http_client, in_httpx, in_websockets
from .copies import SETTINGS

PATCHES = {
    **dict.fromkeys(HTTPX_PACKAGES, in_httpx.patch),
    "aiohttp": in_aiohttp.patch,
    "http.client": in_http_client.patch,
    "websockets.client": in_websockets.patch,
}


def install() -> None:
    if not SETTINGS:
        return
    _put_back(SETTINGS["replaced"])
    for name, patch in PATCHES.items():
        when_imported(name, functools.partial(_try, patch))


def _try(patch: Callable[[ModuleType], None], module: ModuleType) -> None:
    """The app's import must not fail for our sake."""
    try:
        patch(module)
    except AttributeError as error:
        print(f"cutline record: requests through this {module.__name__} are not recorded: {error}", file=sys.stderr)


def _put_back(replaced: list[dict[str, str]]) -> None:
    """These are for other languages. One that a script has changed since is the script's."""
    for variable in replaced:
        if os.environ.get(variable["name"]) != variable["given"]:
            continue
        if variable["original"] is None:
            del os.environ[variable["name"]]
        else:
            os.environ[variable["name"]] = variable["original"]
