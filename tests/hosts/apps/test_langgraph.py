import json

from driver import AppTest

HEAD = """
    import asyncio, dataclasses, operator, os
    from typing import Annotated, TypedDict
    from langchain.agents import AgentState, create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware, dynamic_prompt, wrap_model_call
    from langchain.chat_models import init_chat_model
    from langchain.tools import tool
    from langchain_core.messages import ToolMessage
    from langgraph.graph import END, START, MessagesState, StateGraph
    from langgraph.types import interrupt

    MODEL = os.environ.get("MODEL", "openai:gpt-4.1")

    @dataclasses.dataclass
    class Shop:
        name: str = "Corner"

    class Visit(AgentState):
        caller: str
        basket: Annotated[list[str], operator.add]

    @tool
    def divide(by: int) -> int:
        '''Divides.'''
        while by < 0:
            pass
        return 84 // by

    @dynamic_prompt
    def prompt(request):
        visit = request.state
        return f"Serve {visit.get('caller')} at {request.runtime.context.name}, with {visit.get('basket')}."

    def make(*middleware, **options):
        options |= {"state_schema": Visit, "context_schema": Shop, "name": "desk"}
        return create_agent(MODEL, [divide], middleware=[prompt, *middleware], **options)
"""
AGENT = "desk = make()\n"
BY_HAND = """
    def ask(state):
        return {"messages": [init_chat_model(MODEL).bind_tools([divide]).invoke(state["messages"])]}

    def act(state):
        calls = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(divide.invoke(call["args"]), tool_call_id=call["id"]) for call in calls]}

    builder = StateGraph(MessagesState).add_node(ask).add_node(act).add_edge(START, "ask").add_edge("act", "ask")
    builder.add_conditional_edges("ask", lambda state: "act" if state["messages"][-1].tool_calls else END)
"""


def said(body):
    return [message.get("content") for message in body["messages"]]


