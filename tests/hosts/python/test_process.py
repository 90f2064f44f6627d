"""Booting, forking and ending."""

import os
import select
import signal
import sys

from support import PATIENCE, HostTest

# The program holds a pipe open for as long as it lives, so the pipe's end shows its death.
START_A_PROGRAM = """
    import subprocess, sys
    with open({pipe!r}, "w") as pipe:
        subprocess.Popen([sys.executable, "-c", "import signal; signal.pause()"], stdout=pipe)
"""


class BootTest(HostTest):
    def test_a_missing_package_says_what_to_install_and_where(self):
        message = self.own_host(flags=["-S"]).booted["error"]["message"]
        # With -S it is in no virtual environment, so the command makes one.
        self.assertRegex(message, r"`\S+ -m venv (\S+) && \1/bin/pip install pinecall`")
        self.assertNotIn("\n", message)

    def test_an_old_python_is_named(self):
        old = "import sys; sys.version_info, sys.version = (3, 9, 2), '3.9.2 (main)'\n"
        message = self.own_host(prelude=old).booted["error"]["message"]
        self.assertIn(f"{sys.executable} is Python 3.9.2: install Python 3.11 or later", message)

    def test_an_sdk_that_cannot_be_driven_is_named_with_its_version(self):
        self.write("site/pinecall/__init__.py", '__version__ = "0.1.0"')
        host = self.own_host(environment={"PYTHONPATH": str(self.folder / "site")})
        self.assertIn("cannot use pinecall 0.1.0", host.booted["error"]["message"])

    def test_the_proxy_look_up_of_macos_does_not_run_in_a_forked_process(self):
        self.write("site/_scproxy.py", "import os\ndef _get_proxies(): return {'asked by': os.getppid()}")
        self.own_host(environment={"PYTHONPATH": str(self.folder / "site")})
        self.load_tool("import _scproxy\nreturn _scproxy._get_proxies()")
        self.assertEqual(self.tool()["result"], {"asked by": self.host.pid})

    def test_the_working_folder_shadows_no_import(self):
        for name in ("json", "select", "pinecall", "jinja2", "cutline_host", "difflib"):
            (self.root / f"{name}.py").write_text("raise SystemExit('shadowed')")
        self.assertEqual(self.own_host(environment={"PYTHONPATH": "."}).booted, {})
        self.assertIn("nope", self.try_load("size = nope")["error"]["message"])


class PlayTest(HostTest):
    def start_a_program(self):
        pipe = self.root / "pipe"
        os.mkfifo(pipe)
        held = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, held)
        self.load_tool(START_A_PROGRAM.format(pipe=str(pipe)))
        self.fine(self.tool())
        self.assertRaises(BlockingIOError, os.read, held, 1)
        return held

    def assert_ends(self, pipe):
        while select.select([pipe], [], [], PATIENCE)[0]:
            if not os.read(pipe, 1 << 16):
                return
        self.fail("a process still holds the pipe")

    def test_each_play_starts_fresh_and_leads_its_group(self):
        self.load_tool("import json\njson.plays = getattr(json, 'plays', 0) + 1\nreturn json.plays")
        self.assertEqual([self.tool()["result"], self.tool()["result"]], [1, 2])
        self.reload()
        self.assertEqual(self.tool()["result"], 1)
        self.assertEqual(os.getpgid(self.host.pid), self.host.pid)

    def test_the_parent_says_how_a_child_ended(self):
        for code, ending in [("os._exit(3)", "exit status 3"), ("os.kill(os.getpid(), 9)", "signal 9")]:
            self.load_tool(code, top="import os")
            self.assertEqual(self.tool(), {"exited": ending})

    def test_the_parent_skips_what_a_dead_play_left_unread(self):
        self.own_host().socket.sendall(b'{"op": "render"}\n{"op": "tu')
        self.load(view="Still here.")
        self.assertEqual(self.view(), "Still here.")

    def test_what_a_play_started_ends_with_it(self):
        held = self.start_a_program()
        os.kill(self.host.pid, signal.SIGKILL)
        self.assertEqual(self.host.receive(), {"exited": "signal 9"})
        self.assert_ends(held)

    def test_everything_ends_when_cutline_does(self):
        self.own_host()
        held = self.start_a_program()
        self.host.process.stdin.close()
        self.assert_ends(held)
        self.assert_ends(self.host.output)

    def test_printing_and_reading_never_touch_the_socket(self):
        self.load_tool("print('año', end='')\nos.write(2, b'raw')\nreturn sys.stdin.read()", top="import os, sys")
        self.assertEqual(self.tool()["result"], "")
        self.assertEqual(self.host.printed(), "rawaño")

    def test_programs_that_the_agent_starts_do_not_get_the_socket(self):
        self.load_tool(
            """
            is_open = lambda: os.path.exists("/dev/fd/198")
            if (child := os.fork()) == 0:
                os._exit(is_open())
            return [is_open(), os.waitpid(child, 0)[1], os.system("test ! -e /dev/fd/198")]
            """,
            top="import os",
        )
        self.assertEqual(self.tool()["result"], [True, 0, 0])
