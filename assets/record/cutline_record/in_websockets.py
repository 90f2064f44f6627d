"""Counts the connections of the `websockets` package, which Pipecat and the realtime clients use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cutline_apps.patching import wrap

from .copies import count_websocket


def patch(client: Any) -> None:
    if hasattr(client, "ClientProtocol"):
        wrap(client.ClientProtocol, "process_response", _shake_hands)


def _shake_hands(process: Callable[..., None], protocol: Any, response: object) -> None:
    process(protocol, response)
    uri = getattr(protocol, "uri", None) or protocol.wsuri
    host = f"[{uri.host}]" if ":" in uri.host else uri.host
    count_websocket(f"{'wss' if uri.secure else 'ws'}://{host}:{uri.port}")