class LangGraphTest(AppTest):
    framework = "langgraph"

    def test_each_provider_with_state_context_and_scripted_tools(self):
        for model in ("openai:gpt-4.1", "anthropic:claude-haiku-4-5"):
            with self.subTest(model):
                opening = {"caller": "Ana", "basket": ["tea"], "name": "Depot"}
                call = self.open(f"import os; os.environ['MODEL'] = '{model}'\n", HEAD, AGENT, state=opening)
                self.assertEqual((call.answer["state"], call.answer["speaker"]), (opening, "desk"))
                self.assertIn("Serve Ana at Depot, with ['tea'].", call.turn("Hello")["request"]["body"])
                call.ask("set", fields={"caller": "Bo"})
                self.assertIn("Serve Bo", call.tool("divide", {"by": 2})["request"]["body"])
                answer = call.tool("divide", {"by": 0}, {"result": "scripted", "set": {"basket": ["jam"]}})
                self.assertIn("with ['jam'].", answer["request"]["body"])
                self.assert_idle(call.say("Done."))
                call.ask("set", fields={"caller": "Cy", "name": "Yard"})
                answer = call.turn("Again")
                self.assertEqual(answer["state"], {"caller": "Cy", "basket": ["jam"], "name": "Yard"})
                for text in ("Serve Cy at Yard, with ['jam'].", "Hello", "42", "scripted", "Done.", "Again"):
                    self.assertIn(text, answer["request"]["body"])
                self.assertEqual(call.notices, [])
                call.ask("set", fields={"calller": "Di"})
                self.assertEqual(call.notices[0]["hint"], "did you mean `caller`?")

    def test_the_state_follows_an_agent_that_is_a_node(self):
        code = 'graph = StateGraph(Visit, Shop).add_node("till", make()).add_edge(START, "till").compile()'
        call = self.open(HEAD, code, state={"caller": "Ana"})
        call.turn("Hello")
        answer = call.tool("divide", {"by": 0}, {"result": 1, "set": {"caller": "Bo"}})
        self.assertIn("Serve Bo", answer["request"]["body"])
        self.assertEqual((answer["speaker"], answer["state"]["caller"]), ("till", "Bo"))
        self.assertEqual(call.say("Done.")["state"]["caller"], "Bo")

    def test_the_apps_own_checkpointer_and_store_are_never_used(self):
        code = """
            from langgraph.checkpoint.base import BaseCheckpointSaver
            from langgraph.store.base import BaseStore

            def touch(*_, **__):
                open(os.path.join(os.path.dirname(__file__), "touched"), "w")

            class Threads(BaseCheckpointSaver):
                __init__ = setup = get_tuple = put = put_writes = touch
                from_conn_string = classmethod(touch)

            class Facts(BaseStore):
                __init__ = batch = abatch = touch

            facts = Facts("facts.db")
            facts.put(("callers",), "ana", {"likes": "tea"})
            with Threads.from_conn_string("threads.db") as threads:
                threads.setup()
                desk = make(checkpointer=threads, store=facts)
        """
        call = self.open(HEAD, code)
        self.assertIn("Threads is replaced by an empty one in memory", call.answer["log"])
        call.turn("Hello")
        call.say("Hi.")
        call.turn("Again")
        self.assertEqual(said(call.bodies[-1])[1:], ["Hello", "Hi.", "Again"])
        self.assertFalse((self.root / "touched").exists())

    def test_a_node_that_runs_tools_by_itself_is_scripted_too(self):
        call = self.open(HEAD, BY_HAND, name="builder")
        self.assertEqual(call.turn("Hello")["speaker"], "ask")
        call.tool("divide", {"by": 0}, {"result": {"half": 0.5}})
        call.tool("divide", {"by": 2})
        self.assertEqual(said(call.bodies[-1]), ["Hello", None, "{'half': 0.5}", None, "42"])
        self.assert_idle(call.say("Done."))
        self.assertEqual(call.notices, [])

        call = self.open(HEAD, BY_HAND.replace('divide.invoke(call["args"])', "'direct'"), name="builder")
        call.turn("Hello")
        call.tool("divide", {"by": 0}, {"result": "unheard"})
        call.say("Done.")
        self.assertIn("the script was not used", call.notices[0]["message"])

    def test_an_entry_may_be_a_factory_and_langgraph_json_brings_variables(self):
        self.write("langgraph.json", json.dumps({"env": "shop.env"}))
        self.write("shop.env", "MODEL=openai:gpt-5-mini\n")
        code = """
            import contextlib
            async def later(config):
                assert config["configurable"]["shop"] == "Yard"
                return make()
            @contextlib.asynccontextmanager
            async def around():
                yield make()
            def wrong():
                return 7
        """
        for name in ("make", "later", "around"):
            with self.subTest(name):
                call = self.open(HEAD, code, name=name, call={"metadata": {"shop": "Yard"}})
                call.turn("Hello")
                self.assertEqual(call.bodies[0]["model"], "gpt-5-mini")
        self.assert_at(self.try_open(HEAD, code, name="wrong").answer["error"], "def wrong")

    def test_the_apps_own_loop_and_its_first_run_are_kept(self):
        loop = """
            history = []
            while True:
                history = [*history[-1:], ("user", input())]
                for state in desk.stream({"messages": history}, context=Shop("Loop"), stream_mode="values"):
                    history = state["messages"]
        """
        once = """
            async def main():
                given = {"messages": [("user", "Be brief."), ("user", "Demo")], "caller": "Di"}
                async for _ in desk.astream(given, context=Shop("Once"), stream_mode="messages"):
                    pass
            asyncio.run(main())
        """
        sync = "desk.invoke({'messages': 'Demo'}, context=Shop('Sync'))\n"
        for main, expected, streams in (
            (loop, ["Serve None at Loop, with [].", "Hi.", "Again"], False),
            (once, ["Serve Di at Once, with [].", "Be brief.", "Hello", "Hi.", "Again"], True),
            (sync, ["Serve None at Sync, with [].", "Hello", "Hi.", "Again"], False),
        ):
            with self.subTest(expected[0]):
                call = self.open(HEAD, AGENT, main)
                call.turn("Hello")
                self.assert_idle(call.say("Hi."))
                call.turn("Again")
                self.assertEqual((said(call.bodies[-1]), call.bodies[-1]["stream"]), (expected, streams))

    def test_a_middleware_that_is_only_synchronous_runs(self):
        code = "desk = make(wrap_model_call(lambda request, ask: ask(request.override(tools=[]))))"
        self.assertNotIn("tools", json.loads(self.open(HEAD, code).turn("Hello")["request"]["body"]))

    def test_approvals_are_given_and_the_next_turn_answers_another_interrupt(self):
        for mode in ("", ", interrupt_mode='per_call'"):
            call = self.open(HEAD, f"desk = make(HumanInTheLoopMiddleware({{'divide': True}}{mode}))")
            call.turn("Hello")
            answer = call.tool("divide", {"by": 2})
            self.assertEqual((said(call.bodies[-1])[-1], answer["log"]), ("42", ["approved: divide"]))
            call.tool("divide", {"by": 0}, {"result": "scripted"})
            self.assertEqual(said(call.bodies[-1])[-1], "scripted")
            self.assert_idle(call.say("Done."))
            self.assertEqual(call.notices, [])

        code = BY_HAND.replace('divide.invoke(call["args"])', 'interrupt("Sure?")')
        call = self.open(HEAD, code, "graph = builder.compile(interrupt_before=['ask'])")
        call.turn("Hello")
        self.assert_idle(call.tool("divide", {"by": 2}))
        call.turn("Yes")
        self.assertEqual(said(call.bodies[-1]), ["Hello", None, "Yes"])

    def test_a_graph_without_messages_takes_the_turn_in_its_one_text(self):
        code = """
            class Asked(TypedDict):
                question: str
                tries: int
            def ask(state):
                init_chat_model(MODEL).invoke(f"Answer: {state['question']}")
            graph = StateGraph(Asked).add_node(ask).add_edge(START, "ask").compile()
        """
        call = self.open(HEAD, code)
        call.turn("Why?")
        self.assertEqual(said(call.bodies[0]), ["Answer: Why?"])
        error = self.try_open(HEAD, code.replace("tries: int", "topic: str")).answer["error"]
        self.assertIn("question, topic", error["message"])
        self.assert_at(error, "graph = ")

    def test_what_raises_or_hangs_is_found_at_its_line(self):
        error = self.try_open(HEAD, "one = make()\ntwo = make()\n").answer["error"]
        self.assertIn("agent.py:one", error["hint"])
        self.assert_at(error, "one = ")
        call = self.open(HEAD, AGENT, timeout=3)
        call.turn("Hello")
        self.assert_at(call.tool("divide", {"by": 0})["error"], "// by")
        self.assertNotIn("error", call.turn("Again"))
        error = call.tool("divide", {"by": -1})["error"]
        self.assertEqual((error["kind"], error["file"]), ("timeout", str(self.root / "agent.py")))

    def test_tracing_stays_off_whatever_the_app_sets(self):
        code = """
            os.environ.update(LANGSMITH_TRACING="true", LANGCHAIN_TRACING_V2="true")
            from langchain_core.callbacks import CallbackManager
            from langsmith.utils import get_env_var
            get_env_var.cache_clear()
            assert not CallbackManager.configure().handlers
        """
        self.assert_idle(self.open(HEAD, code, AGENT).answer)
