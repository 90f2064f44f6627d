"""Spares each play the work that the providers' SDKs would do again. No request changes, and none of it is needed."""

import contextlib
import marshal
import sys
from typing import Any

from .patching import when_imported, wrap

TRANSFORM = "openai._utils._transform"
# The types of replies, whose schemas are built when the first one comes.
REPLIES = {
    "openai.types.responses": ("Response", "ResponseStreamEvent"),
    "openai.types.chat": ("ChatCompletion", "ChatCompletionChunk"),
    "anthropic.types": ("Message", "RawMessageStreamEvent"),
    "anthropic.types.beta": ("BetaMessage", "BetaRawMessageStreamEvent"),
}

_warmed: set[str] = set()
# Each result is kept with its types, so that their ids stay theirs.
_transformed: dict[tuple[bytes, int, int], tuple[object, object]] = {}


def install() -> None:
    when_imported(TRANSFORM, _remember_items)


def warm_up() -> None:
    """Fills, in the parent, the caches of the SDKs that are imported by now."""
    for package in (REPLIES.keys() & sys.modules.keys()) - _warmed:
        _warmed.add(package)
        with contextlib.suppress(Exception):
            _warm_up(package)


def _warm_up(package: str) -> None:
    models = sys.modules[f"{package.partition('.')[0]}._models"]
    for name in REPLIES[package]:
        reply = getattr(sys.modules[package], name)
        if hasattr(reply, "model_rebuild"):
            reply.model_rebuild()
        else:
            models.construct_type(type_=reply, value={"type": ""})
    if package.startswith("openai"):
        modules = [module for name, module in sys.modules.items() if name.startswith(f"{package}.")]
        for value in [value for module in modules for value in vars(module).values()]:
            if isinstance(value, type) and issubclass(value, dict):
                sys.modules[TRANSFORM].get_type_hints(value, include_extras=True)


def _remember_items(module: Any) -> None:
    """OpenAI's SDK holds each message of the history against dozens of types, in every request."""
    if hasattr(module, "_async_transform_recursive"):
        wrap(module, "_async_transform_recursive", _transform)


async def _transform(transform: Any, data: Any, **types: object) -> object:
    if type(data) is not dict or types.keys() != {"annotation", "inner_type"}:
        return await transform(data, **types)
    try:
        # Only plain data can be marshalled, and this version writes equal data alike.
        key = (marshal.dumps(data, 2), id(types["annotation"]), id(types["inner_type"]))
    except ValueError:
        return await transform(data, **types)
    if key not in _transformed:
        # From a copy, since the result shares parts with its input, which the app may change later.
        _transformed[key] = (await transform(marshal.loads(key[0]), **types), types)
    return _transformed[key][0]
