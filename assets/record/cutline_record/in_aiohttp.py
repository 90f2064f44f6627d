"""Copies what goes through aiohttp, as LiteLLM's and Gemini's asynchronous requests and LiveKit's WebSockets do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cutline_apps.patching import wrap

from .copies import Copy, count_unread, count_websocket, may_ask_a_model

# By the reader of a reply that is under way. A reader has slots, so it cannot hold its own.
_copies: dict[object, Copy] = {}


def patch(aiohttp: Any) -> None:
    wrap(aiohttp.ClientRequest, "send", _send)
    wrap(aiohttp.ClientResponse, "start", _start)
    wrap(aiohttp.StreamReader, "feed_data", _feed)
    wrap(aiohttp.StreamReader, "set_exception", _break_off)
    for name in ("close", "release"):
        wrap(aiohttp.ClientResponse, name, _hang_up)


async def _send(send: Callable[..., Any], request: Any, *given: object, **named: object) -> Any:
    if not may_ask_a_model(request.method, request.url.path):
        return await send(request, *given, **named)
    body = getattr(request.body, "_value", request.body)
    if not isinstance(body, (bytes, bytearray)):
        count_unread(str(request.url))
        return await send(request, *given, **named)
    copy = Copy(str(request.url), request.headers.items())
    copy.sent(bytes(body))
    response = await send(request, *given, **named)
    response._cutline_copy = copy
    return response


async def _start(start: Callable[..., Any], response: Any, *given: object, **named: object) -> Any:
    copy = vars(response).pop("_cutline_copy", None)
    started = await start(response, *given, **named)
    if response.status == 101:
        count_websocket(str(response.url))
    if copy:
        reader = response.content
        copy.replied(response.status, response.headers.items())
        # These came with the head.
        for data in getattr(reader, "_buffer", ()):
            copy.received(data)
        _copies[reader] = copy
        reader.on_eof(lambda: _end(reader, "whole"))
        if reader.exception():
            _end(reader, "broken_off")
    return started


def _feed(feed: Callable[..., Any], reader: object, data: bytes, *given: object, **named: object) -> Any:
    if copy := _copies.get(reader):
        copy.received(data)
    return feed(reader, data, *given, **named)


def _break_off(set_exception: Callable[..., Any], reader: object, *given: object, **named: object) -> Any:
    _end(reader, "broken_off")
    return set_exception(reader, *given, **named)


def _hang_up(close: Callable[..., Any], response: Any) -> Any:
    _end(getattr(response, "content", None), "aborted")
    return close(response)


def _end(reader: object, how: str) -> None:
    if copy := _copies.pop(reader, None):
        copy.end(how)
