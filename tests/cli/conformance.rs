//! One call, played on the same small agent in every language, comes to the same.

use serde_json::{Value, json};

use crate::support::{NONE, Project, assert_has, list, text, tsx};

const TSX: &str = r#"stage = "ask"; name: string | null = null; paid = 0; phase = "new";
    onCall() { this.phase = "open"; }
    onEvent(_name: string, data: { sum: number }) { this.paid += data.sum; }
    onEnd() { this.phase = "ended"; }
    /** Notes a name. */ @tool({ stage: "ask" }) note(name: string) { this.name = name; this.stage = "help"; return "Noted."; }
    /** Closes the bill. */ @tool({ stage: "help", when: (state) => state.paid > 0 })
    settle() { this.collapse("Paid in full."); return { paid: this.paid }; }
    render() { return <>
      {this.stage === "ask" ? <p>Ask for a name.</p> : <p>Help {this.name}.</p>}
      {this.remembers("CAFÉ") && <p>Offer coffee.</p>}
      {this.call.channel === "whatsapp" && <p>Write briefly.</p>}
    </>; }"#;

const RUBY: &str = r#"stage :ask, :help
state :name
state :paid, 0
state :phase, "new"
accepts :paid, from: [:app]
def on_call(_call) = self.phase = "open"
def on_event(_name, data, _meta) = self.paid += data[:sum]
def on_end(_call) = self.phase = "ended"

# Notes a name.
tool stage: :ask
def note(name:)
  self.name = name
  self.stage = :help
  "Noted."
end

# Closes the bill.
tool stage: :help, when: -> { paid.positive? }
def settle
  collapse("Paid in full.")
  { paid: }
end"#;

const ERB: &str = r#"<% if stage == :ask %>Ask for a name.<% else %>Help <%= name %>.<% end %>

<% if remembers?("CAFÉ") %>Offer coffee.<% end %>

<% if call[:channel] == "whatsapp" %>Write briefly.<% end %>"#;

const PYTHON: &str = r#"stage: typing.Literal["ask", "help"] = "ask"
name: str | None = None
paid: int = 0
phase: str = "new"
accepts = {"paid": "app"}
def on_call(self, call): self.phase = "open"
def on_event(self, name, data, meta): self.paid += data["sum"]
def on_end(self, call): self.phase = "ended"
@tool(stage="ask")
def note(self, name: str):
    "Notes a name."
    self.name, self.stage = name, "help"
    return "Noted."
@tool(stage="help", when=lambda agent: agent.paid > 0)
def settle(self):
    "Closes the bill."
    self.collapse("Paid in full.")
    return {"paid": self.paid}"#;

const JINJA: &str = r#"{% if stage == "ask" %}Ask for a name.{% else %}Help {{ name }}.{% endif %}


{% if remembers("CAFÉ") %}Offer coffee.{% endif %}


{% if call.channel == "whatsapp" %}Write briefly.{% endif %}"#;

const STOF: &str = r#"Agent: {
    stage: "ask"
    str name: null
    paid: 0
    phase: "new"
    fn on_call() { self.phase = 'open'; }
    fn on_event(name: str, data: unknown) { self.paid += data.sum; }
    fn on_end() { self.phase = 'ended'; }
    /// Notes a name.
    #[tool]
    #[stage('ask')]
    fn note(name: str) -> str { self.name = name; self.stage = 'help'; 'Noted.' }
    /// Closes the bill.
    #[tool]
    #[stage('help')]
    #[when((): bool => self.paid > 0)]
    fn settle() -> obj { Call.collapse('Paid in full.'); const paid = self.paid; new { paid: paid } }
    fn render() -> prompt {
        const tree = prompt(tag = 'context');
        tree.push('You run a desk.', 'role');
        tree.push('note: Notes a name. settle: Closes the bill.', 'tools');
        tree.push(self.stage == 'ask' ? 'Ask for a name.' : `Help ${self.name}.`);
        if (Call.remembers('CAFÉ')) tree.push('Offer coffee.');
        if (Call.channel() == 'whatsapp') tree.push('Write briefly.');
        tree
    }
}"#;

/// `on_a_switch` is what a channel switch resends: Stof's identity has no note on the channel.
fn conforms(project: &Project, on_a_switch: &[&str]) {
    let ran = project.write("desk/knowledge.md", "Open at nine.").play(json!([
        {"caller": "Hello"}, {"recall": ["Likes the café"]}, {"tool": "note", "args": {"name": "Añil"}}, {"agent": "Hi"},
        {"search": [{"text": "Parking"}]}, {"event": "paid", "data": {"sum": 5}}, {"channel": "whatsapp"}, {"claim": "4821"},
        {"tool": "settle"}, {"set": {"stage": "ask"}}, {"collapse": "Again."}, {"wait": 60}, {"hangup": true}
    ]));
    assert_eq!(ran.exits(0).problems(), NONE);
    let steps = ran.steps();
    let outline = steps.iter().map(|step| {
        let view = step["texts"]["view"]
            .as_str()
            .map(|view| view.split_whitespace().collect::<Vec<_>>().join(" "));
        let roles: Vec<_> = list(&step["history"])
            .iter()
            .map(|item| &item["role"])
            .collect();
        json!([step["resent"], step["open_tools"], view, roles])
    });
    let pair = ["tool_call", "tool_result"];
    let expected = json!([
        [
            ["identity", "knowledge", "tools", "view"],
            ["note"],
            "Ask for a name.",
            []
        ],
        [[], ["note"], null, ["caller"]],
        [["view"], ["note"], "Ask for a name. Offer coffee.", pair],
        [["tools", "view"], [], "Help Añil. Offer coffee.", pair],
        [[], [], null, ["agent"]],
        [[], [], null, pair],
        [["tools"], ["settle"], null, []],
        [
            on_a_switch,
            ["settle"],
            "Help Añil. Offer coffee. Write briefly.",
            []
        ],
        [[], ["settle"], null, []],
        [
            [],
            ["settle"],
            null,
            ["summary", "tool_call", "tool_result"]
        ],
        [
            ["tools", "view"],
            ["note"],
            "Ask for a name. Offer coffee. Write briefly.",
            []
        ],
        [[], ["note"], null, ["summary"]],
        [[], ["note"], null, []],
        [[], ["note"], null, []],
    ]);
    assert_eq!(outline.collect::<Value>(), expected);
    assert_eq!(
        steps[0]["state"],
        json!({"stage": "ask", "name": null, "paid": 0, "phase": "open"})
    );
    assert_eq!(
        steps[13]["state"],
        json!({"stage": "ask", "name": "Añil", "paid": 5, "phase": "ended"})
    );
    assert_eq!(
        [&ran.results()[1], &ran.results()[3]],
        ["Noted.", r#"{"paid":5}"#]
    );
    let opening = &steps[0]["texts"];
    assert_has(text(&opening["identity"]), &["You run a desk."]);
    assert_has(
        text(&opening["tools"]),
        &["note: Notes a name.", "settle: Closes the bill."],
    );
    assert_eq!(opening["knowledge"], "Open at nine.");
}

#[test]
fn in_tsx() {
    conforms(
        &Project::with(&[("desk/agent.tsx", &tsx("", TSX))]),
        &["identity", "view"],
    );
}

#[test]
fn in_stof() {
    conforms(&Project::with(&[("desk/agent.stof", STOF)]), &["view"]);
}

#[test]
#[ignore = "needs Ruby"]
fn in_ruby() {
    conforms(&Project::ruby(RUBY, ERB), &["identity", "view"]);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn in_python() {
    conforms(&Project::python(PYTHON, JINJA), &["identity", "view"]);
}
