import json

from driver import AppTest

HEAD = """
    import asyncio, os
    from loguru import logger
    from pipecat.flows import FlowManager
    from pipecat.frames.frames import LLMRunFrame, TranscriptionFrame, TTSSpeakFrame
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.pipeline.worker import PipelineParams, PipelineWorker
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
    from pipecat.processors.frame_processor import FrameProcessor
    from pipecat.runner.utils import create_transport
    from pipecat.services.cartesia.tts import CartesiaTTSService
    from pipecat.services.deepgram.stt import DeepgramSTTService
    from pipecat.services.openai.llm import OpenAILLMService
    from pipecat.workers.runner import WorkerRunner

    logger.remove(0)

    async def divide(params, by: int):
        '''Divides.'''
        if by < 0:
            await asyncio.Event().wait()
        await asyncio.sleep(2)
        await params.result_callback(84 // by)

    class Capitals(FrameProcessor):
        async def process_frame(self, frame, direction):
            await super().process_frame(frame, direction)
            if isinstance(frame, TranscriptionFrame):
                frame.text = frame.text.upper()
            await self.push_frame(frame, direction)

    def model():
        return OpenAILLMService()

    USER, WORKER = {}, {}

    async def greet(worker, pair, llm, transport):
        await worker.queue_frame(LLMRunFrame())

    async def run(transport):
        llm, context = model(), LLMContext([{"role": "user", "content": "Greet."}], [divide])
        pair = LLMContextAggregatorPair(context, user_params=LLMUserAggregatorParams(**USER))
        ears, voice = DeepgramSTTService(api_key=""), CartesiaTTSService(api_key="")
        parts = [transport.input(), ears, Capitals(), pair.user(), llm, voice, transport.output(), pair.assistant()]
        worker = PipelineWorker(Pipeline(parts), **WORKER)

        @transport.event_handler("on_client_connected")
        async def connected(transport, client):
            await greet(worker, pair, llm, transport)

        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        await runner.run()
"""
BOT = """
    async def bot(arguments):
        await run(await create_transport(arguments, {}))
"""
FLOW = """
    async def pay(flow_manager, amount: int):
        '''Pays.'''
        flow_manager.state["each"] = 10 // amount
        task = [{"role": "developer", "content": "Thank {{ name }}."}]
        return "paid", {"name": "thanks", "task_messages": task, "post_actions": [{"type": "end_conversation"}]}

    async def greet(worker, pair, llm, transport):
        flow = FlowManager(worker=worker, llm=llm, context_aggregator=pair)
        task = [{"role": "developer", "content": "Ask {{ name }} to pay."}]
        said = [{"type": "tts_say", "text": "One moment."}]
        await flow.initialize({"name": "till", "task_messages": task, "functions": [pay], "pre_actions": said})
"""


def said(body):
    return [message.get("content") for message in body["messages"]]


