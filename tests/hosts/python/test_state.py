"""Values on their way to cutline, and back into another process."""

from support import HostTest

TYPES = """
    import dataclasses, datetime, enum, pydantic, threading

    @dataclasses.dataclass
    class Slot:
        day: datetime.date

    class Guest(pydantic.BaseModel):
        name: str

    class Size(enum.Enum):
        BIG = "big"
"""


class StateTest(HostTest):
    def test_a_snapshot_keeps_types_in_another_process(self):
        code = """
            self.slot, self.guest, self.size = Slot(datetime.date(2026, 3, 3)), Guest(name="Ana"), Size.BIG
            self.lock, self._secret = threading.Lock(), "kept"
            self.call.claim("1234")
        """
        fields = "slot: object\nguest: object\nsize: object\nlock: object\n"
        fields += "@property\ndef secret(self): return self._secret"
        view = "{{ slot.day.strftime('%A') }} {{ guest.model_dump().name }} {{ size.name }}"
        view += " {{ secret }} {{ call.claimed }}"
        self.assertIsNone(self.load_tool(code, fields, top=TYPES, view=view)["state"]["secret"])
        outcome = self.tool()
        typed = {"slot": {"day": "2026-03-03"}, "guest": {"name": "Ana"}, "size": "big"}
        self.assertEqual(outcome["state"], typed | {"lock": "<lock>", "secret": "kept"})
        self.reload()
        restored = self.fine(self.host.ask("restore", fields=outcome["state"], snapshot=outcome["snapshot"]))
        self.assertEqual((restored["state"], restored["assigned"]), (outcome["state"], []))
        self.assertEqual(self.view(), "Tuesday Ana BIG kept 1234")

    def test_the_fields_stand_in_for_an_unusable_snapshot(self):
        self.load("count: int = 0")
        for count, snapshot in enumerate([None, "not one"], 1):
            answer = self.host.ask("restore", fields={"count": count}, snapshot=snapshot)
            self.assertEqual(answer["state"], {"count": count})

    def test_an_unknown_stage_is_refused(self):
        self.load('stage: Literal["ask"]')
        answer = self.host.ask("set", fields={"stage": "nope"})
        self.assertIn("'nope'", answer["error"]["message"])
        self.assertEqual(answer["state"], {"stage": "ask"})

    def test_values_that_json_cannot_hold(self):
        for code, expected in [
            ("value = [float('nan'), float('inf')]", [None, None]),
            ("value = []; value.append(value)", ["[circular]"]),
            ("value = {'a\\ud800': 'b\\udfff'}", {"a\ufffd": "b\ufffd"}),
            ("value = 1 << 20000", "[a number of 20001 bits]"),
            ("value = {1: object()}", {"1": "<object>"}),
        ]:
            with self.subTest(code):
                self.load_tool(f"{code}\nself.value = value\nreturn value", "value: object")
                answer = self.fine(self.tool())
                self.assertEqual((answer["state"]["value"], answer["result"]), (expected, expected))

    def test_deep_nesting_is_cut_short_of_the_readers_limit(self):
        self.load_tool(
            "value = []\nfor _ in range(5000): value = [value]\nself.value = value\nreturn value", "value: object"
        )
        answer = self.fine(self.tool())
        for value in (answer["state"]["value"], answer["result"]):
            self.assertEqual(repr(value), f"{'[' * 120}'[nested too deep]'{']' * 120}")
        self.assertIn("a real call could not send this result", answer["log"][0])

    def test_reading_the_state_does_not_use_up_an_iterator(self):
        self.load_tool("self.queue = self.queue or iter('ab')\nreturn next(self.queue)", "queue: object")
        self.assertEqual([self.tool()["result"], self.tool()["result"]], ["a", "b"])
