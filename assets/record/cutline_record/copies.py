"""The line to the recorder. `src/record/copies.rs` is the other end."""

from __future__ import annotations

import base64
import json
import os
import socket
import time
from collections.abc import Iterable
from typing import Any

SETTINGS: dict[str, Any] = json.loads(os.environ.get("CUTLINE_RECORD", "{}"))
# In seconds. A recorder that has been stopped must not stop the app.
PATIENCE = 2


def may_ask_a_model(method: str, target: str) -> bool:
    return method == "POST" and target.partition("?")[0].rstrip("/").endswith(tuple(SETTINGS["paths"]))


def count_websocket(url: str) -> None:
    _Line().send({"web_socket": url})


def count_unread(url: str) -> None:
    _Line().send({"unread": url})


class Copy:
    """One exchange, passed on as it happens. One that is dropped before its end counts as aborted."""

    def __init__(self, url: str, headers: Iterable[tuple[str, str]]) -> None:
        self._started = time.monotonic()
        self._line = _Line()
        # By now it has the keys that a `.env` file added, which the log must not hold.
        environment = _texts(os.environb.copy().items())
        self._line.send({"request": {"url": url, "headers": _texts(headers), "environment": environment}})

    def sent(self, data: bytes) -> None:
        self._line.send({"sent": base64.b64encode(data).decode()})

    def replied(self, status: int, headers: Iterable[tuple[str, str]], *, has_chunk_sizes: bool = False) -> None:
        self._line.send({"reply": {"status": status, "headers": _texts(headers), "has_chunk_sizes": has_chunk_sizes}})

    def received(self, data: bytes) -> None:
        seconds = time.monotonic() - self._started
        self._line.send({"received": {"data": base64.b64encode(data).decode(), "seconds": seconds}})

    def end(self, how: str) -> None:
        """`how` is `whole`, `broken_off` or `aborted`. Only the first end counts."""
        self._line.send({"end": how})
        self._line.close()

    def fail(self, error: BaseException) -> None:
        """What is no `Exception`, such as a cancelled task, is the app's own doing."""
        self.end("broken_off" if isinstance(error, Exception) else "aborted")


class _Line:
    """A connection that never fails: the app goes on whatever becomes of the recorder."""

    def __init__(self) -> None:
        self._socket: socket.socket | None = None
        try:
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.settimeout(PATIENCE)
            self._socket.connect(SETTINGS["socket"])
        except Exception:
            self.close()

    def send(self, message: object) -> None:
        try:
            if self._socket:
                self._socket.sendall(json.dumps(message).encode() + b"\n", getattr(socket, "MSG_NOSIGNAL", 0))
        except OSError:
            self.close()

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    __del__ = close


def _texts(pairs: Iterable[tuple[object, object]]) -> list[tuple[str, str]]:
    return [(_text(name), _text(value)) for name, value in pairs]


def _text(value: object) -> str:
    """Without the lone surrogates that stand for stray bytes, which JSON cannot carry."""
    return (value if isinstance(value, bytes) else str(value).encode(errors="replace")).decode(errors="replace")
