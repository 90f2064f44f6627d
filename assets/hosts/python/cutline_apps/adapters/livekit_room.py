"""A LiveKit job and room that are connected to nothing, with the caller already there."""

import contextlib
import json
from typing import Any
from unittest.mock import AsyncMock, Mock

from livekit import rtc
from livekit.agents.testing import fake_job_context
from livekit.agents.utils import http_context
from livekit.api.access_token import Claims

from cutline_host.wire import Message

NAME = "call"
AGENT = "agent"


class Room(rtc.Room):
    """Its events and handlers are real, and what the agent sends to it is dropped."""

    name = NAME
    metadata = ""
    num_participants = 2
    connection_state = rtc.ConnectionState.CONN_CONNECTED
    local_participant: Any = None
    remote_participants: Any = None

    def __init__(self, caller: Any) -> None:
        super().__init__()
        self.metadata = caller.metadata
        self.remote_participants = {caller.identity: caller}
        self.local_participant = _participant(rtc.LocalParticipant, AGENT, rtc.ParticipantKind.PARTICIPANT_KIND_AGENT)
        self.local_participant.perform_rpc = AsyncMock(return_value="")
        self.local_participant.register_rpc_method = lambda _name, handler=None: handler or (lambda handler: handler)

    @property
    async def sid(self) -> str:
        return f"RM_{NAME}"

    def isconnected(self) -> bool:
        return True

    async def connect(self, *_given: object, **_named: object) -> None:
        pass

    async def disconnect(self, *_given: object, **_named: object) -> None:
        pass


async def open_job(stack: contextlib.AsyncExitStack, call: Message) -> tuple[Any, Any]:
    """Gives the job and the caller. The job is the current one for as long as `stack` is open."""
    caller = _caller(call)
    job = stack.enter_context(fake_job_context(room=Room(caller), job_metadata=caller.metadata, agent_identity=AGENT))
    await stack.enter_async_context(http_context.open())
    job.job.room.sid, job.job.room.metadata = await job.room.sid, caller.metadata
    job.token_claims = lambda: Claims(identity=AGENT)
    # `connect` is what runs the entrypoints for participants.
    job._connected = False
    # A play is killed, so nothing would remove this folder later.
    job.session_directory.rmdir()
    return job, caller


def _caller(call: Message) -> Any:
    number, metadata = call.get("from"), call.get("metadata") or {}
    if call["channel"] == "phone":
        identity = f"sip_{number or 'anonymous'}"
        caller = _participant(rtc.RemoteParticipant, identity, rtc.ParticipantKind.PARTICIPANT_KIND_SIP)
        caller.attributes["sip.callStatus"] = "active"
        if number:
            caller.attributes["sip.phoneNumber"] = number
    else:
        caller = _participant(rtc.RemoteParticipant, number or "caller", rtc.ParticipantKind.PARTICIPANT_KIND_STANDARD)
    caller.metadata = json.dumps(metadata, ensure_ascii=False) if metadata else ""
    caller.attributes |= {name: value for name, value in metadata.items() if isinstance(value, str)}
    return caller


def _participant(cls: type, identity: str, kind: int) -> Any:
    """A real one needs a handle of the native library."""
    participant = Mock(spec=cls, identity=identity, sid=f"PA_{identity}", kind=kind, metadata="", attributes={})
    participant.name, participant.state = "", rtc.ParticipantState.PARTICIPANT_STATE_ACTIVE
    participant.track_publications, participant.kind_details, participant.disconnect_reason = {}, [], None
    return participant
