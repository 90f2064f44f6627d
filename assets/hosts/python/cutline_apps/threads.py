"""Keeps work in threads from finishing in another order on each play."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from .patching import wrap

# A job that takes longer may be waiting for its caller, and so runs beside it.
HEAD_START_SECONDS = 0.25


def run_in_order() -> None:
    wrap(ThreadPoolExecutor, "submit", _submit)


def _submit(submit: Any, /, *given: object, **named: object) -> Future[object]:
    future: Future[object] = submit(*given, **named)
    wait([future], HEAD_START_SECONDS)
    return future
