"""Catches requests to a model at the HTTP transport, after they are built and whatever their address."""

import json
import re
import ssl
from collections.abc import Callable
from typing import Any

from . import link
from .environment import HAS_NETWORK
from .httpx_hook import HTTPX_PACKAGES, hook_httpx
from .patching import when_imported, wrap

MODEL_PATH = re.compile(r"(/chat/completions|/responses|/messages|:generateContent|:streamGenerateContent)$")
MODEL_LIST = re.compile(r"/(v1\w*|openai)/models$")
# A tool may post to another service's `/messages`.
MODEL_FIELDS = {"model", "messages", "contents", "input", "prompt"}


def install() -> None:
    for name in HTTPX_PACKAGES:
        when_imported(name, lambda httpx: hook_httpx(httpx, _is_for_a_provider, _send, _send_async))
    # Gemini's client prefers aiohttp where that is installed.
    when_imported("google.genai._api_client", lambda module: setattr(module, "has_aiohttp", False))
    when_imported("logfire", _keep_logfire_at_home)
    # Pipecat logs a banner as it is imported, and then a line for each frame. The app's own lines still show.
    when_imported("loguru", lambda module: module.logger.disable("pipecat"))
    if not HAS_NETWORK:
        # Each new client would spend tens of milliseconds on certificates that it never checks.
        for name in ("load_verify_locations", "set_default_verify_paths"):
            setattr(ssl.SSLContext, name, lambda *_given, **_named: None)


def _is_for_a_provider(request: Any) -> bool:
    return bool((MODEL_LIST if request.method == "GET" else MODEL_PATH).search(request.url.path))


def _send(httpx: Any, request: Any, send: Callable[[], Any]) -> Any:
    return _response(httpx, request) or send()


async def _send_async(httpx: Any, request: Any, send: Callable[[], Any]) -> Any:
    return _response(httpx, request) or await send()


def _response(httpx: Any, request: Any) -> Any:
    if request.method == "GET":
        return httpx.Response(200, json={"object": "list", "data": []})
    if request.method != "POST" or not _asks_a_model(request):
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
