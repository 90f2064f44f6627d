"""Gives a desk app the caller's turns, as its production runner would: `talk.py FILE <TURNS`."""

import asyncio
import importlib
import sys


async def on_livekit(app, turns):
    from livekit.agents import AgentSession
    from livekit.agents.testing import fake_job_context

    sessions, start = [], AgentSession.start

    def start_with_no_room(session, agent, **_options):
        sessions.append(session)
        return start(session, agent, record=False)

    AgentSession.start = start_with_no_room
    with fake_job_context() as job:
        await app.entry(job)
        for turn in turns:
            await sessions[0].run(user_input=turn)
        await sessions[0].aclose()


async def on_pydantic_ai(app, turns):
    visit, history = app.desk.Visit(), []
    for turn in turns:
        history = (await app.front.run(turn, deps=visit, message_history=history)).all_messages()


async def on_openai_agents(app, turns):
    from agents import RunConfig, Runner

    visit, history = app.desk.Visit(), []
    for turn in turns:
        items = [*history, {"role": "user", "content": turn}]
        result = await Runner.run(app.front, items, context=visit, run_config=RunConfig(group_id="visit"))
        history = result.to_input_list()


sys.path.insert(0, ".")
name = sys.argv[1].removesuffix(".py")
asyncio.run(globals()[name](importlib.import_module(name), sys.stdin.read().splitlines()))
