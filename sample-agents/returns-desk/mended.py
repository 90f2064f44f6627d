# Needs OpenAI Agents: python3 -m pip install openai-agents
"""The returns desk of agent.py, mended.

The policy counts in days, so the model needs only the date. That comes last, and the rest is read from the cache.
"""

import asyncio
from datetime import date
from pathlib import Path

from agents import Agent, RunContextWrapper, Runner, SQLiteSession
from shop import TOOLS, Visit

POLICY = (Path(__file__).parent / "policy.md").read_text(encoding="utf-8")


def instructions(run: RunContextWrapper[Visit], agent: Agent[Visit]) -> str:
    return f"{POLICY}\nToday is {date.today():%A %d %B %Y}."


desk = Agent[Visit](name="Returns desk", model="gpt-5.4", instructions=instructions, tools=TOOLS)


async def chat() -> None:
    visit, session = Visit(), SQLiteSession("web-chat")
    while True:
        result = await Runner.run(desk, input("> "), context=visit, session=session)
        print(result.final_output)


if __name__ == "__main__":
    asyncio.run(chat())
