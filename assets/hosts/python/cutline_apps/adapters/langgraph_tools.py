"""Stands between a LangChain tool and its body, in a `ToolNode` or in a node of the app's own."""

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
    call_id = _take_call(tool, tool_input, named)
    if call_id and (stand_in := stubs.find(call_id)):
        return run(_giving(tool, stand_in()), {}, *given, **named)
    try:
        return run(tool, tool_input, *given, **named)
    except Exception as error:
        if not _goes_on_after(error, tool, call_id):
            raise
    return run(_giving(tool, stubs.recorded[call_id]), {}, *given, **named)


async def _arun(run: Any, tool: Any, /, tool_input: object, *given: object, **named: Any) -> object:
    call_id = _take_call(tool, tool_input, named)
    if call_id and (stand_in := stubs.find(call_id)):
        return await run(_giving(tool, stand_in()), {}, *given, **named)
    try:
        return await run(tool, tool_input, *given, **named)
    except Exception as error:
        if not _goes_on_after(error, tool, call_id):
            raise
    return await run(_giving(tool, stubs.recorded[call_id]), {}, *given, **named)


def _take_call(tool: Any, arguments: object, named: dict[str, Any]) -> str:
    """The id of the model's call that this run is for, or nothing."""
    same_name = [call for call in _calls.values() if call["name"] == tool.name]
    likeliest = sorted(same_name, key=lambda call: call["args"] != arguments)
    call_id: str = named.get("tool_call_id") or next((call["id"] for call in likeliest), "")
    _calls.pop(call_id, None)
    return call_id


def _giving(tool: Any, result: object) -> Any:
    """A tool to run in this one's place, so that the result is written into the history as any tool's is."""
    return StructuredTool(name=tool.name, args_schema={"type": "object", "properties": {}}, func=lambda: result)


def _goes_on_after(error: Exception, tool: Any, call_id: str) -> bool:
    """Notes a body that broke, and says whether there is a recorded result to go on with."""
    # These are how a tool asks a person or the model for something else.
    is_bad_call = isinstance(error, ValidationError) and not faults.raised_at(error)
    if is_bad_call or isinstance(error, GraphBubbleUp | ToolException):
        return False
    faults.tool_failed(tool.name, error)
    return call_id in stubs.recorded
