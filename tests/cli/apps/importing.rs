//! Real calls on apps.

use std::process::Command;

use serde_json::{Value, json};

use super::{
    App, HERE, LANGGRAPH, LIVEKIT, OPENAI_AGENTS, PIPECAT, PYDANTIC_AI, VERCEL_AI, edit, run,
};
use crate::git;
use crate::support::{Project, assert_has, list};

/// A copy of the desk, with what LiveKit's SDK exports of a call on it.
fn with_exports(app: &App) -> Project {
    let project = app.project();
    let python = std::env::var_os("CUTLINE_APP_PYTHON").expect("tests/run sets it");
    let mut writer = Command::new(python);
    writer.arg(format!("{HERE}/livekit_export.py"));
    assert!(
        writer
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
    project
}

#[test]
#[ignore = "needs the frameworks"]
fn livekits_report_and_history_import_with_only_what_a_call_needs() {
    let project = with_exports(&LIVEKIT);
    let imported = run(
        &project,
        &[
            "import",
            LIVEKIT.file,
            "report.json",
            "history.json",
            "--json",
        ],
    );
    let imported = imported.exits(0).json();
    assert_eq!(
        imported["same_prompt"],
        json!({"instructions": {"same": 8, "of": 8}})
    );
    assert_eq!(
        imported["left_out"],
        json!({"joined-turn": 2, "unasked-words": 2})
    );
    assert_eq!(imported["input_tokens"]["recorded"], 7000);

    let text = project.read("calls/imported/report.json").unwrap();
    assert!(
        !text.contains("5555550142") && !text.contains("secret"),
        "{text}"
    );
    let call: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(call["today"], "2026-03-10");
    assert_eq!(
        list(&call["steps"])[..5],
        [
            json!({"caller": "It is Bo."}),
            json!({"tool": "note", "args": {"name": "bo"}, "recorded_result": "Noted, as it was then."}),
            json!({"agent": "Hello, Bo."}),
            json!({"wait": 400}),
            json!({"caller": "Is my order there?"}),
        ]
    );
}

#[test]
#[ignore = "needs the frameworks"]
fn a_body_moves_the_state_or_fails_and_the_model_reads_the_recorded_result() {
    let project = with_exports(&LIVEKIT);
    run(&project, &["import", LIVEKIT.file, "report.json"]).exits(0);
    let call = project.read("calls/imported/report.json").unwrap();
    for app in [
        LIVEKIT,
        OPENAI_AGENTS,
        PYDANTIC_AI,
        LANGGRAPH,
        VERCEL_AI,
        PIPECAT,
    ] {
        let project = app.project();
        project.write("calls/imported/report.json", &call);
        let played = run(&project, &["run", app.file, "report", "--json"]);
        played.exits(0);
        assert_eq!(
            played.results(),
            ["Noted, as it was then.", "Order 7 is ready."],
            "{}",
            app.file
        );
        assert_eq!(played.steps()[3]["state"]["name"], "Bo");
        assert_has(
            &played.steps()[6]["problems"].to_string(),
            &["network-refused", "from here on may differ"],
        );
        assert!(!played.stdout.contains("unused-reply"), "{}", app.file);
    }
}

#[test]
#[ignore = "needs the frameworks"]
fn a_comment_on_an_apps_edit_shows_its_source_and_no_caller() {
    let project = with_exports(&PYDANTIC_AI);
    run(
        &project,
        &["import", PYDANTIC_AI.file, "report.json", "history.json"],
    )
    .exits(0);
    git::commit_all(&project.path(""));
    edit(&project, "desk.py", "at the desk", "at the counter");
    let comment = run(
        &project,
        &["diff", PYDANTIC_AI.file, "--format", "markdown"],
    );
    comment
        .exits(0)
        .prints(&["2 of 2 imported calls", "{visit.name}", "<ins>counter"]);
    assert!(!comment.stdout.contains("Bo"), "{}", comment.stdout);
}
