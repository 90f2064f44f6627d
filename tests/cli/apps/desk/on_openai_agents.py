import desk
from agents import Agent, RunContextWrapper, function_tool


@function_tool
def note(run: RunContextWrapper[desk.Visit], name: str) -> str:
    """Notes the caller's name."""
    return desk.note(run.context, name)


@function_tool
def look(run: RunContextWrapper[desk.Visit], at: str) -> str:
    """Looks something up."""
    return desk.look(run.context, at)


front = Agent[desk.Visit](
    name="front",
    model="gpt-5.4",
    instructions=lambda run, _: desk.instructions(run.context),
    tools=[note, look],
    handoffs=[Agent(name="repairs", model="gpt-5.4", instructions=desk.REPAIRS)],
)
