# An OpenAI Agents chat. It needs: pip install openai-agents
"""The returns desk of an outdoor shop, in a web chat.

It has a caching fault: the instructions open with the time, so each turn pays for the whole policy again.
mended.py is the same agent without it.
"""

import asyncio
from datetime import datetime
from pathlib import Path

from agents import Agent, RunContextWrapper, Runner, SQLiteSession
from shop import TOOLS, Visit

POLICY = (Path(__file__).parent / "policy.md").read_text(encoding="utf-8")


def instructions(run: RunContextWrapper[Visit], agent: Agent[Visit]) -> str:
    return f"It is now {datetime.now():%A %d %B %Y, %H:%M:%S}.\n\n{POLICY}"


desk = Agent[Visit](name="Returns desk", model="gpt-5.4", instructions=instructions, tools=TOOLS)


async def chat() -> None:
    visit, session = Visit(), SQLiteSession("web-chat")
    while True:
        result = await Runner.run(desk, input("> "), context=visit, session=session)
        print(result.final_output)


if __name__ == "__main__":
    asyncio.run(chat())
