"""Each fault names the user's own file and line."""

import pinecall

from support import HostTest

VIEW = "views/desk.jinja"
# Loading must fit in it too, on a busy machine.
SHORT = 2


class LoadTest(HostTest):
    def test_a_syntax_error_in_an_imported_module(self):
        helper = self.write("helper.py", "good = 1\nbad = = 2\n")
        answer = self.try_load(top="from . import helper")
        self.assertEqual(self.fault_at(answer, "bad", "helper.py")["message"], "SyntaxError: invalid syntax")
        self.assertIn(str(helper), answer["files"])

    def test_a_missing_module_is_watched_for(self):
        answer = self.try_load(top="from .prices import RATE")
        self.fault_at(answer, "prices")
        self.assertIn(str(self.folder / "prices.py"), answer["files"])

    def test_a_refused_tool_is_pointed_at(self):
        self.assertIn("docstring", self.fault_at(self.try_load("\n@tool\ndef act(self): ..."), "@tool")["message"])

    def test_a_file_without_an_agent(self):
        file = self.write("agent.py", "x = 1")
        self.assertEqual(self.reload()["error"]["file"], str(file))

    def test_a_name_that_the_sdk_lacks_is_inert_with_a_note_at_its_line(self):
        for top in (
            "from pinecall import novel",
            "import pinecall.novel",
            "from pinecall.novel import Task\nclass Mine(Task, strict=True): ...",
            "import pinecall; pinecall.novel(on=[1]).more",
            "from pinecall import novel\n@novel(takes='x')\nclass Kept: size = 1\nassert Kept.size == 1",
        ):
            with self.subTest(top):
                (notice,) = self.load(top=top)["notices"]
                self.assertEqual((notice["rule"], notice["line"]), ("unknown-api", self.line_of("novel")))
                self.assertRegex(notice["message"], f"pinecall {pinecall.__version__}.*novel")

    def test_a_real_submodule_of_the_sdk_is_not_taken_for_a_missing_name(self):
        self.assertNotIn("notices", self.load(top="from pinecall import testing\nassert type(testing.Gateway) is type"))

    def test_a_later_tool_option_is_dropped_with_a_note(self):
        loaded = self.load('@tool(quiet=True)\ndef act(self):\n    """Acts."""')
        self.assertEqual([tool["name"] for tool in loaded["agent"]["tools"]], ["act"])
        self.assertIn("quiet", loaded["notices"][0]["message"])

    def test_an_option_that_the_sdk_lacks_comes_with_its_version(self):
        for top in ("tool(novel=1)", "state(novel=1)"):
            with self.subTest(top):
                message = self.fault_at(self.try_load(top=top), "novel")["message"]
                self.assertRegex(message, f"pinecall {pinecall.__version__}.*novel")
        self.load_tool("self.call.novel()")
        self.assertEqual(self.tool()["error"]["message"], f"pinecall {pinecall.__version__} has no `call.novel`")


