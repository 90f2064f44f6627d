"""Copies what goes through httpx, as the requests of the providers' SDKs do."""

from __future__ import annotations

import functools
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from cutline_apps.httpx_hook import hook_httpx

from .copies import Copy, may_ask_a_model


def patch(httpx: Any) -> None:
    hook_httpx(httpx, lambda request: may_ask_a_model(request.method, request.url.path), _send, _send_async)


def _send(httpx: Any, request: Any, send: Callable[[], Any]) -> Any:
    copy = _begin(request)
    try:
        return _tapped(httpx, send(), copy)
    except BaseException as error:
        copy.fail(error)
        raise


async def _send_async(httpx: Any, request: Any, send: Callable[[], Any]) -> Any:
    copy = _begin(request)
    try:
        return _tapped(httpx, await send(), copy)
    except BaseException as error:
        copy.fail(error)
        raise


def _begin(request: Any) -> Copy:
    copy = Copy(str(request.url), request.headers.raw)
    copy.sent(request.content)
    return copy


def _tapped(httpx: Any, response: Any, copy: Copy) -> Any:
    copy.replied(response.status_code, response.headers.raw)
    response.stream = _tap_for(httpx)(response.stream, copy)
    return response


@functools.lru_cache
def _tap_for(httpx: Any) -> type:
    """A client takes only a stream of its own package's classes."""
    return type("Tap", (_Tap, httpx.SyncByteStream, httpx.AsyncByteStream), {})


class _Tap:
    def __init__(self, stream: Any, copy: Copy) -> None:
        self._stream = stream
        self._copy = copy

    def __iter__(self) -> Iterator[bytes]:
        try:
            for data in self._stream:
                self._copy.received(data)
                yield data
        except BaseException as error:
            self._copy.fail(error)
            raise
        self._copy.end("whole")

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for data in self._stream:
                self._copy.received(data)
                yield data
        except BaseException as error:
            self._copy.fail(error)
            raise
        self._copy.end("whole")

    def close(self) -> None:
        self._copy.end("aborted")
        self._stream.close()

    async def aclose(self) -> None:
        self._copy.end("aborted")
        await self._stream.aclose()
