#!/usr/bin/env python3
"""A whole host in this release's protocol, for one fixed agent. Any request that the release lacked ends it.

Its state holds the latest request of each kind, so that the recorded output pins what cutline sends.
"""

import json
import os
import select

SOCKET = 198
TOLD = ("turn", "recall", "search", "channel", "claim", "wait")
OUTCOMES = ("hook", "tool", "set", "restore")
SCHEMA = {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]}


def send(answer):
    os.write(SOCKET, json.dumps(answer).encode() + b"\n")


def requests():
    with open(SOCKET, "rb", buffering=0, closefd=False) as socket:
        while 0 not in select.select([0, SOCKET], [], [])[0] and (line := socket.readline()):
            yield json.loads(line)


def describe(file):
    place = {"file": file, "line": 1}
    tool = {"description": "Does it.", "schema": SCHEMA, "stages": [], "when": False, **place}
    return {
        "name": "Toy",
        "doc": "You are a toy.",
        "knowledge": {"path": None, "text": "A page from the host."},
        "fields": [{"name": "stage"}, {"name": "heard"}],
        "tools": [{**tool, "name": "book", "stages": ["ask"], "when": True}, {**tool, "name": "pay", "preview": 1}],
        "hooks": ["call", "memory", "event", "end"],
        "events": ["paid"],
        "view": place,
        "view_lines": [place],
    }


def render(state, file, channel):
    pieces = [{"text": "Stage "}, {"text": state["stage"], "kind": "value"}]
    view = {"text": f"Stage {state['stage']}", "pieces": [{**piece, "file": file, "line": 1} for piece in pieces]}
    return {
        "blocks": {"view": view},
        # `pay` has no stage and no gate, so only this list can close it.
        "open_tools": ["book"] if state["stage"] == "ask" else ["pay"],
        "channel_rules": {"phone": "Speak up.", "web": False, "whatsapp": True}[channel],
    }


def outcome(request, state):
    answer = {"state": state, "assigned": ["heard"], "snapshot": "any text"}
    state.update(request.get("fields", {}))
    if request.get("name") == "book":
        state["stage"] = "pay"
        answer |= {"result": {"booked": True}, "collapse": "It is booked.", "log": ["say: Done."]}
    elif request.get("name") == "pay":
        answer["error"] = {"kind": "meant", "message": "Not today."}
    return answer


def play():
    state, file, channel = {"stage": "ask", "heard": {}}, "", "phone"
    for request in requests():
        op = request["op"]
        if op != "render":
            state["heard"][f"{op} {request.get('name', '')}".strip()] = request
        if op == "load":
            file = request["file"]
            send({"agent": describe(file), "state": state, "files": [file]})
        elif op == "render":
            send(render(state, file, request.get("channel") or channel))
        elif op in OUTCOMES:
            send(outcome(request, state))
        elif op in TOLD:
            channel = request.get("channel", channel)
            send({})
        else:
            return


for request in requests():
    if request["op"] == "boot":
        send({})
    elif request["op"] == "fork":
        if (child := os.fork()) == 0:
            os.setpgid(0, 0)
            send({"pid": os.getpid()})
            play()
            os._exit(1)
        os.waitpid(child, 0)
        os.write(SOCKET, b"\n")
        send({"exited": "signal 9"})
