//! Rules, refusals, the judge and `diff --live` on an app.

use serde_json::json;

use super::{PYDANTIC_AI, command, edit, line_with, run};
use crate::git;
use crate::live::judge::{is_for_the_judge, verdict};
use crate::live::stand_in::{StandIn, Turn};
use crate::support::{Ran, assert_has};

#[test]
#[ignore = "needs the frameworks"]
fn a_rule_is_held_against_each_request_with_the_state_that_it_was_built_from() {
    let project = PYDANTIC_AI.project();
    let rules =
        "[[always]]\nwhen = { name = 'Bo' }\nview_has = 'serving Bo'\nview_lacks = 'never guess'
closed_tools = ['look', 'lok']";
    project.write("cutline.toml", rules);
    let steps = json!([
        { "set": { "name": "Bo" } },
        { "set": { "name": "Al" } },
        { "caller": "It is Bo." },
        { "tool": "refund", "expect": { "refused": true } },
        { "tool": "note", "args": { "name": "bo" } },
        { "agent": "Hello, Bo." },
    ]);
    let ran = PYDANTIC_AI.play(&project, steps.clone(), &[]);
    let mut errors = ran.exits(1).problems();
    errors.retain(|problem| problem.contains("error"));
    let at = |file, words| format!("5 error always {file}:{}", line_with(&project, file, words));
    assert_eq!(
        errors,
        [
            at("desk.py", "RULES ="),
            at(PYDANTIC_AI.file, "Looks something up")
        ]
    );

    project.write("calls/bo.json", json!({ "steps": steps }).to_string());
    let checked = run(&project, &["check", PYDANTIC_AI.file]);
    checked
        .exits(1)
        .prints(&["no request of any call offers `lok`"]);
}

#[test]
#[ignore = "needs the frameworks"]
fn an_app_is_judged_on_both_sides_and_its_failed_run_is_kept() {
    let project = PYDANTIC_AI.project();
    git::commit_all(&project.path("."));
    edit(
        &project,
        "desk.py",
        "never guess at a price",
        "greet by name",
    );
    let expect = json!({ "judge": "It greets Bo.", "tools": [{ "tool": "note", "args": { "name": "bo" } }] });
    let steps = json!([{ "caller": "It is Bo.", "expect": expect }]);
    project.write("calls/bo.json", json!({ "steps": steps }).to_string());
    let server = StandIn::with(|asked| {
        let body = asked.body.to_string();
        match (body.contains("Noted Bo."), body.contains("greet by name")) {
            _ if is_for_the_judge(asked) => verdict(body.contains("Hello, Bo."), "By its words."),
            (false, _) => Turn::default().calls("note", json!({ "name": "bo" })),
            (true, true) => Turn::says("Hello, Bo."),
            (true, false) => Turn::says("Hello."),
        }
    });
    let live = |args: &[&str]| -> Ran {
        let mut command = command(&project, args);
        command.args([PYDANTIC_AI.file, "--live", "--base-url", &server.url()]);
        command.output().unwrap().into()
    };
    let compared = live(&["diff", "--repeat", "1"]);
    compared
        .exits(0)
        .prints(&["0 of 1       1 of 1", "By its words."]);
    let asked = server.asked();
    let judges = asked.iter().find(|asked| is_for_the_judge(asked)).unwrap();
    assert_eq!(judges.body["model"], "gpt-5.4");
    assert_has(&judges.body.to_string(), &["It is Bo.", "Noted Bo."]);

    edit(&project, "desk.py", "greet by name", "be brief");
    let checked = live(&["check", "--json", "--keep", "failed"])
        .exits(1)
        .json();
    let kept = checked["live"]["kept"][0].as_str().unwrap();
    let replayed = run(&project, &["run", PYDANTIC_AI.file, kept, "--json"]);
    assert_eq!(replayed.exits(0).results(), ["Noted Bo."]);
}
