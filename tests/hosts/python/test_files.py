"""Files as people save them, and the lists that cutline watches."""

import os
import py_compile

from support import HostTest

LIMIT = 2 * 1024 * 1024


class FilesTest(HostTest):
    def test_imports_and_data_are_listed_and_leave_no_litter(self):
        used = [
            self.write("../../lib/rates.py", "RATE = 1"),
            self.write("near.py", "NEAR = 2"),
            self.write("data.txt", "4"),
        ]
        top = """
            import pathlib, sqlite3
            from lib.rates import RATE
            from .near import NEAR
            DATA = int(pathlib.Path(__file__).with_name("data.txt").read_text())
        """
        loaded = self.load("sum: int = RATE + NEAR + DATA", top=top)
        self.assertEqual(loaded["state"], {"sum": 7})
        self.assertCountEqual(loaded["files"], [str(file.resolve()) for file in (self.folder / "agent.py", *used)])
        self.assertEqual(loaded["views"], [str(self.folder / "views/desk.jinja")])
        self.assertEqual(list(self.root.rglob("__pycache__")), [])

    def test_a_file_that_the_agent_writes_is_not_one_to_watch(self):
        ledger = self.write("ledger.txt", "")
        self.load_tool(
            f"ledger = Path({str(ledger)!r})\nledger.write_text(ledger.read_text() + 'x')",
            top="from pathlib import Path",
        )
        for _ in range(2):
            self.assertIsNone(self.fine(self.tool()).get("files"))
        self.assertEqual(ledger.read_text(), "xx")

    def test_bytecode_that_another_program_left_is_not_used(self):
        helper = self.write("helper.py", "N = 1")
        py_compile.compile(helper)
        stamp = helper.stat().st_mtime_ns
        os.utime(self.write("helper.py", "N = 2"), ns=(stamp, stamp))
        self.assertEqual(self.load("n: int = N", top="from .helper import N")["state"], {"n": 2})

    def test_an_edit_of_the_same_length_shows_in_the_next_play(self):
        for word in ("one", "one", "two"):
            loaded = self.load(f"word: str = {word!r}", "{{ word }} " + word)
            self.assertEqual((self.view(), len(loaded["agent"]["view_lines"])), (f"{word} {word}", 1))

    def test_crlf_a_bom_accents_and_a_link_change_nothing(self):
        self.folder = self.root / "mis agentes/recepción"
        self.load('name: str = "José"', "{% if name %}\n¡Hola, {{ name }}!\n{% endif %}\n再见\n")
        clean = self.render()
        self.assertEqual(clean["blocks"]["view"]["text"], "¡Hola, José!\n再见")
        for file in (self.folder / "agent.py", self.folder / "views/recepción.jinja"):
            file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
        (self.root / "link").symlink_to(self.folder)
        self.fine(self.host.load(self.root / "link/agent.py"))
        self.assertEqual(self.render(), clean)

    def test_a_view_in_another_encoding_is_named(self):
        for view, line in [(b"Fine.\nCaf\xe9\n", 2), ("Fine.".encode("utf-16-le"), 1)]:
            fault = self.try_load(view=view)["error"]
            self.assertEqual(
                (fault["message"], fault["line"]), ("desk.jinja is not UTF-8 text: save it as UTF-8", line)
            )

    def test_sizes_past_a_limit_are_refused(self):
        refusal = "is over the limit of 2 MB for a source file"
        self.assertEqual(self.try_load(top="#" * LIMIT)["error"]["message"], f"agent.py {refusal}")
        self.assertEqual(self.try_load(view="x" * (LIMIT + 1))["error"]["message"], f"desk.jinja {refusal}")
        self.load(view="{{ 'x' * size }}", body=f"size: int = {3 * LIMIT}")
        self.assertIn("4 MB for a rendered block", self.host.ask("render")["error"]["message"])
