import os
import select

from driver import PATIENCE, AppTest, Call

HEAD = """
    import asyncio, dataclasses, datetime, random, time, uuid
    from agents import *

    @dataclasses.dataclass
    class Desk:
        name: str = "nobody"
        day: datetime.date | None = None

    @function_tool
    def note(run: RunContextWrapper[Desk], name: str) -> str:
        run.context.name = name.upper()
        return "noted"

    def prompt(run, agent):
        return f"Serve {run.context.name}."
"""
DESK = 'desk = Agent[Desk](name="Desk", instructions=prompt, tools=[note])\n'


class OpenAIAgentsTest(AppTest):
    framework = "openai-agents"

    def test_tools_run_or_are_stubbed(self):
        call = self.open(HEAD, DESK, state={"name": "Ana", "day": "2026-01-02", "nmae": 1})
        self.assertEqual((call.answer["state"], call.answer["speaker"]), ({"name": "Ana", "day": "2026-01-02"}, "Desk"))
        self.assertEqual([notice["hint"] for notice in call.notices], ["did you mean `name`?"])
        self.assertEqual(call.turn("Hello")["request"]["url"], "https://api.openai.com/v1/responses")
        call.tool("note", {"name": "bo"})
        call.tool("note", {"name": "bo"}, {"result": "scripted", "set": {"name": "Cy"}})
        self.assert_idle(call.say("Done."))
        call.turn("Again")
        self.assertEqual([body["instructions"][6:-1] for body in call.bodies], ["Ana", "BO", "Cy", "Cy"])
        self.assertEqual(
            [item["output"] for item in call.bodies[-1]["input"] if "output" in item], ["noted", "scripted"]
        )
        self.assertEqual(len({body["prompt_cache_key"] for body in call.bodies}), 1)

    def test_a_handoff_moves_the_call_and_an_agent_as_a_tool_does_not(self):
        front = """
            helper = Agent(name="Helper", instructions="Help.")
            front = Agent(name="Front", handoffs=[desk], tools=[helper.as_tool("ask", "Asks.")])
        """
        several = self.try_open(HEAD, DESK, front).answer["error"]
        self.assertIn("`desk`, `helper`, `front`", several["message"])
        call = self.open(name="front")
        call.turn("Hello")
        self.assertEqual(call.tool("ask", {"input": "?"})["speaker"], "Front")
        self.assertEqual(call.bodies[-1]["instructions"], "Help.")
        call.say("Helped.")
        self.assertEqual(call.tool("transfer_to_desk")["speaker"], "Desk")
        call.say("Desk here.")
        self.assertEqual(call.turn("Good")["speaker"], "Desk")
        self.assertEqual(call.bodies[-1]["instructions"], "Serve nobody.")

    def test_the_first_run_of_main_is_borrowed(self):
        main = """
            other = Agent(name="Other")
            async def main():
                session, config = SQLiteSession("one", "turns.db"), RunConfig(model="gpt-4.1")
                run = Runner.run_streamed(desk, "Demo", context=Desk("Di"), session=session, run_config=config)
                async for _ in run.stream_events(): pass
            if __name__ == "__main__":
                asyncio.run(main())
        """
        call = self.open(HEAD, DESK, main)
        call.turn("Hello")
        call.say("Hi.")
        call.turn("More")
        body = call.bodies[-1]
        self.assertEqual((body["model"], body["stream"], body["instructions"]), ("gpt-4.1", True, "Serve Di."))
        self.assertEqual([item["role"] for item in body["input"]], ["user", "assistant", "user"])

    def test_an_app_in_a_larger_project_imports_what_is_shared(self):
        for top, marker in (("built", "pyproject.toml"), ("plain", "apps/__init__.py")):
            with self.subTest(marker):
                self.write(f"{top}/{marker}")
                words = self.write(f"{top}/words.md", f"Serve the {top} shop.")
                self.write(f"{top}/apps/shared.py", f"WORDS = open({str(words)!r}).read()")
                source = """
                    from agents import Agent
                    from apps.shared import WORDS
                    desk = Agent(name="Desk", instructions=WORDS)
                """
                file = self.write(f"{top}/apps/desk/main.py", source)
                call = Call(self.host, file, file.parent)
                self.assertIn(str(words), call.answer["files"])
                call.turn("Hello")
                self.assertEqual(call.bodies[0]["instructions"], f"Serve the {top} shop.")

    def test_an_app_keeps_its_own_loop(self):
        main = """
            while True:
                Runner.run_sync(desk, "Said: " + input("> "), context=Desk())
        """
        call = self.open(HEAD, DESK, main, state={"name": "Ana"})
        for text in ("One", "Two"):
            call.turn(text)
            self.assert_idle(call.say("Yes."))
        self.assertEqual(call.bodies[-1]["input"], [{"content": "Said: Two", "role": "user"}])
        self.assertEqual(call.bodies[-1]["instructions"], "Serve Ana.")

    def test_clock_and_chance_are_fixed(self):
        code = """
            def now(run, agent):
                return f"{datetime.datetime.now()} {time.strftime('%H:%M')} {random.random()} {uuid.uuid4()}"
            desk = Agent(name="Desk", instructions=now)
        """
        bodies = []
        for _ in range(2):
            call = self.open(HEAD, code)
            call.ask("wait", seconds=90)
            bodies.append(call.turn("Hello")["request"]["body"])
        self.assertEqual(bodies[0], bodies[1])
        self.assertTrue(call.bodies[0]["instructions"].startswith("2026-03-03 12:01:30 12:01 "))

    def test_a_tool_that_breaks_or_hangs_is_found_at_its_line(self):
        code = """
            @function_tool
            def act(how: str) -> str:
                if how == "break":
                    return {}["missing"]
                while True: pass
            desk = Agent(name="Desk", tools=[act])
        """
        call = self.open(HEAD, code, timeout=5)
        call.turn("Hello")
        (notice,) = call.tool("act", {"how": "break"})["notices"]
        self.assertEqual(notice["rule"], "tool-failed")
        self.assert_at(notice, "missing")
        error = call.tool("act", {"how": "hang"})["error"]
        self.assertEqual(error["kind"], "timeout")
        self.assert_at(error, "while True")

    def test_a_tool_that_needs_approval_gets_it(self):
        code = """
            @function_tool(needs_approval=True)
            def pay() -> str:
                return "paid"
            desk = Agent(name="Desk", tools=[pay])
        """
        call = self.open(HEAD, code)
        call.turn("Pay")
        self.assertEqual(call.tool("pay")["log"], ["approved: pay"])
        self.assertEqual(call.bodies[-1]["input"][-1]["output"], "paid")

    def test_websockets_move_to_http_and_realtime_is_refused(self):
        call = self.open(HEAD, 'set_default_openai_responses_transport("websocket")\n', DESK)
        self.assertIn("request", call.turn("Hello"))
        self.assertEqual([notice["rule"] for notice in call.notices], ["unknown-api"])
        code = """
            from agents.realtime import RealtimeAgent, RealtimeRunner
            RealtimeRunner(RealtimeAgent("Voice"), config={"model_settings": {"model_name": "gpt-realtime"}})
        """
        error = self.try_open(code).answer["error"]
        self.assertIn("gpt-realtime is a speech-to-speech model", error["message"])
        self.assert_at(error, "config=")
        self.assert_at(self.try_open("import agents.realtime as r\nv = r.RealtimeAgent('V')").answer["error"], "v =")

    def test_a_mistake_in_main_is_an_error_and_missing_arguments_are_not(self):
        main = 'if __name__ == "__main__":\n    import sys\n    Runner.run_sync(desk, {})\n'
        self.assert_at(self.try_open(HEAD, DESK, main.format("1 / 0")).answer["error"], "1 / 0")
        self.assertIn("request", self.open(HEAD, DESK, main.format("sys.argv[1]")).turn("Hello"))

    def test_the_shortcuts_change_no_request(self):
        without = """
            from openai._utils import _transform
            _transform._async_transform_recursive = _transform._async_transform_recursive.__wrapped__
        """
        plays = []
        for parts in ((HEAD, DESK), (HEAD, without, DESK)):
            call = self.open(*parts)
            for name in ("Ana", "Bo", "Ana"):
                call.turn(name)
                call.tool("note", {"name": name})
                call.say("Yes.")
            plays.append(call.bodies)
        self.assertEqual(plays[0], plays[1])

    def test_a_program_in_a_session_of_its_own_ends_with_the_play(self):
        os.mkfifo(self.root / "held")
        held = os.open(self.root / "held", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, held)
        code = f"""
            import subprocess
            subprocess.Popen(["sleep", "600"], stdout=open("{self.root}/held", "w"), start_new_session=True)
        """
        self.open(HEAD, code, DESK)
        self.assertRaises(BlockingIOError, os.read, held, 1)
        self.host.fork()
        self.assertEqual(select.select([held], [], [], PATIENCE)[0], [held])

    def test_literals_have_their_lines(self):
        code = """
            from agents import Agent
            name = 1
            desk = Agent("D", instructions="One\\ntwo "
                f'''three {name} {{four}}
            five''')
        """
        found = [(literal["line"], literal["text"]) for literal in self.open(code).answer["literals"]]
        self.assertEqual(found[:4], [(3, "D"), (3, "One"), (3, "two "), (4, "three ")])
        self.assertEqual(("".join(text for _, text in found[4:-1]), found[-1]), (" {four}", (5, "five")))
