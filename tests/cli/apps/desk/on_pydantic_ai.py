"""Pydantic AI has no handoff of its own. An output ends the first agent's run, and the app starts the second."""

import desk
from pydantic_ai import Agent, RunContext, ToolOutput


def transfer_to_repairs() -> None:
    """Passes the caller on."""


handoff = ToolOutput(transfer_to_repairs, name="transfer_to_repairs")
front = Agent("openai:gpt-5.4", deps_type=desk.Visit, output_type=[str, handoff])
repairs = Agent("openai:gpt-5.4", deps_type=desk.Visit, instructions=desk.REPAIRS)


@front.instructions
def instructions(run: RunContext[desk.Visit]) -> str:
    return desk.instructions(run.deps)


@front.tool
def note(run: RunContext[desk.Visit], name: str) -> str:
    """Notes the caller's name."""
    return desk.note(run.deps, name)


@front.tool
def look(run: RunContext[desk.Visit], at: str) -> str:
    """Looks something up."""
    return desk.look(run.deps, at)


if __name__ == "__main__":
    agent, visit, history = front, desk.Visit(), []
    while True:
        result = agent.run_sync(input(), deps=visit, message_history=history)
        if result.output is None:
            agent = repairs
            result = agent.run_sync(deps=visit, message_history=result.all_messages())
        history = result.all_messages()
