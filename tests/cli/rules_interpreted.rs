//! Each rule fires on a Ruby and on a Python agent, and stays quiet on a near miss.

use serde_json::json;

use crate::support::{NONE, Project};

/// One agent in two languages. Each tool or hook is named for what it does wrong, or nearly.
struct Spelling {
    agent: &'static str,
    view: &'static str,
    with_view: fn(&str) -> Project,
    /// Prints an expression.
    print: fn(&str) -> String,
    clock: &'static str,
}

const RUBY: Spelling = Spelling {
    agent: "agent.rb",
    view: "desk.erb",
    with_view: |view| Project::ruby(RUBY_MEMBERS, view),
    print: |expression| format!("<%= {expression} %>"),
    clock: "Time.now.year",
};

const RUBY_MEMBERS: &str = "stage :a, :b
state :items, []
state :fact, ''
state :pet
state :owner, Struct.new(:name).new('Ana')
def on_memory(ops, _call) = self.fact = ops.first[:facts].first[:text]
def on_end(_call) = raise('No.')
tool doc: 'Breaks.'
def broken = misspelt
tool doc: 'Refuses.'
def refuse = raise('Closed.')
tool doc: 'Pushes.'
def push = items << 1
tool doc: 'Assigns.'
def assign = self.items += [1]
tool doc: 'Books.', stage: :b
def book_slot = nil";

const PYTHON: Spelling = Spelling {
    agent: "agent.py",
    view: "desk.jinja",
    with_view: |view| Project::python(PYTHON_MEMBERS, view),
    print: |expression| format!("{{{{ {expression} }}}}"),
    clock: "range(1000000) | random",
};

const PYTHON_MEMBERS: &str = "stage: typing.Literal['a', 'b'] = 'a'
items: list[int] = []
fact: str = ''
pet: dict | None = None
owner: dict = {'name': 'Ana'}
def on_memory(self, ops, call): self.fact = ops[0].facts[0].text
def on_end(self, call): raise ValueError('No.')
@tool()
def broken(self): 'Breaks.'; misspelt
@tool()
def refuse(self): 'Refuses.'; raise ValueError('Closed.')
@tool()
def push(self): 'Pushes.'; self.items.append(1)
@tool()
def assign(self): 'Assigns.'; self.items = [*self.items, 1]
@tool(stage='b')
def book_slot(self): 'Books.'";

fn rules_on_steps(spelling: &Spelling) {
    let ran = (spelling.with_view)("Hello.").play(json!([
        {"tool": "broken"}, {"tool": "refuse"}, {"tool": "push"}, {"tool": "assign"}, {"tool": "book_slot"},
        {"set": {"stge": "b"}}, {"set": {"stage": "b"}, "expect": {"resent": ["tools"]}},
        {"tool": "book_slot", "expect": {"view_has": ["Goodbye"]}}, {"channel": "whatsapp"},
        {"recall": ["Prefers Dr. Osei"]}, {"hangup": true}
    ]));
    let agent = spelling.agent;
    let found = ran.exits(1).problems();
    // A tool's own line is that of its declaration, which a language may put on either of two.
    let unseen = |line| format!("3 warning unseen-write {agent}:{line}");
    assert!([unseen(15), unseen(16)].contains(&found[1]), "{found:?}");
    let expected = [
        format!("1 error tool-failed {agent}:12"),
        found[1].clone(),
        "5 error closed-tool call.json:1".to_owned(),
        "6 error unknown-field call.json:1".to_owned(),
        "8 error expectation call.json:1".to_owned(),
        format!("11 error hook-failed {agent}:10"),
    ];
    assert_eq!(found, expected);
}

fn rules_on_text(spelling: &Spelling) {
    let print = spelling.print;
    let cases = [
        (print("misspelt"), Some("0 error render-failed")),
        (
            format!("Known: {}", print("fact")),
            Some("1 error outside-text"),
        ),
        ("Prefers Dr. Osei".to_owned(), None),
        (
            format!("Hello {}.", print("pet")),
            Some("0 warning bad-text"),
        ),
        (print("owner"), Some("0 warning bad-text")),
        (
            format!("None of it is null, {}.", print("owner.name")),
            None,
        ),
        (print(spelling.clock), Some("0 warning unstable-render")),
        ("Use book_slots.".to_owned(), Some("0 warning missing-tool")),
        ("Use book_slot.".to_owned(), Some("0 warning missing-tool")),
        ("Book a slot in snake_case.".to_owned(), None),
    ];
    for (line, problem) in cases {
        let found = (spelling.with_view)(&format!("First.\n{line}\n"))
            .play(json!([{"recall": ["Prefers Dr. Osei"]}]))
            .problems();
        match problem {
            Some(problem) => assert_eq!(
                found.first(),
                Some(&format!("{problem} {}:2", spelling.view)),
                "{line}"
            ),
            None => assert_eq!(found, NONE, "{line}"),
        }
    }
}

fn coverage(project: &Project, spelling: &Spelling) {
    let missed = project
        .run(&["check", "--json", "--strict"])
        .exits(0)
        .findings();
    assert_eq!(missed.len(), 2, "{missed:?}");
    assert_eq!(
        missed[0],
        format!("note never-rendered {}:3", spelling.view)
    );
    assert!(
        missed[1].starts_with(&format!("note never-open {}:", spelling.agent)),
        "{missed:?}"
    );
    project.write(
        "desk/calls/b.json",
        r#"{"steps": [{"set": {"stage": "b"}}]}"#,
    );
    assert_eq!(project.run(&["check", "--json"]).findings(), NONE);
}

#[test]
#[ignore = "needs Ruby"]
fn ruby_steps() {
    rules_on_steps(&RUBY);
}

#[test]
#[ignore = "needs Ruby"]
fn ruby_text() {
    rules_on_text(&RUBY);
}

#[test]
#[ignore = "needs Ruby"]
fn ruby_coverage() {
    coverage(
        &(RUBY.with_view)("Always.\n<% if stage == :b -%>\nLater.\n<% end -%>\n"),
        &RUBY,
    );
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python_steps() {
    rules_on_steps(&PYTHON);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python_text() {
    rules_on_text(&PYTHON);
}

#[test]
#[ignore = "needs Python with pinecall"]
fn python_coverage() {
    coverage(
        &(PYTHON.with_view)("Always.\n{% if stage == 'b' %}\nLater.\n{% endif %}\n"),
        &PYTHON,
    );
}
