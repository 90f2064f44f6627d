"""An agent's state with its types, as a string that another process can restore."""

import base64
import contextlib
import pickle
from typing import NamedTuple

from pinecall import Agent, _state

from .wire import Message

# A private attribute this large is a table or a client, which every step would otherwise carry.
LARGEST_PRIVATE = 256 * 1024


class Saved(NamedTuple):
    """Each value is pickled apart, so that one which cannot be costs only itself."""

    fields: dict[str, bytes]
    private: dict[str, bytes]
    claimed: str | None


def take(agent: Agent) -> str:
    fields = {name: _pickled(value) for name, value in _state.store_of(agent).values.items()}
    private = {name: _pickled(vars(agent)[name]) for name in _private_names(agent)}
    private = {name: data if len(data) <= LARGEST_PRIVATE else b"" for name, data in private.items()}
    return base64.b64encode(pickle.dumps(Saved(fields, private, agent.call.claimed))).decode()


def restore(agent: Agent, fields: Message, snapshot: str | None) -> None:
    saved = None
    with contextlib.suppress(Exception):
        saved = pickle.loads(base64.b64decode(snapshot or ""))
    if isinstance(saved, Saved):
        fields = fields | _unpickled(saved.fields)
        # Properties and gates read these, although the SDK does not count them as state.
        for name in _private_names(agent) - saved.private.keys():
            del vars(agent)[name]
        vars(agent).update(_unpickled(saved.private))
        agent.call.claimed = saved.claimed or agent.call.claimed
    agent.start_in(fields)


def _private_names(agent: Agent) -> set[str]:
    return {name for name in vars(agent) if not name.startswith("_pinecall_")}


def _pickled(value: object) -> bytes:
    try:
        return pickle.dumps(value)
    except Exception:
        return b""


def _unpickled(pickles: dict[str, bytes]) -> Message:
    values = {}
    for name, data in pickles.items():
        with contextlib.suppress(Exception):
            values[name] = pickle.loads(data)
    return values
