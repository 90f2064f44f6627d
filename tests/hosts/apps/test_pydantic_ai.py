import json

from driver import AppTest

HEAD = """
    import asyncio, dataclasses, os, sqlite3
    from pydantic_ai import Agent, RunContext

    @dataclasses.dataclass
    class Deps:
        name: str
        db: sqlite3.Connection

    desk = Agent(os.environ.get("MODEL", "openai:gpt-5-mini"), deps_type=Deps)

    @desk.instructions
    def prompt(run: RunContext[Deps]) -> str:
        return f"Serve {run.deps.name}."

    @desk.tool
    async def divide(run: RunContext[Deps], by: int) -> int:
        if by < 0:
            await asyncio.Event().wait()
        return run.deps.db.execute("select 84").fetchone()[0] // by
"""
MAIN = """
    if __name__ == "__main__":
        desk.run_sync("Demo", deps=Deps("Di", sqlite3.connect(":memory:")))
"""
STREAMED = """
    async def main():
        deps, history = Deps("Di", sqlite3.connect(":memory:")), []
        while True:
            async with desk.run_stream(input(), deps=deps, message_history=history) as run:
                await run.get_output()
            history = run.all_messages()
    asyncio.run(main())
"""


class PydanticAITest(AppTest):
    framework = "pydantic-ai"

    def test_each_provider_whole_and_streamed(self):
        for model in (
            "openai:gpt-5-mini",
            "openai-chat:gpt-4.1",
            "anthropic:claude-haiku-4-5",
            "google:gemini-2.5-flash",
        ):
            for main in (MAIN, STREAMED):
                with self.subTest(model=model, streamed=main is STREAMED):
                    call = self.open(f"import os; os.environ['MODEL'] = '{model}'\n", HEAD, main, state={"name": "Ana"})
                    call.turn("Hello")
                    call.tool("divide", {"by": 2})
                    call.tool("divide", {"by": 0}, {"result": "scripted", "set": {"name": "Cy"}})
                    self.assert_idle(call.say("Done."))
                    answer = call.turn("Again")
                    self.assertEqual(
                        (answer["state"], answer["speaker"]), ({"name": "Cy", "db": "<Connection>"}, "desk")
                    )
                    self.assertIn("Serve Ana.", json.dumps(call.bodies[0]))
                    for text in ("Serve Cy.", "Hello", "42", "scripted", "Done.", "Again"):
                        self.assertIn(text, answer["request"]["body"])
                    self.assertEqual(call.notices, [])

    def test_deps_that_json_cannot_build_need_main_or_setup(self):
        error = self.try_open(HEAD).answer["error"]
        self.assertIn("[app]", error["hint"])
        self.assert_at(error, "class Deps")
        code = """
            from agent import *
            async def make():
                return desk, Deps("Sam", None)
        """
        self.assertEqual(self.open(setup=f"{self.write('made.py', code)}:make").answer["state"]["name"], "Sam")
        self.assertEqual(self.open(HEAD, MAIN, name="desk").answer["state"]["name"], "Di")

    def test_a_turn_that_raises_or_hangs_is_found_at_its_line(self):
        call = self.open(HEAD, MAIN, timeout=5)
        call.turn("Hello")
        self.assert_at(call.tool("divide", {"by": 0})["error"], "// by")
        self.assertNotIn("error", call.turn("Again"))
        self.assert_at(call.tool("divide", {"by": -1})["error"], "Event().wait()")

    def test_an_output_type_ends_the_turn(self):
        code = """
            from pydantic_ai import Agent, ToolOutput
            desk = Agent("openai:gpt-5-mini", output_type=ToolOutput(int))
            if __name__ == "__main__":
                import http.server
                http.server.HTTPServer(("127.0.0.1", 0), None).serve_forever()
        """
        call = self.open(code)
        call.turn("Count")
        self.assert_idle(call.tool("final_result", {"response": 3}))
        self.assertEqual(call.notices, [])

    def test_a_dotenv_brings_no_real_key(self):
        self.write(".env", "OPENAI_API_KEY=sk-not-made-up\nSHOP=Corner\n")
        code = """
            import os, dotenv, pydantic_ai
            dotenv.load_dotenv(override=True)
            text = os.environ["SHOP"] + os.environ["OPENAI_API_KEY"]
            desk = pydantic_ai.Agent("openai:gpt-5-mini", instructions=text)
        """
        call = self.open(code)
        self.assertIn(str(self.root / ".env"), call.answer["files"])
        self.assertIn("Cornermade-up-by-cutline", call.turn("Hello")["request"]["body"])

    def test_a_missing_package_and_a_realtime_model_are_named(self):
        error = self.try_open("import pydantic_ai\nimport not_installed\n").answer["error"]
        self.assertIn("pip install not-installed", error["hint"])
        self.assert_at(error, "not_installed")
        error = self.try_open("import pydantic_ai.gone\n").answer["error"]
        self.assertIn("`pydantic_ai` has no `gone`", error["hint"])
        error = self.try_open(HEAD, 'desk.realtime("openai:gpt-realtime")').answer["error"]
        self.assertIn("openai:gpt-realtime is a speech-to-speech model", error["message"])
