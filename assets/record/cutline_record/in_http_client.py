"""Copies what goes through `http.client`, as the requests of urllib, requests and botocore do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cutline_apps.patching import wrap

from .copies import Copy, may_ask_a_model


def patch(client: Any) -> None:
    wrap(client.HTTPConnection, "putrequest", _put_request)
    wrap(client.HTTPConnection, "putheader", _put_header)
    wrap(client.HTTPConnection, "endheaders", _end_headers)
    wrap(client.HTTPConnection, "send", _send)
    wrap(client.HTTPConnection, "getresponse", _get_response)


def _put_request(put: Callable[..., None], connection: Any, method: str, url: str, *given: Any, **named: Any) -> None:
    connection._cutline_copy = None
    connection._cutline_head = (_whole_url(connection, url), []) if may_ask_a_model(method, url) else None
    put(connection, method, url, *given, **named)


def _put_header(put: Callable[..., None], connection: Any, header: str, *values: str) -> None:
    put(connection, header, *values)
    if head := getattr(connection, "_cutline_head", None):
        head[1].extend((header, value) for value in values)


def _end_headers(end: Callable[..., None], connection: Any, message_body: object = None, **named: Any) -> None:
    head = vars(connection).pop("_cutline_head", None)
    copy = Copy(*head) if head else None
    if copy and isinstance(message_body, bytes):
        copy.sent(message_body)
    end(connection, message_body, **named)
    # All that is sent from here on is the body.
    connection._cutline_copy = copy


def _send(send: Callable[..., Any], connection: Any, data: object) -> Any:
    copy = getattr(connection, "_cutline_copy", None)
    if copy and isinstance(data, bytes):
        copy.sent(data)
    return send(connection, data)


def _get_response(get: Callable[..., Any], connection: Any) -> Any:
    copy = vars(connection).pop("_cutline_copy", None)
    response = get(connection)
    if copy:
        copy.replied(response.status, response.getheaders(), has_chunk_sizes=bool(response.chunked))
        response.fp = _Tap(response, copy)
    return response


def _whole_url(connection: Any, target: str) -> str:
    if not target.startswith("/"):
        return target
    is_tunnelled = bool(connection._tunnel_host)
    host = connection._tunnel_host if is_tunnelled else connection.host
    port = connection._tunnel_port if is_tunnelled else connection.port
    host = f"[{host}]" if ":" in host and "[" not in host else host
    return f"{'https' if connection.default_port == 443 else 'http'}://{host}:{port}{target}"


class _Tap:
    """Stands for a response's file, as urllib3 reads from that and not from the response."""

    def __init__(self, response: Any, copy: Copy) -> None:
        self._file = response.fp
        self._bytes_left = response.length or 0
        self._copy = copy

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._file, name)
        return (lambda *given: self._copied(method(*given))) if name in ("read", "read1", "readline") else method

    def readinto(self, buffer: Any) -> int:
        count: int = self._file.readinto(buffer)
        self._copied(bytes(buffer[:count]))
        return count

    def close(self) -> None:
        self._copy.end("aborted" if self._bytes_left > 0 else "whole")
        self._file.close()

    def _copied(self, data: bytes) -> bytes:
        self._bytes_left -= len(data)
        self._copy.received(data)
        return data
