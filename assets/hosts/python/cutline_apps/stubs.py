"""Tool calls whose result is scripted, so that their bodies do not run."""

from collections.abc import Callable
from typing import Any

from cutline_host.wire import Message

from . import state

NOT_RUN = "(the tool did not run)"

# By the id of the call, which cutline chose.
scripted: dict[str, Message] = {}
# What a real call's tools gave. A framework that ends the turn when a body fails goes on with this.
recorded: dict[str, str] = {}
_holder: Callable[[], object]
_run_tools = True


def begin(holder: Callable[[], object], *, run_tools: bool) -> None:
    global _holder, _run_tools
    _holder, _run_tools = holder, run_tools


def find(call_id: str) -> Callable[[], Any] | None:
    """What to call in place of the tool's body, or None if the body is to run."""
    stub = scripted.get(call_id, None if _run_tools else {"result": NOT_RUN})
    if stub is None:
        return None

    def stand_in() -> Any:
        state.lay(_holder(), stub.get("set") or {})
        return stub.get("result")

    return stand_in


def result_of(call_id: str) -> Any:
    """The result of a tool that has no body in the app."""
    stand_in = find(call_id)
    return stand_in() if stand_in else NOT_RUN
