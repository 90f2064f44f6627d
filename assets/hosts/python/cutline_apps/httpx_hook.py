"""The place where a request is built and not yet sent. A play answers it there, and `cutline record` copies it."""

# The recorder loads this into any Python from 3.8.
from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any

from .patching import wrap

HTTPX_PACKAGES = ("httpx", "httpx2")


def hook_httpx(
    httpx: Any,
    is_wanted: Callable[[Any], bool],
    handle: Callable[[Any, Any, Callable[[], Any]], Any],
    handle_async: Callable[[Any, Any, Callable[[], Awaitable[Any]]], Awaitable[Any]],
) -> None:
    """A handler gets the package, a wanted request with its body read, and a function that really sends it."""

    def send(real: Callable[..., Any], transport: object, request: Any) -> Any:
        if not is_wanted(request):
            return real(transport, request)
        request.read()
        return handle(httpx, request, lambda: real(transport, request))

    async def send_async(real: Callable[..., Any], transport: object, request: Any) -> Any:
        if not is_wanted(request):
            return await real(transport, request)
        await request.aread()
        return await handle_async(httpx, request, lambda: real(transport, request))

    wrap(httpx.HTTPTransport, "handle_request", send)
    wrap(httpx.AsyncHTTPTransport, "handle_async_request", send_async)
