"""Writes a made-up call with LiveKit's own SDK, as `report.json` and as `history.json`."""

import asyncio
import json
import sys
from pathlib import Path

from livekit.agents import AgentSession, llm
from livekit.agents.metrics import LLMModelUsage
from livekit.agents.voice.report import SessionReport

sys.path.insert(0, "")
import desk

START = 1773144000.0
ASKED = {"llm_node_ttft": 0.3}


def said(role, text, at, **more):
    return llm.ChatMessage(role=role, content=[text], created_at=START + at, **more)


def used(call_id, name, arguments, output, at):
    return [
        llm.FunctionCall(call_id=call_id, name=name, arguments=json.dumps(arguments), created_at=START + at),
        llm.FunctionCallOutput(call_id=call_id, name=name, output=output, is_error=False, created_at=START + at + 1),
    ]


def instructed(name, at):
    return llm.AgentConfigUpdate(instructions=desk.instructions(desk.Visit(name)), created_at=START + at)


async def main():
    history = llm.ChatContext(
        [
            instructed("nobody", 0),
            said("assistant", "This call is recorded.", 0),
            said("user", "It is", 2),
            said("user", "Bo.", 3),
            *used("a", "note", {"name": "bo"}, "Noted, as it was then.", 4),
            instructed("Bo", 5),
            said("assistant", "Hello, Bo.", 6, metrics=ASKED),
            said("user", "Is my order there?", 406),
            *used("b", "look", {"at": "http://127.0.0.1:9/orders"}, "Order 7 is ready.", 407),
            said("assistant", "It is ready.", 409, metrics=ASKED),
        ]
    )
    report = SessionReport(
        job_id="AJ_1",
        room_id="RM_1",
        room="call-_+15555550142_x",
        options=AgentSession(vad=None).options,
        events=[],
        chat_history=history,
        audio_recording_path=Path("/recordings/secret.ogg"),
        model_usage=[LLMModelUsage(provider="openai", model="gpt-5.4", input_tokens=7000, output_tokens=50)],
    )
    Path("report.json").write_text(json.dumps(report.to_dict(), indent=2, default=str))
    Path("history.json").write_text(json.dumps(history.to_dict()))


asyncio.run(main())
