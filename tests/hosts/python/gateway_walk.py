"""Plays a call file through the SDK's own test gateway, with none of cutline's code.

    python gateway_walk.py AGENT_FILE CALL_FILE

It prints [{"identity", "tools", "view", "open_tools"}], for the opening and then for each step. It exits with 3 for a
call that the gateway cannot play.
"""

import json
import sys
import time
from pathlib import Path

from pinecall import PinecallError
from pinecall.client import Found
from pinecall.testing import Fake, Gateway, load

CALL_ID = "walk"


class Unplayable(Exception):
    pass


class Walk:
    def __init__(self, gateway, cls, script):
        self.gateway = gateway
        self.mounted = gateway.mount(cls)
        self.call = Fake(gateway, CALL_ID)
        self.last_said = ""
        if script.get("resumed"):
            raise Unplayable("the gateway skips the call hook of a resumed call, and cutline runs it")
        contact = script.get("contact")
        started = {
            "channel": script.get("channel", "phone"),
            "direction": "inbound",
            "from": script.get("from", ""),
            "to": "",
            "caller": {"id": contact} if isinstance(contact, str) else contact,
            "started_at": time.time(),
        }
        # `call_started` takes no date and no metadata.
        self.deliver(
            "call.started", started | {key: script.get(key) for key in ("medium", "state", "today", "metadata")}
        )
        self.agent = self.mounted.instance_of(CALL_ID)

    def deliver(self, entry, data):
        self.gateway.deliver(entry, data, call=CALL_ID)

    def prompt(self):
        return {name: self.call.block(name) for name in ("identity", "tools", "view")} | {"open_tools": self.call.tools}

    def take(self, step):
        if "tool" in step:
            self.tool(step)
        elif "caller" in step:
            self.last_said = step["caller"]
            self.call.said(step["caller"])
        elif "agent" in step:
            turn = {"speech_id": self.gateway.numbered("sp"), "text": step["agent"], "interrupted": False}
            self.deliver("turn.agent", turn | {"metrics": {}})
        elif "recall" in step:
            facts = [{"text": text} for text in step["recall"]]
            self.deliver(
                "memory.ops", {"ops": [{"op": "recall", "query": self.last_said, "facts": facts, "took_ms": 0}]}
            )
        elif "search" in step:
            self.gateway.finds(*(Found(one.get("path", ""), one.get("heading"), one["text"]) for one in step["search"]))
        elif "claim" in step:
            self.deliver("call.claimed", {"code": step["claim"], "via": "keypad"})
        elif "event" in step:
            senders = self.agent.accepts.get(step["event"], "app")
            self.call.fact(step["event"], step.get("data"), source=senders if isinstance(senders, str) else senders[0])
        elif "set" in step:
            self.assign(step["set"])
        elif "hangup" in step:
            self.call.ended()
        elif "channel" in step or "medium" in step:
            raise Unplayable("the gateway cannot move a call to another channel")
        elif "collapse" not in step and "wait" not in step:
            raise Unplayable(f"there is no step with the keys {', '.join(step)}")

    def tool(self, step):
        name = step["tool"]
        if name not in self.call.tools:
            raise Unplayable(f"{name} is closed, and the gateway would run it all the same")
        if "result" in step or "set" in step:
            self.assign(step.get("set", {}))
        elif not step.get("run") and any(spec.name == name and spec.confirm for spec in self.agent.tools()):
            raise Unplayable(f"cutline holds {name} back, as its step does not say to run it")
        else:
            self.call.tool(name, **step.get("args", {}))

    def assign(self, fields):
        self.agent.start_in(fields)
        self.gateway.settle()


def main(arguments):
    if len(arguments) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    agent, script = Path(arguments[0]).resolve(), json.loads(Path(arguments[1]).read_text(encoding="utf-8-sig"))
    sys.dont_write_bytecode = True
    # In a project laid out as agents/<slug>/, shared code is imported from the root.
    sys.path.insert(0, str(agent.parents[2] if agent.parent.parent.name == "agents" else agent.parent))
    # Whatever the agent prints must stay out of the JSON.
    results, sys.stdout = sys.stdout, sys.stderr
    prompts = []
    with Gateway() as gateway:
        try:
            walk = Walk(gateway, load(agent), script)
            prompts.append(walk.prompt())
            for step in script.get("steps", []):
                walk.take(step)
                prompts.append(walk.prompt())
        except (Unplayable, PinecallError) as reason:
            print(f"cannot play step {len(prompts)}: {reason}", file=sys.stderr)
            return 3
    print(json.dumps(prompts), file=results)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
