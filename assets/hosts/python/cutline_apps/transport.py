"""Catches requests to a model at the HTTP transport, after they are built and whatever their address."""

import json
import re
import ssl
from collections.abc import Callable
from typing import Any

from . import link
from .environment import HAS_NETWORK
from .patching import when_imported, wrap

MODEL_PATH = re.compile(r"(/chat/completions|/responses|/messages|:generateContent|:streamGenerateContent)$")
MODEL_LIST = re.compile(r"/(v1\w*|openai)/models$")
# A tool may post to another service's `/messages`.
MODEL_FIELDS = {"model", "messages", "contents", "input", "prompt"}


def install() -> None:
    for name in ("httpx", "httpx2"):
        when_imported(name, _catch)
    # Gemini's client prefers aiohttp where that is installed.
    when_imported("google.genai._api_client", lambda module: setattr(module, "has_aiohttp", False))
    when_imported("logfire", _keep_logfire_at_home)
    # Pipecat logs a banner as it is imported, and then a line for each frame. The app's own lines still show.
    when_imported("loguru", lambda module: module.logger.disable("pipecat"))
    if not HAS_NETWORK:
        # Each new client would spend tens of milliseconds on certificates that it never checks.
        for name in ("load_verify_locations", "set_default_verify_paths"):
            setattr(ssl.SSLContext, name, lambda *_given, **_named: None)


def _catch(httpx: Any) -> None:
    def send(real: Callable[..., Any], transport: object, request: Any) -> Any:
        if MODEL_PATH.search(request.url.path):
            request.read()
        return _response(httpx, request) or real(transport, request)

    async def send_async(real: Callable[..., Any], transport: object, request: Any) -> Any:
        if MODEL_PATH.search(request.url.path):
            await request.aread()
        return _response(httpx, request) or await real(transport, request)

    wrap(httpx.HTTPTransport, "handle_request", send)
    wrap(httpx.AsyncHTTPTransport, "handle_async_request", send_async)


def _response(httpx: Any, request: Any) -> Any:
    if request.method == "GET" and MODEL_LIST.search(request.url.path):
        return httpx.Response(200, json={"object": "list", "data": []})
    if request.method != "POST" or not MODEL_PATH.search(request.url.path) or not _asks_a_model(request):
        return None
    url = request.url.copy_remove_param("key").copy_with(userinfo=b"")
    reply = link.exchange(str(url), request.content.decode())
    body = httpx.ByteStream(reply["body"].encode())
    return httpx.Response(reply["status"], headers={"content-type": reply["content_type"]}, stream=body)


def _asks_a_model(request: Any) -> bool:
    try:
        body = json.loads(request.content.decode())
    except ValueError:
        return False
    if not isinstance(body, dict):
        return False
    return "model" in body if request.url.path.endswith("/messages") else bool(MODEL_FIELDS & body.keys())


def _keep_logfire_at_home(logfire: Any) -> None:
    """An argument of `configure` wins over the variable."""
    quiet = {"send_to_logfire": False, "console": False, "token": None}
    wrap(logfire, "configure", lambda configure, **options: configure(**options | quiet))
