"""A caller's turn as the input of a graph."""

import itertools
from typing import Any

from langchain_core.messages import HumanMessage, convert_to_messages
from langgraph.channels import LastValue

from cutline_host import journal
from cutline_host.places import Place
from cutline_host.wire import Message

from ..faults import Unplayable

_threads = itertools.count()


def check(graph: Any, place: Place | None) -> None:
    """Raises if nothing says where the graph takes a turn."""
    if hasattr(graph, "builder") and not _turn_field(graph, {}):
        message = f"the graph's input has no `messages`, nor one text to put a turn in: {', '.join(_inputs(graph))}"
        raise Unplayable(message, "open a file that runs the graph on what it reads with `input()`", place)


def config_for(ours: Message, own: Message | None) -> Message:
    """`own` is that of the app's first run."""
    kept = {name: value for name, value in (own or {}).items() if name in ("recursion_limit", "metadata", "tags")}
    return kept | {"configurable": (own or {}).get("configurable", {}) | ours["configurable"]}


def on_a_new_thread(config: Message | None) -> Message:
    configurable = (config or {}).get("configurable", {})
    return (config or {}) | {"configurable": configurable | {"thread_id": f"run {next(_threads)}"}}


def input_for(graph: Any, text: str, values: Any, own: Any) -> object:
    """`own` is the input of the app's first run. The turn takes the place of its last message, and the rest is kept."""
    if not hasattr(graph, "builder"):
        return text if isinstance(own, str) else [HumanMessage(text)]
    own = own if isinstance(own, dict) else dict(getattr(own, "__dict__", {}))
    field = _turn_field(graph, own)
    if not field:
        check(graph, None)
    opening = {} if values.get(field) else own
    if graph.channels[field].ValueType is str:
        return opening | {field: text}
    earlier = convert_to_messages(opening[field][:-1]) if isinstance(opening.get(field), list) else []
    # With no reducer, the input replaces the history.
    if isinstance(graph.channels[field], LastValue) and values.get(field):
        earlier = values[field]
    return opening | {field: [*earlier, HumanMessage(text)]}


def approvals(interrupts: Any) -> Message:
    """The answers to `HumanInTheLoopMiddleware`, by the interrupts' ids. The caller's next turn answers any other."""
    answers: Message = {}
    for asked in interrupts:
        value = asked.value if isinstance(asked.value, dict) else {}
        if actions := value.get("action_requests"):
            answers[asked.id] = {"decisions": [{"type": "approve"} for _ in actions]}
        elif value.get("type") == "tool_approval":
            answers[asked.id], actions = {"type": "approve"}, [value]
        journal.log += [f"approved: {action['name']}" for action in actions or ()]
    return answers


def _inputs(graph: Any) -> Message:
    return dict(graph.builder.schemas[graph.builder.input_schema])


def _turn_field(graph: Any, own: Message) -> Any:
    inputs = _inputs(graph)
    texts = [name for name, channel in inputs.items() if getattr(channel, "ValueType", None) is str]
    given = [name for name in texts if own.get(name)]
    if "messages" in inputs and (own.get("messages") or len(given) != 1):
        return "messages"
    return next((found[0] for found in (given, texts) if len(found) == 1), None)
