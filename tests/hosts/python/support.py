"""Starts the real host as cutline does, and talks to it over the protocol."""

import contextlib
import functools
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
HOST = REPOSITORY / "assets/hosts/python"
SOCKET = 198
# Only a test that has already failed waits this long.
PATIENCE = 60
CALL = {
    "channel": "phone",
    "medium": "voice",
    "from": None,
    "contact": None,
    "contact_id": "",
    "metadata": None,
    "shared": None,
    "today": "2026-03-03",
    "resumed": False,
}
HEADER = "from typing import Literal\nfrom pinecall import Agent, ToolFailed, state, tool\n"


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


class Host:
    def __init__(self, folder, flags=(), prelude="", environment=None):
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(PATIENCE)
        self.lines = self.socket.makefile("rb")
        self.output, printer = os.pipe()
        os.set_blocking(self.output, False)
        self.pid = None
        sources = {str(file.relative_to(HOST)): file.read_text(encoding="utf-8") for file in HOST.rglob("*.py")}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        os.dup2(theirs.fileno(), SOCKET)
        self.process = subprocess.Popen(
            [sys.executable, *flags, "-c", prelude + sources["boot.py"]],
            stdin=subprocess.PIPE,
            stdout=printer,
            stderr=printer,
            pass_fds=[SOCKET],
            cwd=folder,
            env=inherited
            | {"TZ": "UTC", "LC_ALL": "C", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
            | (environment or {}),
            start_new_session=True,
        )
        os.close(SOCKET)
        os.close(printer)
        theirs.close()
        self.booted = self.ask("boot", sources=sources)

    def send(self, op, /, **fields):
        self.socket.sendall(json.dumps({"op": op, **fields}).encode() + b"\n")

    def receive(self):
        while (line := self.lines.readline()) == b"\n":
            pass
        assert line, f"the host hung up, having printed: {self.printed()}"
        answer = json.loads(line.decode(), parse_constant=refuse_constant)
        if "exited" in answer:
            self.pid = None
        return answer

    def ask(self, op, /, **fields):
        self.send(op, **fields)
        return self.receive()

    def fork(self):
        if self.pid:
            os.killpg(self.pid, signal.SIGKILL)
        while self.pid:
            self.receive()
        self.printed()
        self.pid = self.ask("fork")["pid"]

    def load(self, file, root=None, timeout=PATIENCE / 2, **call):
        self.fork()
        fields = {"file": str(file), "root": str(root or file.parent), "slug": file.parent.name}
        return self.ask("load", **fields, timeout=timeout, call=CALL | call)

    def printed(self):
        with contextlib.suppress(BlockingIOError):
            return os.read(self.output, 1 << 16).decode()
        return ""

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.lines.close()
        self.socket.close()
        os.close(self.output)


@functools.cache
def shared_host():
    host = Host(tempfile.gettempdir())
    assert host.booted == {}, host.booted
    unittest.addModuleCleanup(shared_host.cache_clear)
    unittest.addModuleCleanup(host.close)
    return host


class HostTest(unittest.TestCase):
    """Each test gets a project with an agent folder named `desk`, and a play of its own."""

    maxDiff = None

    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.folder = self.root / "agents/desk"
        self.host = shared_host()

    def own_host(self, **options):
        self.host = Host(self.root, **options)
        self.addCleanup(self.host.close)
        return self.host

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).removeprefix("\n").encode())
        return file

    def try_load(self, body="pass", view="", top="", **options):
        """Loads a class with this body, below the usual imports and `top`."""
        body = textwrap.indent(textwrap.dedent(body), "    ")
        self.write("agent.py", f'{HEADER}{textwrap.dedent(top)}\nclass Desk(Agent):\n    """A desk."""\n{body}\n')
        if view is not None:
            self.write(f"views/{self.folder.name}.jinja", view)
        return self.reload(**options)

    def reload(self, **options):
        return self.host.load(self.folder / "agent.py", self.root, **options)

    def load(self, *arguments, **options):
        return self.fine(self.try_load(*arguments, **options))

    def load_tool(self, code, fields="", kind="def", **options):
        """Loads an agent whose one tool, `act`, has this code."""
        code = textwrap.indent(textwrap.dedent(code), "    ")
        return self.load(f'{textwrap.dedent(fields)}\n@tool\n{kind} act(self):\n    """Acts."""\n{code}', **options)

    def tool(self, name="act", /, **args):
        return self.host.ask("tool", name=name, args=args)

    def fine(self, answer):
        self.assertNotIn("error", answer)
        return answer

    def render(self, **fields):
        return self.fine(self.host.ask("render", **fields))

    def gates(self, *tools):
        return self.fine(self.host.ask("gates", tools=tools))["gates"]

    def open_tools(self, agent):
        """What cutline makes of the host's answers."""
        stage = self.render()["stage"]
        in_stage = [tool for tool in agent["tools"] if not tool["stages"] or stage in tool["stages"]]
        return [tool["name"] for tool in in_stage if not tool["when"] or self.gates(tool["name"])[tool["name"]] is True]

    def view(self, **fields):
        return self.render(**fields)["blocks"]["view"]["text"]

    def line_of(self, text, name="agent.py"):
        lines = (self.folder / name).read_text(encoding="utf-8").split("\n")
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def fault_at(self, answer, text, name="agent.py", kind="broken"):
        """Asserts that the answer's fault is at the line that holds `text`, and gives the fault."""
        fault = answer["error"]
        expected = (kind, str(self.folder / name), self.line_of(text, name))
        self.assertEqual((fault["kind"], fault.get("file"), fault.get("line")), expected, fault)
        return fault
