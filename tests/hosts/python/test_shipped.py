"""The sample and the starter: their calls hold, cover them, and match the SDK's own gateway."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from support import CALL, REPOSITORY, HostTest

SAMPLE = REPOSITORY / "sample-agents/hotel-desk"


def walk(agent, call):
    command = [sys.executable, str(Path(__file__).with_name("gateway_walk.py")), str(agent), str(call)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def prompt_of(rendered):
    return {name: block["text"] for name, block in rendered["blocks"].items()} | {"open_tools": rendered["open_tools"]}


def requests_for(step):
    if "caller" in step or "agent" in step:
        who = "user" if "caller" in step else "agent"
        return [("turn", {"who": who, "text": step.get("caller") or step["agent"]})]
    if "tool" in step:
        return [("tool", {"name": step["tool"], "args": step["args"]})]
    if "event" in step:
        return [("hook", {"name": "event", "event": step["event"], "data": step["data"]})]
    if "channel" in step:
        return [("channel", {"channel": step["channel"], "medium": step.get("medium")})]
    if "hangup" in step:
        return [("hook", {"name": "end"})]
    fields = {"recall": "facts", "search": "chunks", "claim": "code", "wait": "seconds"}
    return [(op, {field: step[op]}) for op, field in fields.items() if op in step]


class ShippedTest(HostTest):
    def play(self, folder, call):
        """Plays a call, checks what each step expects, and gives the agent and every render."""
        script = json.loads(call.read_text(encoding="utf-8"))
        facts = {key: script[key] for key in CALL if key in script}
        loaded = self.fine(self.host.load(folder / "agent.py", contact_id=script.get("from", ""), **facts))

        def render(**fields):
            return self.render(**fields) | {"open_tools": self.open_tools(loaded["agent"])}

        self.assertNotIn("notices", loaded)
        state = self.fine(self.host.ask("hook", name="call"))["state"]
        renders = [render()]
        for step in script["steps"]:
            if "tool" in step:
                self.assertIn(step["tool"], renders[-1]["open_tools"])
            for op, fields in requests_for(step):
                answer = self.host.ask(op, **fields)
                self.assertEqual(answer.get("error", {"kind": "meant"})["kind"], "meant", answer)
                state = answer.get("state", state)
            renders.append(render())
            self.assertEqual(render(later=90_000), renders[-1])
            self.check(step.get("expect", {}), state, *map(prompt_of, renders[-2:]))
        return loaded["agent"], renders

    def check(self, expect, state, before, now):
        changed = {name.removeprefix("open_") for name in now if now[name] != before[name]}
        self.assertEqual(set(expect.get("resent", changed)), changed)
        self.assertEqual(expect.get("open_tools", now["open_tools"]), now["open_tools"])
        self.assertEqual(state | expect.get("state", {}), state)
        for text in expect.get("view_has", []):
            self.assertIn(text, now["view"])
        for text in expect.get("view_lacks", []):
            self.assertNotIn(text, now["view"])

    def assert_covered(self, folder):
        plays = [self.play(folder, call) for call in (folder / "calls").glob("*.json")]
        agent, renders = plays[0][0], [render for _, renders in plays for render in renders]
        pieces = [piece for render in renders for piece in render["blocks"]["view"]["pieces"] if piece["text"].strip()]
        self.assertEqual(
            {(piece["file"], piece["line"]) for piece in pieces},
            {(place["file"], place["line"]) for place in agent["view_lines"]},
        )
        self.assertEqual({piece.get("kind", "literal") for piece in pieces}, {"literal", "value"})
        opened = {name for render in renders for name in render["open_tools"]}
        self.assertEqual(opened, {tool["name"] for tool in agent["tools"]})

    def test_the_samples_calls_reach_every_line_and_tool(self):
        self.assert_covered(SAMPLE)

    def test_the_starters_call_reaches_every_line_and_tool(self):
        shutil.copytree(REPOSITORY / "assets/starters/python", self.folder)
        (self.folder / "views/SLUG.jinja").rename(self.folder / "views/desk.jinja")
        self.assert_covered(self.folder)

    def test_every_step_matches_the_sdks_gateway(self):
        for name in ("book-a-weekend.json", "ten-turns.json"):
            with self.subTest(name):
                walked = walk(SAMPLE / "agent.py", SAMPLE / "calls" / name)
                self.assertEqual((walked.returncode, walked.stderr), (0, ""))
                _, renders = self.play(SAMPLE, SAMPLE / "calls" / name)
                self.assertEqual([prompt_of(render) for render in renders], json.loads(walked.stdout))

    def test_the_benchmarks_call_has_ten_turns_and_forty_steps(self):
        steps = json.loads((SAMPLE / "calls/ten-turns.json").read_text(encoding="utf-8"))["steps"]
        self.assertEqual((sum("caller" in step for step in steps), len(steps)), (10, 40))

    def test_the_walk_refuses_what_the_gateway_cannot_play(self):
        for step, reason in [({"channel": "web"}, "another channel"), ({"tool": "book_room"}, "book_room is closed")]:
            with self.subTest(reason):
                walked = walk(SAMPLE / "agent.py", self.write("call.json", json.dumps({"steps": [step]})))
                self.assertEqual((walked.returncode, walked.stdout), (3, ""))
                self.assertRegex(walked.stderr, f"step 1: .*{reason}")