class ToolTest(HostTest):
    def test_a_meant_error_is_what_the_model_reads(self):
        for error in ("ToolFailed", "ValueError", "LookupError"):
            self.load_tool(f"self.count = 1\nraise {error}('No room.')", "count: int = 0")
            answer = self.tool()
            self.assertEqual(self.fault_at(answer, "raise", kind="meant")["message"], "No room.")
            self.assertEqual((answer["state"], answer["assigned"]), ({"count": 1}, ["count"]))

    def test_a_mistake_is_broken(self):
        for code, message in [
            ("1 + ''", "TypeError"),
            ("{}['key']", "KeyError: 'key'"),
            ("unknown", "NameError"),
            ("self.stage = 'other'", "'other'"),
            ("self.act()", "RecursionError"),
            ("sys.exit(4)", "sys.exit(4)"),
        ]:
            with self.subTest(code):
                self.load_tool(code, 'stage: Literal["only"]', top="import sys")
                self.assertIn(message, self.fault_at(self.tool(), code)["message"])
                self.assertEqual(self.render()["stage"], "only")

    def test_exiting_from_an_async_tool_leaves_its_loop_usable(self):
        code = "self.count += 1\nif self.count == 1: raise SystemExit\nreturn 'again'"
        self.load_tool(code, "count: int = 0", kind="async def")
        self.fault_at(self.tool(), "SystemExit")
        self.assertEqual(self.fine(self.tool())["result"], "again")

    def test_a_misspelt_field_gets_a_hint(self):
        self.load_tool("return self.gest", "guest: str = ''")
        self.assertEqual(self.fault_at(self.tool(), "gest")["hint"], "did you mean `guest`?")

    def test_any_error_in_a_hook_is_broken(self):
        self.load("def on_call(self, call):\n    raise ValueError('down')")
        self.assertEqual(self.fault_at(self.host.ask("hook", name="call"), "raise")["message"], "ValueError: down")

    def test_endless_work_is_stopped_at_its_line(self):
        for kind, code in [
            ("def", "while True: abs(1)"),
            ("async def", "while True: abs(1)"),
            ("async def", "await asyncio.Event().wait()"),
        ]:
            with self.subTest(kind=kind, code=code):
                self.load_tool(code, kind=kind, top="import asyncio", timeout=SHORT, view="Alive.")
                self.fault_at(self.tool(), code, kind="timeout")
                self.assertEqual(self.view(), "Alive.")

    def test_an_endless_property_still_leaves_the_plain_fields(self):
        self.load("count: int = 0\n@property\ndef slow(self):\n    while self.count: abs(1)", timeout=SHORT)
        answer = self.host.ask("set", fields={"count": 1})
        self.fault_at(answer, "while", kind="timeout")
        self.assertEqual(answer["state"], {"count": 1, "slow": None})


class RenderTest(HostTest):
    def test_a_syntax_error_fails_the_render_and_not_the_load(self):
        self.load_tool("pass", view="Fine.\n{% if %}\n")
        answer = self.host.ask("render")
        self.fault_at(answer, "{% if", VIEW)
        self.assertEqual(answer["stage"], "")

    def test_an_undefined_name_gets_the_nearest_known_one(self):
        for printed, hint in [
            ("gest", "did you mean `guest`?"),
            ("guest.nme", "did you mean `name`?"),
            ("call.chanel", "did you mean `channel`?"),
            ("numbr", "did you mean `number`?"),
            ("nobody.name", "the value before `.name` is None here: test it with {% if %} first"),
            ("zzz", None),
        ]:
            with self.subTest(printed):
                self.write("views/part.jinja", "Fine.\n{% for number in [1] %}\n{{ " + printed + " }}\n{% endfor %}")
                self.load("guest: dict = {'name': 'Ana'}\nnobody: object", '{% include "part.jinja" %}')
                self.assertEqual(self.fault_at(self.host.ask("render"), "{{", "views/part.jinja")["hint"], hint)

    def test_a_fault_in_an_inline_view(self):
        for broken in ("{{ unknown }}", "{% unknown %}"):
            self.load(f'view_template = """\nFine.\n{broken}\n"""', view=None)
            self.fault_at(self.host.ask("render"), "unknown")

    def test_a_missing_include_says_where_it_was_looked_for(self):
        self.load(view='Fine.\n{% include "gone.jinja" %}')
        self.assertIn(
            str(self.folder / "views/gone.jinja"), self.fault_at(self.host.ask("render"), "gone", VIEW)["message"]
        )

    def test_a_view_that_includes_itself(self):
        self.load(view='Fine.\n{% include "desk.jinja" %}')
        fault = self.host.ask("render")["error"]
        self.assertEqual(fault["file"], str(self.folder / VIEW))
        self.assertIn("RecursionError", fault["message"])

    def test_an_endless_view(self):
        self.load(view="Fine.\n{% for n in range(10 ** 12) %}{{ n }}{% endfor %}", timeout=SHORT)
        self.fault_at(self.host.ask("render"), "range", VIEW, kind="timeout")

    def test_a_property_that_raises_fails_the_render_as_in_the_sdk(self):
        self.assertEqual(self.load("@property\ndef ratio(self): return 1 / 0")["state"], {"ratio": None})
        self.fault_at(self.host.ask("render"), "1 / 0")

    def test_a_gate_that_raises_spares_the_others(self):
        self.load_tool("pass", '@tool(when=lambda desk: desk.unknown)\ndef gated(self):\n    """Gated."""')
        verdicts = self.gates("gated", "act")
        self.fault_at({"error": verdicts["gated"]}, "lambda")
        self.assertIs(verdicts["act"], True)
