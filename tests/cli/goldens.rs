//! Pinecall's goldens and `states.json`, and the project layouts that hold them.

use serde_json::{Value, json};

use crate::support::{NONE, Project, list, text, tsx};

const DESK: &str = "stage = 'ask'; paid = 0; get done() { return this.stage === 'done'; }
    /** Finds. */ @tool({}) find(day: string) { this.stage = day; }
    onEvent(name, data) { this.paid += data.sum; }
    render() { return `${this.stage} ${this.call.channel} ${this.remembers('cat')}`; }";

fn play(golden: Value, flags: &[&str]) -> crate::support::Ran {
    Project::tsx(DESK)
        .write("golden.json", golden.to_string())
        .run(&[&["run", ".", "golden.json", "--json"], flags].concat())
}

#[test]
fn the_old_format_opens_as_a_written_web_call() {
    let ran = play(
        json!({
            "name": "old", "state": {"stage": "book", "done": false}, "memory": ["Has a cat"], "input": ["One", "Two"],
            "events": [{"after_turn": 1, "name": "paid", "data": {"sum": 5}}], "expect": {"says": ["never checked"]}
        }),
        &[],
    );
    assert_eq!(
        ran.each("/kind"),
        json!(["open", "caller", "recall", "event", "caller"])
    );
    assert_eq!(
        ran.each("/texts/view"),
        json!(["book web false", null, "book web true", null, null])
    );
    assert_eq!(
        (&ran.steps()[4]["medium"], &ran.steps()[4]["state"]["paid"]),
        (&json!("text"), &json!(5))
    );
    assert_eq!(ran.exits(0).problems(), NONE);
    assert_eq!(ran.json()["lower_bound"], true);
    assert_eq!(
        play(json!({"input": "Only this"}), &[]).each("/history/0/text"),
        json!([null, "Only this"])
    );
}

#[test]
fn the_new_format_plays_its_tools_and_skips_those_that_lack_an_argument() {
    let turns = json!([
        {"say": "One", "then": [{"tool": "find"}, {"reply": {"says": ["x"]}}, {"no_tool": "find"}]},
        {"event": {"name": "paid", "data": {"sum": 1}}},
        {"say": "Two", "then": [{"tool": "find", "args": {"day": "monday"}, "within_ms": 9}, {"end": "agent"}]}
    ]);
    let ran = play(json!({ "turns": turns }), &[]);
    assert_eq!(
        ran.each("/kind"),
        json!([
            "open", "caller", "tool", "event", "caller", "tool", "hangup"
        ])
    );
    assert_eq!(ran.exits(0).problems(), ["2 note skipped golden.json:1"]);
    assert_eq!(
        (
            &ran.steps()[2]["history"],
            &ran.steps()[5]["state"]["stage"]
        ),
        (&json!([]), &json!("monday"))
    );
    play(json!({"turns": [{"sya": "One"}]}), &[])
        .is_refused(&["golden.json:1:", "the nearest is `say`"]);
}

#[test]
fn a_case_is_picked_by_its_number() {
    let cases = json!([{"state": {"stage": "first"}}, {"state": {"stage": "second"}, "memory": ["cat"], "input": ["Hi"]}]);
    assert_eq!(
        play(cases.clone(), &[]).each("/state/stage"),
        json!(["first"])
    );
    assert_eq!(
        play(cases.clone(), &["--case", "1"]).steps()[0]["state"]["stage"],
        "second"
    );
    play(cases.clone(), &["--case", "2"]).is_refused(&["no case 2", "2 cases"]);

    let project = Project::tsx(DESK);
    project.write("states.json", cases.to_string());
    assert_eq!(
        project.block("view", &["--state", "states.json", "--case", "1"]),
        "second phone false"
    );
}

#[test]
fn fields_without_state_around_them_get_a_hint() {
    let ran = Project::tsx(DESK)
        .write("bare.json", r#"{"stage": "book"}"#)
        .prompt(&["--state", "bare.json"]);
    ran.is_refused(&["bare.json:1:", "unknown key `stage`", r#"{"state": {"#]);
}

fn calls_by_agent(project: &Project, path: &str) -> Vec<String> {
    let checked = project.run(&["check", path, "--json"]).exits(0).json();
    list(&checked["agents"])
        .iter()
        .map(|agent| format!("{} {}", text(&agent["agent"]), agent["calls"]))
        .collect()
}

#[test]
fn agents_and_their_goldens_are_found_in_every_layout() {
    let (agent, golden) = (tsx("", DESK), r#"{"input": ["Hi"]}"#);
    let project = Project::with(&[
        ("oldest/agent.tsx", &agent),
        ("oldest/views/agent.tsx", "export default () => null;"),
        ("oldest/test/goldens/one.json", golden),
        (
            "oldest/test/prompts/states.json",
            r#"[{"state": {}}, {"state": {}}]"#,
        ),
        ("middle/agents/sales/agent.tsx", &agent),
        ("middle/agents/help/agent.ts", &agent),
        ("middle/test/sales/goldens/one.json", golden),
        ("middle/test/sales/goldens/docs.json", "[1]"),
        ("middle/test/sales/goldens/memory.json", "[1]"),
        ("newest/agents/desk/agent.tsx", &agent),
        ("newest/agents/desk/agent.rb", "agent.tsx comes first"),
        (
            "newest/agents/desk/test/goldens/two.json",
            &format!("[{golden}, {golden}]"),
        ),
        ("newest/agents/desk/calls/own.json", "{}"),
        ("newest/node_modules/other/agent.ts", "broken"),
        ("newest/dist/agent.ts", "broken"),
        ("newest/.gitignore", "dist/"),
    ]);
    assert_eq!(
        calls_by_agent(&project, "."),
        ["help 0", "sales 1", "desk 3", "oldest 3"]
    );
    assert_eq!(
        calls_by_agent(&project, "middle/agents/sales/agent.tsx"),
        ["sales 1"]
    );
    project
        .run(&["prompt", "middle"])
        .is_refused(&["2 agents", "middle/agents/help"]);
    project
        .run(&["run", "newest", "two", "--case", "1"])
        .exits(0)
        .prints(&["desk · two #1"]);
}

#[test]
fn a_golden_is_never_written_to() {
    let golden = "{ \"input\":   [\"Hi\"] }";
    let project = Project::tsx(DESK);
    project
        .write("test/goldens/one.json", golden)
        .run(&["check", "--update"])
        .exits(0);
    assert_eq!(project.read("test/goldens/one.json").unwrap(), golden);
}
