"""What only LiveKit has: the entrypoint, the room, the two kinds of turn, and the end of a turn."""

import json
from pathlib import Path

from driver import AppTest, Call

SAMPLE = Path(__file__).parents[3] / "sample-agents/table-booking"

HEAD = """
    import asyncio, json
    from livekit.agents import *

    class Desk(Agent):
        def __init__(self, **options):
            super().__init__(instructions="You are the desk.", **options)
"""


def serving(*lines, session='llm="openai/gpt-5.4-mini"', start="Desk(), room=ctx.room"):
    """The end of an app. `lines` follow the start of its session."""
    body = [f"session = AgentSession({session})", f"await session.start({start})", *lines]
    return "\nserver = AgentServer()\n@server.rtc_session()\nasync def entry(ctx):\n    " + "\n    ".join(body) + "\n"


def texts(body):
    return [message.get("content") for message in body["messages"]]


class LiveKitTest(AppTest):
    framework = "livekit"

    def test_each_reply_of_the_samples_calls_answers_a_request(self):
        files = sorted(SAMPLE.glob("calls/*.json"))
        self.assertEqual(len(files), 2)
        for file in files:
            script = json.loads(file.read_text(encoding="utf-8"))
            call = Call(self.host, SAMPLE / "agent.py", SAMPLE, call={key: script[key] for key in ("from", "today")})
            self.assertEqual(call.answer["speaker"], "host")
            for step in script["steps"]:
                if "caller" in step:
                    self.assert_idle(call.answer)
                    call.turn(step["caller"])
                elif "tool" in step:
                    call.tool(step["tool"], step["args"])
                else:
                    call.say(step["agent"])
            self.assert_idle(call.answer)
            self.assertEqual((call.answer["speaker"], call.answer["state"]["phone"]), ("booking_desk", script["from"]))
            self.assertEqual(call.notices, [])

    def test_only_a_spoken_turn_runs_the_hook(self):
        hook = """
            class Hooked(Desk):
                async def on_user_turn_completed(self, turn_ctx, new_message):
                    new_message.content = ["heard: " + new_message.text_content]
        """
        for medium, said in ("voice", "heard: Hello"), ("text", "Hello"):
            call = self.open(HEAD, hook, serving(start="Hooked(), room=ctx.room"), call={"medium": medium})
            call.turn("Hello")
            self.assertEqual(texts(call.bodies[0]), ["You are the desk.", said])
            self.assert_idle(call.say("Hi"))

    def test_a_typed_turn_goes_through_the_apps_own_callback(self):
        options = """
            shout = lambda session, event: session.generate_reply(user_input=event.text.upper())
            options = room_io.RoomOptions(text_input=room_io.TextInputOptions(text_input_cb=shout))
        """
        app = serving(start="Desk(), room=ctx.room, room_options=options")
        call = self.open(HEAD, options, app, call={"medium": "text"})
        call.turn("Hello")
        self.assertEqual(texts(call.bodies[0])[-1], "HELLO")

    def test_an_older_app_gets_its_prewarm_its_caller_and_its_opening_state(self):
        app = """
            async def entry(ctx):
                await ctx.connect()
                caller = await ctx.wait_for_participant()
                session = AgentSession(llm="openai/gpt-5.4-mini")
                session.userdata = {"tier": "plain"}
                known = [ctx.proc.userdata["warm"], caller.attributes["sip.phoneNumber"], ctx.job.metadata]
                await session.start(Agent(instructions=" ".join([*known, session.userdata["tier"]])), room=ctx.room)
                assert session.room_io.linked_participant is caller and ctx.local_participant_identity

            if __name__ == "__main__":
                cli.run_app(WorkerOptions(entry, prewarm_fnc=lambda proc: proc.userdata.update(warm="warm")))
        """
        call = self.open(HEAD, app, call={"from": "+15550100", "metadata": {"shop": 7}}, state={"tier": "gold"})
        call.turn("Hello")
        self.assertEqual(texts(call.bodies[0])[0], 'warm +15550100 {"shop": 7} gold')

    def test_a_greeting_is_waited_for_and_an_entrypoint_that_stays_is_not(self):
        late = ["await asyncio.sleep(2)", "await asyncio.to_thread(__import__('time').sleep, 0.05)"]
        for stay in "await asyncio.Event().wait()", "while True: await asyncio.sleep(0.01)", "await asyncio.sleep(600)":
            call = self.open(HEAD, serving(*late, "await session.generate_reply(instructions='Greet.')", stay))
            self.assertIn("Greet.", texts(call.bodies[0])[-1])
            self.assert_idle(call.say("Hello"))

    def test_a_task_keeps_its_tool_open_across_turns(self):
        task = """
            class AskName(AgentTask):
                @function_tool
                async def note(self, name: str):
                    self.complete(name)

            @function_tool
            async def sign_up():
                return "Signed up " + await AskName(instructions="Ask the name.")
        """
        call = self.open(HEAD, task, serving(start="Desk(tools=[sign_up])"))
        call.turn("Sign me up")
        self.assert_idle(call.tool("sign_up"))
        self.assertEqual(call.turn("Ana")["speaker"], "ask_name")
        self.assertEqual(call.tool("note", {"name": "Ana"})["speaker"], "desk")
        self.assertIn("Signed up Ana", texts(call.bodies[-1]))
        self.assert_idle(call.say("Done"))

    def test_a_stub_stands_in_for_one_call_and_a_broken_body_is_noted(self):
        tool = """
            @function_tool
            async def count():
                return 1 / 0
        """
        call = self.open(HEAD, tool, serving(session='llm="openai/gpt-4o", userdata={}, tools=[count]'))
        call.turn("Count")
        self.assertEqual(call.tool("count", stub={"result": "two", "set": {"n": 2}})["state"], {"n": 2})
        self.assertEqual((texts(call.bodies[-1])[-1], call.notices), ("two", []))
        self.assertNotIn("error", call.tool("count"))
        self.assertEqual([notice["rule"] for notice in call.notices], ["tool-failed"])
        self.assert_at(call.notices[0], "1 / 0")

    def test_a_hook_that_raises_is_an_error_and_the_next_turn_works(self):
        hook = """
            class Hooked(Desk):
                async def on_user_turn_completed(self, turn_ctx, new_message):
                    int(new_message.text_content)
        """
        call = self.open(HEAD, hook, serving(start="Hooked()"))
        self.assert_at(call.turn("one")["error"], "int(new_message")
        self.assertIn("request", call.turn("1"))

    def test_a_turn_after_the_app_has_hung_up_is_an_error(self):
        call = self.open(
            HEAD, "from livekit.agents.beta import EndCallTool\n", serving(start="Desk(tools=[EndCallTool()])")
        )
        call.turn("Bye")
        call.tool("end_call")
        self.assert_idle(call.say("Goodbye"))
        self.assertIn("ended the call", call.turn("Wait")["error"]["message"])

    def test_each_plugin_reaches_its_own_address_among_speech_services(self):
        plugins = """
            from livekit.plugins import anthropic, cartesia, google, openai, silero
            from livekit.plugins.turn_detector.multilingual import MultilingualModel
        """
        speech = "stt=google.STT(), tts=cartesia.TTS(), vad=silero.VAD.load(), turn_detection=MultilingualModel()"
        music = ["player = BackgroundAudioPlayer()", "await player.start(room=ctx.room)", "await player.play('a.ogg')"]
        for model, url, rules in [
            ("openai.LLM()", "https://api.openai.com/v1/chat/completions", []),
            ("openai.responses.LLM()", "https://api.openai.com/v1/responses", ["unknown-api"]),
            ("anthropic.LLM()", "https://api.anthropic.com/v1/messages", []),
            ("google.LLM()", "https://generativelanguage.googleapis.com/", []),
        ]:
            with self.subTest(model):
                call = self.open(HEAD, plugins, serving(*music, session=f"llm={model}, {speech}"))
                self.assertIn(url, call.turn("Hello")["request"]["url"])
                self.assert_idle(call.say("Good day"))
                self.assertIn("And you?", call.turn("And you?")["request"]["body"])
                self.assertEqual([notice["rule"] for notice in call.notices], rules)

    def test_an_expressive_voice_still_adds_its_guide(self):
        counts = []
        for expressive in False, True:
            call = self.open(HEAD, serving(session=f'llm="openai/gpt-4o", tts="cartesia/sonic-3", {expressive=}'))
            call.turn("Hello")
            counts.append(len(call.bodies[0]["messages"]))
        self.assertEqual(counts, [2, 3])

    def test_a_speech_to_speech_model_is_refused_by_name(self):
        model = """
            from livekit.plugins import openai
            def voice():
                return openai.realtime.RealtimeModel(model="gpt-realtime")
        """
        error = self.try_open(HEAD, model, serving(session="llm=voice()")).answer["error"]
        self.assertIn("gpt-realtime is a speech-to-speech model", error["message"])
        self.assert_at(error, "RealtimeModel")

    def test_an_entrypoint_that_starts_no_session_is_named_at_its_line(self):
        for body, kind, line in [
            ("json.loads(ctx.job.metadata)", "broken", "json.loads"),
            ("await ctx.wait_for_participant(identity='nobody')", "timeout", "nobody"),
            ("pass", "broken", "def entry"),
        ]:
            with self.subTest(body):
                app = f"async def entry(ctx):\n    {body}\noptions = WorkerOptions(entry)"
                error = self.try_open(HEAD, app, timeout=2 if kind == "timeout" else 30).answer["error"]
                self.assertEqual(error["kind"], kind)
                self.assert_at(error, line)

    def test_generators_and_secrets_give_the_same_on_each_play(self):
        draws = """
            import random, secrets
            drawn = [random.Random().random(), random.Random().random(), secrets.token_hex()]
        """
        first, second = (self.open(HEAD, draws, serving(session="userdata=drawn")).answer["state"] for _ in range(2))
        self.assertEqual(first, second)
        self.assertEqual(len(set(first["value"])), 3)

    def test_one_of_several_servers_has_to_be_named(self):
        other = "\nasync def idle(ctx): pass\nother = WorkerOptions(idle)"
        self.assertIn("server, other", self.try_open(HEAD, serving(), other).answer["error"]["message"])
        self.assertEqual(self.open(name="server").answer["speaker"], "desk")
