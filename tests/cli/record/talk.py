"""Gives a desk app the caller's turns, as its production runner would: `talk.py FILE <TURNS`."""

import asyncio
import importlib
import sys
from types import SimpleNamespace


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


async def on_langgraph(app, turns):
    visit, history = app.desk.Visit(), []
    for turn in turns:
        given = {"messages": [*history, {"role": "user", "content": turn}]}
        history = (await app.graph.ainvoke(given, context=visit))["messages"]


async def on_pipecat(app, turns):
    from pipecat.frames.frames import LLMMessagesAppendFrame
    from pipecat.processors.filters.identity_filter import IdentityFilter
    from pipecat.runner.types import RunnerArguments

    handlers, workers, context = [], [], app.LLMContext()
    line = SimpleNamespace(input=IdentityFilter, output=IdentityFilter, event_handler=lambda _: handlers.append)
    make_worker = app.PipelineWorker
    app.create_transport = lambda *_: asyncio.sleep(0, line)
    app.DeepgramSTTService = app.CartesiaTTSService = lambda **_: IdentityFilter()
    app.LLMContext = lambda: context
    app.PipelineWorker = lambda pipeline: workers.append(make_worker(pipeline)) or workers[0]

    async def until(holds):
        async with asyncio.timeout(60):
            while not holds():
                await asyncio.sleep(0.01)

    def replies():
        return sum(message["role"] == "assistant" and "tool_calls" not in message for message in context.messages)

    bot = asyncio.create_task(app.bot(RunnerArguments()))
    await until(lambda: handlers)
    await handlers[0](line, None)
    for count, turn in enumerate(turns):
        await workers[0].queue_frame(LLMMessagesAppendFrame([{"role": "user", "content": turn}], run_llm=True))
        await until(lambda count=count: replies() > count)
    await workers[0].stop_when_done()
    await bot


sys.path.insert(0, ".")
name = sys.argv[1].removesuffix(".py")
asyncio.run(globals()[name](importlib.import_module(name), sys.stdin.read().splitlines()))
