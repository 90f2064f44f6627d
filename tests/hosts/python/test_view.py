"""The view's text, and the map from it to the template."""

import subprocess
import sys
from pathlib import Path

from support import HostTest

EVERY_CONSTRUCT = """
    {% extends "base.jinja" %}
    {% from "parts.jinja" import item, boxed %}
    {% block body %}
    {{ super() }}
    {# a comment
       on two lines #}
    Tight {{- "ly" }}   set.
    {% for name in names %}
      {{ item(name) | trim }}
    {% endfor %}
    {% call boxed() %}
    Inside.
    {% endcall %}
    {% set kept %}
    Kept.
    {% endset %}
    {{ kept | upper }}
    {% filter replace("a", "o") %}
    Swapped.
    {% endfilter %}
    {% autoescape true %}<b>{{ "<" ~ names[0] }}{{ "<i>" | safe }}{% endautoescape %}

    {% raw %}{{ raw }}{% endraw %}



    {% include "gone.jinja" ignore missing %}
    {% if not names %}
    Never.
    {% endif %}
    {% endblock %}
"""
PARTS = """
    {% macro item(name) %}
    - {{ name }}
    {% endmacro %}
    {% macro boxed() %}
    [{{ caller() }}]
    {% endmacro %}
"""


class ViewTest(HostTest):
    def mapped(self):
        """Each visible piece as (text, file name, line), once it is known that they add up to the text."""
        view = self.render()["blocks"]["view"]
        self.assertEqual(
            "".join("".join(piece["text"] for piece in view["pieces"]).split()), "".join(view["text"].split())
        )
        visible = [piece for piece in view["pieces"] if piece["text"].strip()]
        return [(piece["text"].strip(), Path(piece.get("file", "")).name, piece.get("line")) for piece in visible]

    def load_every_construct(self):
        self.write("views/base.jinja", "Top.\n{% block body %}\nBase.\n{% endblock %}\n")
        self.write("views/parts.jinja", PARTS)
        return self.load('names: list = ["Ana"]', EVERY_CONSTRUCT)

    def test_the_blocks_are_those_that_the_sdk_prints(self):
        self.load_every_construct()
        command = [sys.executable, "-B", "-m", "pinecall.serve", "prompt", "--slug", "desk", "--file", "agent.py"]
        page = subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout.decode()
        blocks = self.render()["blocks"]
        self.assertTrue(page.startswith(f"── identity (static) ──\n{blocks['identity']['text']}\n\n── knowledge"))
        self.assertEqual(page.partition("── view (dynamic) ──\n")[2], blocks["view"]["text"] + "\n")

    def test_pieces_follow_blocks_macros_and_filters(self):
        lines = self.load_every_construct()["agent"]["view_lines"]
        mapped = self.mapped()
        for expected in [
            ("Top.", "base.jinja", 1),
            ("Base.", "base.jinja", 3),
            ("set.", "desk.jinja", 7),
            ("Ana", "parts.jinja", 2),
            ("[", "parts.jinja", 5),
            ("Inside.", "desk.jinja", 12),
            ("KEPT.", "desk.jinja", 15),
            ("{{ raw }}", "desk.jinja", 23),
        ]:
            self.assertIn(expected, mapped)
        unreached = {(Path(line["file"]).name, line["line"]) for line in lines} - {piece[1:] for piece in mapped}
        self.assertEqual(unreached, {("desk.jinja", self.line_of("Never.", "views/desk.jinja"))})

    def test_an_include_that_no_step_reaches_is_still_listed(self):
        late = self.write("views/more/late.jinja", "\n\nLate.\n")
        loaded = self.load(view='{% if false %}{% include "more/late.jinja" %}{% include "new.jinja" %}{% endif %}')
        self.assertEqual(loaded["agent"]["view_lines"], [{"file": str(late), "line": 2}])
        self.assertEqual([Path(file).name for file in loaded["views"]], ["desk.jinja", "late.jinja", "new.jinja"])

    def test_an_inline_view_maps_to_the_python_file(self):
        body = 'name: str = "Ana"\nview_template = """\\\nHello.\n{% if name %}\nHello. {{ name }}\n{% endif %}\n"""'
        agent = self.load(body, view=None)["agent"]
        first = self.line_of("view_template")
        self.assertEqual(
            agent["inline_view"], {"file": str(self.folder / "agent.py"), "first": first, "last": first + 5}
        )
        expected = [("Hello.", first + 1), ("Hello.", first + 3), ("Ana", first + 3)]
        self.assertEqual(self.mapped(), [(text, "agent.py", line) for text, line in expected])

    def test_no_view_is_an_empty_view_and_a_notice(self):
        loaded = self.load(view=None)
        wanted = str(self.folder / "views/desk.jinja")
        self.assertEqual((loaded["views"], self.view()), ([wanted], ""))
        self.assertEqual(
            [(notice["rule"], wanted in notice["message"]) for notice in loaded["notices"]], [("no-view", True)]
        )

    def test_values_that_are_no_text_are_dumps(self):
        top = "import dataclasses, datetime, pydantic\nclass M(pydantic.BaseModel): a: int = 1\n"
        top += "D = dataclasses.make_dataclass('D', [])"
        body = "dumps: list = [None, {}, [1], object(), M(), D(), float('nan')]\n"
        body += "words: list = ['None', 0, 1.5, True, datetime.date.min]"
        self.load(body, "{% for one in dumps + words %}{{ one }}{% endfor %}{{ 'None' }}", top)
        kinds = [piece.get("kind", "literal") for piece in self.render()["blocks"]["view"]["pieces"]]
        self.assertEqual(kinds, ["dump"] * 7 + ["value"] * 5 + ["literal"])

    def test_remembers_knows_only_the_latest_recall(self):
        self.load(view="{{ remembers('TEA') }} {{ resumed }}", resumed=True)
        for facts, text in [(["Likes tea"], "True True"), (["Has a cat"], "False True")]:
            self.host.ask("recall", facts=facts)
            self.assertEqual(self.view(), text)

    def test_a_preview_on_another_channel_leaves_no_trace(self):
        self.load("@property\ndef on(self): return self.call.channel", "{{ on }} {{ call.medium }} {{ call.claimed }}")
        before = self.render()
        preview = self.render(channel="whatsapp", medium="text")["blocks"]
        self.assertEqual(preview["view"]["text"], "whatsapp text None")
        self.assertNotEqual(preview["identity"], before["blocks"]["identity"])
        self.assertEqual(self.render(), before)
        self.host.ask("channel", channel="web", medium="text")
        self.host.ask("claim", code="4821")
        self.assertEqual(self.view(), "web text 4821")

    def test_later_moves_each_way_of_reading_the_clock(self):
        top = "import time, datetime as dt\nfrom datetime import date, datetime\nfrom time import time_ns"
        years = [
            "datetime.now().year",
            "dt.datetime.now(dt.UTC).year",
            "date.today().year",
            "time.strftime('%Y')",
            "time.gmtime().tm_year",
            "date.fromtimestamp(time_ns() / 1e9).year",
        ]
        for year in years:
            with self.subTest(year):
                body = f"@property\ndef year(self):\n    assert isinstance(datetime.min, date)\n    return {year}"
                self.load(body, "{{ year }}", top)
                later = int(self.view(later=10 * 366 * 86400))
                self.assertGreater(later, int(self.view()) + 5)
