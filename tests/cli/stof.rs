//! Stof agents, through the binary.

mod faults;
mod files;
mod rules;
mod running;
mod tree;

use serde_json::{Value, json};

use crate::support::Project;

/// An agent whose `members` are all on line 2, and whose `view` starts on line 4 and pushes on `ctx`.
fn agent(members: &str, view: &str) -> String {
    let members = members.replace('\n', " ");
    format!(
        "Agent: {{\n{members}\nfn render() -> prompt {{ const ctx = prompt(tag = 'context');\n{view}\nctx }}\n}}\n"
    )
}

fn project(source: &str, call: &Value) -> Project {
    Project::with(&[
        ("agent.stof", source),
        ("calls/call.json", &call.to_string()),
    ])
}

fn play_with(source: &str, call: &Value, flags: &[&str]) -> Vec<Value> {
    let ran =
        project(source, call).run(&[&["run", ".", "calls/call.json", "--json"], flags].concat());
    ran.json()["steps"].as_array().unwrap().clone()
}

fn play(source: &str, steps: Value) -> Vec<Value> {
    play_with(source, &json!({ "steps": steps }), &[])
}

fn view(step: &Value) -> &str {
    step["texts"]["view"]
        .as_str()
        .unwrap_or_else(|| panic!("the view did not change: {step}"))
}

/// What the model read back from a tool, and whether it was an error.
fn result(step: &Value) -> (&str, bool) {
    let result = step["history"].as_array().unwrap().last().unwrap();
    (result["text"].as_str().unwrap(), result["error"] == true)
}

/// Each problem as `severity rule line`. Agents this small are all too short to cache.
fn problems(holder: &Value) -> Vec<String> {
    let all = holder["problems"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|problem| problem["rule"] != "below-minimum");
    all.map(|found| {
        format!("{} {} {}", found["severity"], found["rule"], found["line"]).replace('"', "")
    })
    .collect()
}

fn check(source: &str, steps: Value) -> Vec<String> {
    problems(
        &project(source, &json!({ "steps": steps }))
            .run(&["check", "--json"])
            .json(),
    )
}

const NONE: [&str; 0] = [];

#[test]
fn the_sample_passes_a_strict_check_with_every_line_and_tool_reached() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-agents/parcel-desk");
    let ran = Project::with(&[]).run(&["check", "--strict", "--json", sample]);
    // One call pauses on purpose.
    assert_eq!(
        ran.exits(0).findings(),
        ["note expired duty-to-pay.json:19"]
    );
}

#[test]
fn the_starter_passes_a_strict_check() {
    let project = Project::with(&[]);
    assert_eq!(
        project.run(&["new", "desk", "--lang", "stof"]).code,
        Some(0)
    );
    let ran = project.run(&["check", "--strict", "--json", "desk"]);
    assert_eq!((ran.code, problems(&ran.json())), (Some(0), vec![]));
}
