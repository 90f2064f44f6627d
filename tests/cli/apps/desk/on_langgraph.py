"""Two agents as the nodes of one graph. A handoff is a command to that graph."""

import desk
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import ModelRequest, dynamic_prompt
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime, tool
from langgraph.graph import StateGraph
from langgraph.types import Command


class State(AgentState):
    agent: str


@dynamic_prompt
def instructions(request: ModelRequest[desk.Visit]) -> str:
    return desk.instructions(request.runtime.context)


@tool
def note(name: str, runtime: ToolRuntime[desk.Visit]) -> str:
    """Notes the caller's name."""
    return desk.note(runtime.context, name)


@tool
def look(at: str, runtime: ToolRuntime[desk.Visit]) -> str:
    """Looks something up."""
    return desk.look(runtime.context, at)


@tool
def transfer_to_repairs(runtime: ToolRuntime[desk.Visit]) -> Command:
    """Passes the caller on."""
    messages = [*runtime.state["messages"], ToolMessage("Passed on.", tool_call_id=runtime.tool_call_id)]
    return Command(graph=Command.PARENT, goto="repairs", update={"messages": messages, "agent": "repairs"})


builder = StateGraph(State, context_schema=desk.Visit)
builder.add_node("front", create_agent("openai:gpt-5.4", [note, look, transfer_to_repairs], middleware=[instructions]))
builder.add_node("repairs", create_agent("openai:gpt-5.4", system_prompt=desk.REPAIRS))
builder.set_conditional_entry_point(lambda state: state.get("agent", "front"))
graph = builder.compile()
