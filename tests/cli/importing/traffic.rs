//! An edit against imported calls.

use serde_json::{Value, json};

use super::{DESK, call_of, called, said};
use crate::git;
use crate::support::{Project, Ran, tsx};

/// Forty calls, of which every fourth gives a name. All of a caller's words and file names have `zorb` in them.
fn with_traffic(members: &str) -> Project {
    let project = Project::tsx(members);
    project.write("knowledge.md", "Open on weekdays.\n");
    git::commit_all(&project.path(""));
    let call = |number: usize| match number % 4 {
        0 => call_of(&format!("Zorb{number}")),
        _ => json!([said("user", "Zorb?"), called("a", "zorbTool", "{}")]),
    };
    project
        .import("zorb.json", Value::from_iter((0..40).map(call)).to_string())
        .exits(0);
    project
}

#[track_caller]
fn shared(project: &Project, command: &str) -> [Ran; 2] {
    ["markdown", "github"].map(|format| {
        let ran = project.run(&[command, "--format", format]);
        let all = format!("{}{}", ran.stdout, ran.stderr);
        assert!(!all.to_lowercase().contains("zorb"), "{all}");
        ran
    })
}

#[test]
fn diff_counts_the_calls_that_an_edit_reaches_and_prices_the_month() {
    let project = with_traffic(DESK);
    project.write(
        "agent.tsx",
        tsx("", &DESK.replace("two times", "three or four times")),
    );
    let sentence = "This changes what the model reads in 10 of 40 imported calls.";
    let ran = project.run(&["diff"]);
    ran.exits(0).prints(&[
        "1 change",
        sentence,
        "A month of 10,000 calls",
        "talking to Zorb0",
        "zorb-05 steps 2-3",
        "and 6 more calls",
    ]);

    let agent = project.run(&["diff", "--json", "--calls", "3000"]).json()["agents"][0].clone();
    assert_eq!(agent["imported"], json!({"calls": 40, "changed": 10}));
    assert_eq!(agent["changes"][0]["imported_calls"], 10);
    for side in ["before", "after"] {
        let [month, thousand] = [&agent["month"][side], &agent[side]["cost_all_per_1000"]]
            .map(|cost| cost.as_f64().unwrap());
        assert!((month - 3.0 * thousand).abs() < 1e-9);
    }
    // The calls played side by side cost what they do one after another.
    let compared = project.run(&["compare", ".", "--json"]).json();
    assert_eq!(
        compared["layouts"][0]["cost_all_per_1000"],
        agent["after"]["cost_all_per_1000"]
    );

    for ran in shared(&project, "diff") {
        ran.exits(0).prints(&[
            sentence,
            "talking to {this.name}",
            "three or four",
            "10 imported calls",
        ]);
    }
}

#[test]
fn no_kind_of_change_brings_a_callers_words_into_a_pull_request() {
    let project = with_traffic(DESK);
    let edits = [
        (
            "{this.name}, so",
            "{this.name.toUpperCase()}, so",
            "toUpperCase",
        ),
        ("this.name = name;", "this.name = `Dr. ${name}`;", "Dr."),
        ("{ stage: 'greet' }", "{ stage: 'help' }", "note is"),
        ("'no database'", "'no ' + this.name", "this.name"),
        (
            "{this.name}, so",
            "{(() => { throw new Error(this.name); })()}, so",
            "one side only",
        ),
        ("You run a desk.", "You run a shop.", "shop"),
    ];
    for (old, new, shown) in edits {
        project.write("agent.tsx", tsx("", DESK).replace(old, new));
        for ran in shared(&project, "diff") {
            ran.exits(0).prints(&[shown]);
        }
    }
    project.write("knowledge.md", "Open on Sundays.\n");
    shared(&project, "diff")[0].prints(&["Sundays", "40 of 40"]);
}

#[test]
fn a_value_that_prints_in_another_way_is_one_change() {
    let project = with_traffic(DESK);
    project.write(
        "agent.tsx",
        tsx(
            "",
            &DESK.replace("{this.name},", "{this.name.toUpperCase()},"),
        ),
    );
    project
        .run(&["diff"])
        .prints(&[": 1 change", "10 imported calls"]);
}

#[test]
fn check_says_a_misfit_once_and_quotes_none_in_a_pull_request() {
    let project =
        with_traffic(&DESK.replace("this.name = name;", "console.log(name); this.name = name;"));
    let ran = project.run(&["check", "--strict"]);
    ran.exits(0)
        .prints(&["zorbTool", "and 29 more imported calls"]);
    assert_eq!(ran.stdout.matches("closed-tool").count(), 1);
    for ran in shared(&project, "check") {
        ran.exits(0).prints(&["closed-tool", "30 imported calls"]);
    }
    project.write(
        "calls/imported/zorb-99.json",
        "{\"steps\": [{\"wait\": \"Zorb\"}]}",
    );
    for ran in shared(&project, "check") {
        ran.exits(2).prints(&["bad-file"]);
    }
}

#[test]
fn a_base_that_does_not_load_is_said_without_an_imported_call() {
    let project = with_traffic(DESK);
    project.write("agent.tsx", "export default class {");
    git::run(&project.path(""), &["commit", "-am", "Break it"]);
    project.write("agent.tsx", tsx("", DESK));
    shared(&project, "diff")[0]
        .exits(0)
        .prints(&["does not load at HEAD", "agent.tsx"]);
}
