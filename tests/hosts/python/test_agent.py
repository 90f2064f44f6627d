"""What an agent declares, and how its tools, hooks and call behave."""

from support import HostTest


class DescriptionTest(HostTest):
    def test_fields_tools_hooks_and_events(self):
        agent = self.load(
            '''
            accepts = {"paid": ["app"]}
            stage: Literal["ask", "book"] = "ask"
            phone: str | None = state(pii=True)

            @property
            def known(self):
                return self.phone is not None

            def on_end(self, call): ...

            @tool(stage="book", when=lambda desk: desk.known, confirm="Done.", preview=2, pii=("phone",))
            def book(self, phone: str, seats=1):
                """Books it."""
            '''
        )["agent"]
        self.assertEqual(
            [agent[key] for key in ("name", "doc", "hooks", "events")], ["Desk", "A desk.", ["end"], ["paid"]]
        )
        self.assertEqual(
            agent["fields"],
            [{"name": "stage", "pii": False}, {"name": "phone", "pii": True}, {"name": "known", "derived": True}],
        )
        (book,) = agent["tools"]
        self.assertEqual(book.pop("schema")["required"], ["phone"])
        marks = {"stages": ["book"], "when": True, "confirm": True, "preview": 2, "pii": ["phone"]}
        place = {"file": str(self.folder / "agent.py"), "line": self.line_of("@tool")}
        self.assertEqual(book, {"name": "book", "description": "Books it.", **marks, **place})
        for fields, opened in [({"stage": "book"}, []), ({"phone": "1"}, ["book"]), ({"stage": "ask"}, [])]:
            self.host.ask("set", fields=fields)
            self.assertEqual(self.open_tools(agent), opened)

    def test_declared_knowledge(self):
        page = self.write("page.md", "Open late.")
        agent = self.load(top='import pinecall\n@pinecall.knowledge(path="page.md", text="Open late.")')["agent"]
        self.assertEqual(agent["knowledge"], {"path": str(page), "text": "Open late."})


class ToolTest(HostTest):
    def test_arguments_are_cast_and_checked_and_the_result_cut(self):
        self.load(
            '''
            @tool(preview=2)
            def days(self, first: date):
                """Lists days."""
                return [first + timedelta(n) for n in range(5)]
            ''',
            top="from datetime import date, timedelta",
        )
        self.assertEqual(self.tool("days", first="2026-03-03")["result"], ["2026-03-03", "2026-03-04"])
        self.assertIn("days: first", self.fault_at(self.tool("days", first="soon"), "@tool", kind="meant")["message"])

    def test_only_an_assignment_of_a_new_value_is_assigned(self):
        self.load_tool(
            "self.items.append(1)\nself.same = 1\nself.count += 1", "items: list = []\nsame: int = 1\ncount: int = 0"
        )
        answer = self.tool()
        self.assertEqual((answer["assigned"], answer["state"]), (["count"], {"items": [1], "same": 1, "count": 1}))

    def test_a_collapse_is_reported_once(self):
        self.load_tool("self.collapse('So far.')\nself.count = 1", "count: int = 0")
        self.assertEqual(self.tool()["collapse"], "So far.")
        self.assertNotIn("collapse", self.host.ask("set", fields={"count": 2}))

    def test_async_tools_share_a_loop_and_finish_their_quick_tasks(self):
        code = """
            async def count():
                self.count += 1
            asyncio.create_task(count())
            loops.add(asyncio.get_running_loop())
            return len(loops)
        """
        self.load_tool(code, "count: int = 0", kind="async def", top="import asyncio\nloops = set()")
        self.tool()
        answer = self.tool()
        self.assertEqual((answer["result"], answer["state"], answer["assigned"]), (1, {"count": 2}, ["count"]))

    def test_a_plain_tool_may_run_a_loop_of_its_own(self):
        self.load_tool("return asyncio.run(asyncio.sleep(0, 'done'))", top="import asyncio")
        self.assertEqual(self.tool()["result"], "done")


class CallTest(HostTest):
    def test_verbs_are_logged_and_answered_at_once(self):
        code = """
            said = await self.say("One moment.")
            moved = await self.call.transfer("+15550100", mode="warm")
            helped = await self.call.attention("A refund", wait_s=30)
            self.call.hold()
            self.call.claim("1234")
            self.log("seen", {"n": 1})
            return [said, moved.ok, helped.ok, self.call.claimed, self.call.history.last.text]
        """
        self.load_tool(code, kind="async def")
        answer = self.tool()
        self.assertEqual(answer["result"], [True, True, True, "1234", "One moment."])
        asked = ['transfer: +15550100 {"mode":"warm"}', 'attention: A refund {"wait_s":30.0}']
        self.assertEqual(answer["log"], ["say: One moment.", *asked, "hold", "claim: 1234", 'log: seen {"n":1}'])
        self.host.ask("channel", channel="whatsapp", medium="text")
        self.assertFalse(self.tool()["result"][1])

    def test_a_search_finds_the_latest_chunks(self):
        self.load_tool("return [found.text for found in self.knowledge.search('hours', k=1).result()]")
        self.assertEqual(self.tool()["result"], [])
        self.host.ask("search", chunks=[{"path": "a.md", "heading": "", "text": text} for text in ("Nine.", "Ten.")])
        answer = self.tool()
        self.assertEqual((answer["result"], answer["log"]), (["Nine."], ["search: hours"]))

    def test_the_call_file_reaches_the_call(self):
        code = (
            "c = self.call\nreturn [c.from_, c.contact, c.caller.name, c.metadata, c.shared, c.today, len(c.history)]"
        )
        facts = {"from": "+1", "contact": {"id": "c1", "name": "Ana"}, "metadata": {"a": 1}, "shared": {"b": 2}}
        self.load_tool(code, contact_id="c1", **facts)
        self.host.ask("turn", who="user", text="Hello.")
        self.assertEqual(self.tool()["result"], ["+1", "c1", "Ana", {"a": 1}, {"b": 2}, "2026-03-03", 1])

    def test_each_hook_gets_the_sdks_arguments(self):
        loaded = self.load(
            """
            accepts = {"clicked": ["participant"]}
            seen: object = None
            def on_call(self, call): self.seen = [call.channel, self.last(call.contact)]
            async def on_memory(self, ops, call): self.seen = [ops[0].query, ops[0].facts[0].text]
            async def on_event(self, name, data, meta): self.seen = [name, data, meta.source]
            def on_end(self, call): self.seen = "ended"
            """
        )
        self.assertEqual(loaded["state"], {"seen": None})
        for request, seen in [
            ({"name": "call"}, ["phone", None]),
            ({"name": "memory", "facts": ["Likes tea"], "query": "Hi"}, ["Hi", "Likes tea"]),
            ({"name": "event", "event": "clicked", "data": {"x": 1}}, ["clicked", {"x": 1}, "participant"]),
            ({"name": "end"}, "ended"),
        ]:
            answer = self.fine(self.host.ask("hook", **request))
            self.assertEqual((answer["state"], answer["assigned"]), ({"seen": seen}, ["seen"]))
