"""Stands between a LangChain tool and its body, in a `ToolNode` or in a node of the app's own."""

import contextlib
from collections.abc import Iterator
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables.config import merge_configs
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langgraph.errors import GraphBubbleUp
from pydantic import ValidationError

from .. import faults, stubs
from ..patching import wrap

# The model's calls that no tool has taken yet, by their ids.
_calls: dict[str, Any] = {}


class _Replies(BaseCallbackHandler):
    """Notes the model's calls, as a node may give a tool the arguments without the id."""

    run_inline = True

    def on_llm_end(self, response: Any, **_: object) -> None:
        for reply in response.generations[0]:
            _calls.update({call["id"]: call for call in getattr(getattr(reply, "message", None), "tool_calls", ())})


def prepare() -> None:
    wrap(BaseTool, "run", _run)
    wrap(BaseTool, "arun", _arun)


def watched(config: object, *, resumes: bool) -> object:
    if not resumes:
        _calls.clear()
    return merge_configs(config, {"callbacks": [_Replies()]})


def end_turn() -> None:
    for call_id, call in _calls.items():
        if call_id in stubs.scripted:
            message = (
                f"`{call['name']}` is scripted, but the graph did not run it as a tool, so the script was not used"
            )
            faults.notice("unused-reply", message, "take `result` and `set` off the step, or call the tool's `invoke`")
    _calls.clear()


def _run(run: Any, tool: Any, /, tool_input: object, *given: object, **named: Any) -> object:
    with _standing_in(tool, tool_input, named) as (tool, tool_input):
        return run(tool, tool_input, *given, **named)


async def _arun(run: Any, tool: Any, /, tool_input: object, *given: object, **named: Any) -> object:
    with _standing_in(tool, tool_input, named) as (tool, tool_input):
        return await run(tool, tool_input, *given, **named)


@contextlib.contextmanager
def _standing_in(tool: Any, arguments: object, named: dict[str, Any]) -> Iterator[tuple[Any, object]]:
    """Gives the tool to run, and its input. A scripted result is written into the history as any tool's is."""
    same_name = [call for call in _calls.values() if call["name"] == tool.name]
    likeliest = sorted(same_name, key=lambda call: call["args"] != arguments)
    call_id = named.get("tool_call_id") or next((call["id"] for call in likeliest), "")
    _calls.pop(call_id, None)
    if call_id and (stand_in := stubs.find(call_id)):
        result = stand_in()
        yield StructuredTool(name=tool.name, args_schema={"type": "object", "properties": {}}, func=lambda: result), {}
        return
    try:
        yield tool, arguments
    except Exception as error:
        # These are how a tool asks a person or the model for something else.
        is_bad_call = isinstance(error, ValidationError) and not faults.raised_at(error)
        if not is_bad_call and not isinstance(error, GraphBubbleUp | ToolException):
            faults.tool_failed(tool.name, error)
        raise