class PipecatTest(AppTest):
    framework = "pipecat"

    def test_a_slow_greeting_is_waited_for_and_a_spoken_turn_is_a_transcript(self):
        slow = """
            import time
            async def greet(worker, *_):
                await asyncio.to_thread(time.sleep, 0.3)
                await asyncio.sleep(2)
                await worker.queue_frames([TTSSpeakFrame("Welcome.", append_to_context=True), LLMRunFrame()])
        """
        for medium, heard in (("voice", "HELLO"), ("text", "Hello")):
            with self.subTest(medium):
                call = self.open(HEAD, BOT, slow, call={"medium": medium})
                self.assert_idle(call.say("How can I help?"))
                call.turn("Hello")
                self.assertEqual(said(call.bodies[-1]), ["Greet.", "Welcome.", "How can I help?", heard])
                self.assertEqual(call.notices, [])

    def test_each_provider_runs_and_scripts_tools(self):
        for module, service in (
            ("openai.llm", "OpenAILLMService"),
            ("openai.responses.llm", "OpenAIResponsesLLMService"),
            ("anthropic.llm", "AnthropicLLMService"),
            ("google.llm", "GoogleLLMService"),
        ):
            with self.subTest(service):
                code = f"""
                    from pipecat.services.{module} import {service}
                    model = lambda: {service}(api_key="none")
                    WORKER = {{"app_resources": {{"name": "nobody"}}}}
                """
                call = self.open(HEAD, BOT, code, state={"name": "Ana"})
                self.assertEqual(call.tool("divide", {"by": 2})["state"], {"name": "Ana"})
                call.tool("divide", {"by": 0}, {"result": "scripted", "set": {"name": "Cy"}})
                self.assert_idle(call.say("Done."))
                answer = call.turn("Again")
                self.assertEqual(answer["state"], {"name": "Cy"})
                for text in ("42", "scripted", "Done.", "AGAIN"):
                    self.assertIn(text, answer["request"]["body"])
                if "Responses" in service:
                    self.assertIn("WebSocket", call.notices[0]["message"])
                    self.assert_at(call.notices.pop(), "model = lambda")
                self.assertEqual(call.notices, [])

    def test_a_flow_changes_its_node_and_ends_the_call(self):
        call = self.open(HEAD, BOT, FLOW, state={"name": "Ana"})
        self.assertEqual(said(call.bodies[0])[-3:], ["Greet.", "One moment.", "Ask Ana to pay."])
        self.assertEqual(call.tool("pay", {"amount": 0}, {"set": {"name": "Bo"}})["speaker"], "till")
        self.assertEqual(call.notices, [])
        call.tool("pay", {"amount": 0})
        self.assert_at(call.notices[0], "10 // amount")
        answer = call.tool("pay", {"amount": 2})
        self.assertEqual((answer["speaker"], answer["state"]), ("thanks", {"name": "Bo", "each": 5}))
        self.assertEqual(said(call.bodies[-1])[-1], "Thank Bo.")
        self.assert_idle(call.say("Goodbye."))
        self.assertIn("has ended the call", call.turn("Wait")["error"]["message"])

    def test_what_pipecat_adds_to_the_prompt_for_speech_stays(self):
        plain = len(json.dumps(self.open(HEAD, BOT).bodies))
        expressive = 'WORKER = {"params": PipelineParams(enable_expressive_conversation=True)}'
        self.assertGreater(len(json.dumps(self.open(HEAD, BOT, expressive).bodies)), plain + 500)

        call = self.open(HEAD, BOT, 'USER = {"filter_incomplete_user_turns": True}')
        self.assertIn("●", said(call.bodies[0])[0])
        for reply in ("● Marked.", "Unmarked.", "○"):
            self.assert_idle(call.say(reply))
            call.turn("Go on")
        self.assertIn("42", call.tool("divide", {"by": 2})["request"]["body"])

    def test_a_bot_that_builds_its_own_transport_gets_the_caller(self):
        code = """
            from pipecat.audio.filters.krisp_viva_filter import KrispVivaFilter
            from pipecat.runner.types import WebSocketRunnerArguments
            from pipecat.runner.utils import parse_telephony_websocket
            from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport

            async def bot(arguments):
                assert isinstance(arguments, WebSocketRunnerArguments)
                _, data = await parse_telephony_websocket(arguments.websocket)
                WORKER["app_resources"] = {"from": data["from"], **arguments.body}
                params = FastAPIWebsocketParams(audio_in_filter=KrispVivaFilter())
                await run(FastAPIWebsocketTransport(arguments.websocket, params))
        """
        call = self.open(HEAD, code, call={"channel": "phone", "from": "+15550100", "metadata": {"shop": "Corner"}})
        self.assertEqual(call.answer["state"], {"from": "+15550100", "shop": "Corner"})
        self.assertIn("request", call.answer)

    def test_a_script_with_no_bot_runs_its_main(self):
        code = """
            from pipecat.transports.websocket.server import SingleClientWebsocketServerTransport as Server
            async def main():
                await run(Server(params=None))
            if __name__ == "__main__":
                asyncio.run(main())
        """
        self.assertEqual(said(self.open(HEAD, code).bodies[0]), ["Greet."])
        self.assertIn("async def bot(runner_args)", self.try_open(HEAD).answer["error"]["hint"])
        serves = code.replace("await run(Server(params=None))", "__import__('socket').socket(1).listen()")
        error = self.try_open(HEAD, serves).answer["error"]
        self.assertIn("setup = ", error["hint"])
        self.assert_at(error, "listen()")

    def test_what_raises_or_hangs_is_found_at_its_line(self):
        for body, words in (("1 / 0", "ZeroDivisionError"), ("await asyncio.Event().wait()  # here", "limit")):
            error = self.try_open(HEAD, f"async def bot(arguments):\n    {body}\n", timeout=1).answer["error"]
            self.assertIn(words, error["message"])
            self.assert_at(error, body)
        error = self.try_open(HEAD, "async def bot(arguments):\n    pass\n").answer["error"]
        self.assertIn("without starting a pipeline", error["message"])
        self.assert_at(error, "def bot")
        self.assert_at(self.try_open(HEAD, BOT, "async def greet(*_):\n    1 / 0\n").answer["error"], "1 / 0")

        call = self.open(HEAD, BOT, timeout=3)
        self.assertIn("request", call.tool("divide", {"by": 0}))
        self.assert_at(call.notices[0], "// by")
        self.assert_at(call.tool("divide", {"by": -1})["error"], "Event().wait()")

    def test_a_missing_extra_and_a_speech_to_speech_model_are_named(self):
        error = self.try_open("import os\nimport pipecat.transports.local.audio\n").answer["error"]
        self.assertIn("pip install 'pipecat-ai[local]'", error["hint"])
        self.assert_at(error, "local.audio")
        code = """
            from pipecat.services.openai.realtime.llm import OpenAIRealtimeLLMService as Realtime
            model = lambda: Realtime(api_key="", settings=Realtime.Settings(model="gpt-realtime"))
        """
        error = self.try_open(HEAD, BOT, code).answer["error"]
        self.assertIn("gpt-realtime is a speech-to-speech model", error["message"])
        self.assert_at(error, "model = lambda")
