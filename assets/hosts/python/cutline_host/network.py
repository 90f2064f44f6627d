"""Refuses the network at the user's line, and keeps a `.env` loader from replacing the made-up keys."""

import asyncio
import contextlib
import errno
import os
import re
import socket
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from . import journal, places
from .running import waiting_at

MADE_UP = "made-up-by-cutline"
NUMERIC_HOST = re.compile(r"^[\d.]+$|:")


def install() -> None:
    if "CUTLINE_HOST_NETWORK" in os.environ:
        return
    _check_first(socket.socket, "__init__", _check_kind)
    _check_first(socket.socket, "listen", lambda *_: _refuse("listen for connections"))
    for name in ("connect", "connect_ex"):
        _check_first(socket.socket, name, lambda _, address: _refuse_address(address))
    for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
        _check_first(socket, name, _check_lookup)
    # The loop looks names up in another thread, where no line of the user's is running.
    _check_first(asyncio.BaseEventLoop, "getaddrinfo", lambda _, *given, **named: _check_lookup(*given, **named))
    _keep_keys({name for name, value in os.environ.items() if value == MADE_UP})


def _check_first(owner: object, name: str, check: Callable[..., None]) -> None:
    original = getattr(owner, name)

    def checked(*given: object, **named: object) -> object:
        check(*given, **named)
        return original(*given, **named)

    setattr(owner, name, checked)


def _check_kind(_: object, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None) -> None:
    """A datagram needs no connection, so its socket is what is refused."""
    if fileno is None and type & 0xF == socket.SOCK_DGRAM:
        _refuse("look up a name or send a datagram")


def _check_lookup(host: str | bytes | None, port: object = None, *_given: object, **_named: object) -> None:
    name = os.fsdecode(host or "")
    if name not in ("", "localhost", socket.gethostname()) and not NUMERIC_HOST.search(name):
        _refuse_address((name, port) if port else name)


def _refuse_address(address: Any) -> NoReturn:
    _refuse(f"reach {address[0]}:{address[1]}" if isinstance(address, tuple) else f"reach {os.fsdecode(address)}")


def _refuse(attempt: str) -> NoReturn:
    message = f"the agent has no network, so it cannot {attempt}"
    notice = {"rule": "network-refused", "message": message, **places.fields(_place())}
    if notice not in journal.notices:
        journal.notices.append(notice)
    raise PermissionError(errno.EACCES, message)


def _place() -> places.Place | None:
    found = [places.of_frame(frame, line) for frame, line in traceback.walk_stack(None)]
    # A client may connect in a task of its own, which the user's line is waiting for.
    with contextlib.suppress(RuntimeError):
        found += [waiting_at(task.get_coro()) for task in asyncio.all_tasks()]
    return next(filter(None, found), None)


def _keep_keys(names: set[str]) -> None:
    environment: Any = type(os.environ)
    assign = environment.__setitem__
    environment.__setitem__ = lambda self, name, value: assign(self, name, MADE_UP if name in names else value)
