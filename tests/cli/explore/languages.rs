//! The same view in each language: every line is found, every problem once, and no hook or tool runs.

use serde_json::{Value, json};

use super::{call_for, problems};
use crate::support::{Project, list, text};

const TSX: &str = r#"stage: "ask" | "book" | "spin" = "ask";
    pet: { name: string; age: number } | null = null; slots: { time: string }[] = []; note: string | null = null;
    onCall() { console.log("HOOK RAN"); }
    onMemory() { console.log("HOOK RAN"); }
    /** Acts. */ @tool({}) act() { console.log("TOOL RAN"); }
    render() { while (this.stage === "spin" && !this.note) {} return <>
      {this.stage === "book" && <p>Book {this.pet!.name} in.</p>}
      {this.pet && this.pet.age >= 12 && <p>Allow more time.</p>}
      {this.slots.length > 2 && this.call.channel === "whatsapp" && <p>List from {this.slots[0].time}.</p>}
      {this.remembers("night shift") && <p>Offer evenings.</p>}
      {this.call.claimed && <p>{`They wrote ${this.note}.`}</p>}
      {this.stage === "spin" && <p>Past the loop.</p>}
    </>; }"#;

const RUBY: &str = r#"stage :ask, :book, :spin
state :pet
state :slots, []
state :note
def on_call = File.write(File.join(__dir__, "ran"), "")
def on_memory = on_call
tool doc: "Acts."
def act = on_call"#;

const ERB: &str = r#"<% nil while stage == :spin && !note -%>
<% if stage == :book %>Book <%= pet[:name] %> in.<% end %>
<% if pet && pet[:age] >= 12 %>Allow more time.<% end %>
<% if slots.size > 2 && call[:channel] == "whatsapp" %>List from <%= slots.first[:time] %>.<% end %>
<% if remembers?("night shift") %>Offer evenings.<% end %>
<% if call[:claimed] %>They wrote <%= state.note %>.<% end %>
<% if stage == :spin %>Past the loop.<% end %>"#;

const PYTHON: &str = r#"stage: typing.Literal["ask", "book", "spin"] = "ask"
pet: dict | None = None
slots: list[dict] = []
note: str | None = None
def on_call(self, call): open(os.path.join(os.path.dirname(__file__), "ran"), "w")
def on_memory(self, ops, call): self.on_call(call)
@tool
def act(self):
    "Acts."
    self.on_call(None)
@property
def spun(self):
    while self.stage == "spin" and not self.note: pass"#;

const JINJA: &str = r#"{% if stage == "book" %}Book {{ pet.name }} in.{% endif %}
{% if pet and pet.age >= 12 %}Allow more time.{% endif %}
{% if slots | length > 2 and call.channel == "whatsapp" %}List from {{ slots[0].time }}.{% endif %}
{% if remembers("night shift") %}Offer evenings.{% endif %}
{% if call.claimed %}They wrote {{ note }}.{% endif %}
{% if stage == "spin" %}Past the loop.{% endif %}"#;

const STOF: &str = r#"Agent: {
    stage: "ask"
    obj pet: null
    list slots: []
    str note: null
    fn on_call() { pln('HOOK RAN'); }
    fn on_memory() { pln('HOOK RAN'); }
    #[tool] fn act() { pln('TOOL RAN'); }
    fn render() -> prompt {
        const tree = prompt(tag = 'context');
        while (self.stage == 'spin' && self.note == null) {}
        if (self.stage == 'book') tree.push(`Book ${self.pet.name.trim()} in.`);
        if (self.pet != null && self.pet.age >= 12) tree.push('Allow more time.');
        if (self.slots.len() > 2 && Call.channel() == 'whatsapp') tree.push(`List from ${self.slots[0].time}.`);
        if (Call.remembers('night shift')) tree.push('Offer evenings.');
        if (Call.claimed() != null) tree.push(`They wrote ${self.note}.`);
        if (self.stage == 'spin') tree.push('Past the loop.');
        tree
    }
}"#;

const WORDS: [&str; 6] = [
    "Book ",
    "Allow more time.",
    "List from ",
    "Offer evenings.",
    "They wrote ",
    "Past the loop.",
];

fn finds_every_line_and_problem(project: &Project, host: &[&str]) {
    let flags = [&["--timeout", "2"], host].concat();
    project.write(
        "desk/calls/own.json",
        r#"{"steps": [{"recall": ["A fact"]}, {"tool": "act"}]}"#,
    );
    let ran = project.run(&[&["explore", ".", "--json"], &flags[..]].concat());
    let explored = ran.exits(0).json();
    assert!(
        !ran.stderr.contains("RAN") && project.read("desk/ran").is_none(),
        "{}",
        ran.stderr
    );

    assert_eq!(explored["unreached"], json!([]));
    assert_eq!(list(&explored["found"]).len(), WORDS.len());
    for (found, words) in list(&explored["found"]).iter().zip(WORDS) {
        let played = project.play_with(found["call"].clone(), &flags);
        let views = played.exits(0).each("/texts/view");
        let last = list(&views).iter().rev().find_map(Value::as_str).unwrap();
        assert!(
            last.contains(words),
            "{words:?} is not in {last:?}, after {}",
            found["call"]
        );
        assert_eq!(played.problems(), Vec::<String>::new());
    }

    // The loop, the missing pet and the missing note, each with no more in its call than it needs.
    let mut calls: Vec<String> = list(&explored["problems"])
        .iter()
        .map(|found| format!("{} {}", text(&found["rule"]), found["call"]["steps"]))
        .collect();
    calls.sort();
    let expected = [
        r#"bad-text [{"claim":"4821"}]"#,
        r#"render-failed [{"set":{"stage":"book"}}]"#,
        r#"render-failed [{"set":{"stage":"spin"}}]"#,
    ];
    assert_eq!(calls, expected);
    assert!(
        problems(&explored)
            .iter()
            .all(|found| found.starts_with("warning"))
    );
    assert!(
        text(&explored["problems"][0]["hint"])
            .contains("does not prove that a caller can reach it")
    );
}

