"""Plays apps as cutline does, with a small stand-in for the model. Run these tests with the frameworks' Python."""

import functools
import json
import os
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "python"))

import stand_in
from support import CALL, PATIENCE, Host


class AppHost(Host):
    """The parent process for one framework. It takes any file, so that the tests boot once."""

    def __init__(self, framework, file, root, **options):
        self.app = {"framework": framework, "file": str(file), "root": str(root)}
        super().__init__(root, **options)

    def send(self, op, /, **fields):
        if op == "boot":
            # Importing a framework takes long on a busy machine.
            self.socket.settimeout(5 * PATIENCE)
            fields["app"] = self.app
        super().send(op, **fields)


class Call:
    """One play. `answer` is the latest answer, and `bodies` and `notices` gather those of all answers."""

    def __init__(self, host, file, root, timeout=PATIENCE / 2, call=None, **app):
        self.host, self.bodies, self.notices = host, [], []
        host.fork()
        app = {"name": None, "setup": None, "state": {}, "run_tools": True} | app
        self.ask("load", file=str(file), root=str(root), slug="app", timeout=timeout, call=CALL | (call or {}), app=app)

    def ask(self, op, /, **fields):
        self.answer = self.host.ask(op, **fields)
        self.notices += self.answer.get("notices", [])
        if "request" in self.answer and op not in ("set", "wait"):
            self.bodies.append(json.loads(self.answer["request"]["body"]))
        return self.answer

    def turn(self, text):
        return self.ask("turn", who="user", text=text)

    def say(self, text):
        return self.reply(text)

    def tool(self, name, args=None, stub=None):
        """The model calls a tool. `stub` is `{"result": …, "set": {…}}`."""
        call = {"id": f"call_{len(self.bodies)}", "name": name, "args": args or {}}
        return self.reply(None, call, {call["id"]: stub} if stub else {})

    def reply(self, text, call=None, stubs=None):
        assert "request" in self.answer, f"the app is not waiting for a model: {self.answer}"
        kind, body = stand_in.respond(self.answer["request"]["url"], self.bodies[-1], len(self.bodies), text, call)
        return self.ask("respond", status=200, content_type=kind, body=body, stubs=stubs or {})


@functools.cache
def shared_host(framework):
    host = AppHost(framework, os.devnull, tempfile.gettempdir())
    assert host.booted == {}, host.booted
    unittest.addModuleCleanup(shared_host.cache_clear)
    unittest.addModuleCleanup(host.close)
    return host


class AppTest(unittest.TestCase):
    """Each test gets a project of its own. A subclass names its `framework`."""

    framework = None
    maxDiff = None

    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.host = shared_host(self.framework)

    def write(self, name, *parts):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(textwrap.dedent(part).removeprefix("\n") for part in parts), encoding="utf-8")
        return file

    def try_open(self, *parts, **options):
        """Opens `agent.py`, after writing these parts to it if there are any."""
        file = self.write("agent.py", *parts) if parts else self.root / "agent.py"
        return Call(self.host, file, self.root, **options)

    def open(self, *parts, **options):
        call = self.try_open(*parts, **options)
        self.assertNotIn("error", call.answer)
        return call

    def assert_idle(self, answer):
        self.assertEqual({"request", "error"} & answer.keys(), set(), answer)

    def assert_at(self, problem, text, name="agent.py"):
        """Asserts that a fault or a notice is at the first line that holds `text`."""
        lines = (self.root / name).read_text(encoding="utf-8").split("\n")
        line = next(number for number, held in enumerate(lines, 1) if text in held)
        self.assertEqual((problem.get("file"), problem.get("line")), (str(self.root / name), line), problem)