fn tsx_desk() -> Project {
    Project::with(&[("desk/agent.tsx", &crate::support::tsx("", TSX))])
}

#[test]
fn in_tsx() {
    finds_every_line_and_problem(&tsx_desk(), &[]);
}

#[test]
#[ignore = "needs Node"]
fn in_tsx_on_node() {
    finds_every_line_and_problem(&tsx_desk(), &["--node"]);
}

#[test]
fn in_stof() {
    finds_every_line_and_problem(&Project::with(&[("desk/agent.stof", STOF)]), &[]);
}

#[test]
#[ignore = "needs Ruby"]
fn in_ruby() {
    finds_every_line_and_problem(&Project::ruby(RUBY, ERB), &[]);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn in_python() {
    finds_every_line_and_problem(&Project::python(PYTHON, JINJA), &[]);
}

#[test]
#[ignore = "needs Ruby"]
fn a_view_that_ends_its_process_costs_that_state_alone() {
    let view = "<% exit!(3) if tries == 7 %>\n<% if tries > 7 %>Give up.<% end %>";
    let explored = Project::ruby("state :tries, 0", view).explore(&[]);
    assert_eq!(
        explored["found"][0]["call"]["steps"],
        json!([{"set": {"tries": 8}}])
    );
    assert_eq!(
        explored["problems"][0]["call"]["steps"],
        json!([{"set": {"tries": 7}}])
    );
    assert_eq!(list(&explored["problems"]).len(), 1);
}

#[test]
#[ignore = "needs Ruby"]
fn a_render_that_is_late_only_once_is_not_taken_for_a_loop() {
    let view = "<% if gold && !File.exist?('late') then File.write('late', ''); loop {} end %>\n\
                <% if gold && !call[:claimed] && !resumed %>Gold.<% end %>";
    let explored = Project::ruby("state :gold, false", view).explore(&["--timeout", "60"]);
    assert_eq!(
        explored["found"][0]["call"]["steps"],
        json!([{"set": {"gold": true}}])
    );
    assert_eq!(explored["problems"], json!([]));
}

#[test]
fn the_facts_that_stof_reads_through_functions_are_varied() {
    let agent = "Agent: { fn render() -> prompt {
        const tree = prompt(tag = 'context');
        if (Call.today() == '2026-12-25') tree.push('Closed.');
        if (Call.metadata().plan == 'gold') tree.push('Gold.');
        tree
    } }";
    let explored = Project::with(&[("agent.stof", agent)]).explore(&[]);
    assert_eq!(
        call_for(&explored, 3),
        json!({"today": "2026-12-25", "steps": []})
    );
    assert_eq!(
        call_for(&explored, 4),
        json!({"metadata": {"plan": "gold"}, "steps": []})
    );
}

fn finds_the_lines_with_dates(project: &Project, lines: usize) {
    let explored = project.explore(&[]);
    assert_eq!(explored["unreached"], json!([]));
    assert_eq!(explored["problems"], json!([]));
    assert_eq!(list(&explored["found"]).len(), lines);
    let played = project.play(explored["found"][0]["call"].clone());
    let view = &played.exits(0).each("/texts/view")[1];
    assert_eq!(view, "Leaves on Tuesday at 10:30.");
}

#[test]
#[ignore = "needs Ruby"]
fn ruby_gets_the_dates_and_times_that_its_view_formats() {
    let view = r#"<% if trip %>Leaves on <%= trip.date.strftime("%A") %> at <%= trip[:at].strftime("%H:%M") %>.<% end %>
<% stops.each do |stop| %>Stops at <%= stop.strftime("%H") %>.<% end %>
<% if due.sunday? %>Closed.<% end %>
<% legs.each do |stop_over| %>Via <%= stop_over[:city] %>.<% end %>"#;
    let members = "state :trip\nstate :stops, []\nstate :due, Date.new(2026, 3, 4)\nstate :legs, []\n\
                   def weekday(stop_over) = stop_over.strftime('%A')";
    finds_the_lines_with_dates(&Project::ruby(members, view), 4);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python_gets_dates_inside_a_bare_dict() {
    let view = r#"{% if trip %}Leaves on {{ trip.date.strftime("%A") }} at {{ trip["at"].strftime("%H:%M") }}.{% endif %}
{% for stop in stops %}Stops at {{ stop.strftime("%H") }}.{% endfor %}"#;
    let members = "trip: dict | None = None\nstops: list = []";
    finds_the_lines_with_dates(&Project::python(members, view), 2);
}
