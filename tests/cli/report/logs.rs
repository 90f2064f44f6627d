//! A log's page. Every text of these logs has `quill` in it, and the page has that word for no other reason.

use serde_json::{Value, json};

use super::tab::{Browser, in_each_browser};
use super::{data_of, knowledge};
use crate::support::{Project, assert_has, list};

in_each_browser!(each_conversation_has_its_own_history_and_changes,);

fn request(model: &str, caller: &str, turn: usize) -> Value {
    let mut messages = Vec::new();
    for turn in 0..=turn {
        messages
            .push(json!({"role": "user", "content": format!("{caller} asks for quill {turn}.")}));
        messages
            .push(json!({"role": "assistant", "content": format!("Quill {turn} is {caller}'s.")}));
    }
    messages.pop();
    let system = format!("At Quill's it is 09:1{turn}.\n{}", knowledge(120));
    json!({
        "request": {
            "model": model,
            "max_tokens": 100,
            "tools": [{"name": "quill_find", "description": "Finds a quill.", "input_schema": {"type": "object"}}],
            "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
            "messages": messages,
        },
        "response": {"usage": {"input_tokens": 40, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 2000, "output_tokens": 9}},
    })
}

/// Two conversations by turns, of which the second moves to a model that is not known, and a broken line.
fn interleaved() -> Project {
    let mut log = String::new();
    for turn in 0..3 {
        let model = if turn < 2 {
            "claude-sonnet-5-5"
        } else {
            "claude-quill"
        };
        log += &format!("{}\n", request("claude-sonnet-5-5", "Ann", turn));
        log += &format!("{}\n", request(model, "Bo", turn));
    }
    Project::with(&[("quill.jsonl", &(log + "{\"quill\": quill}\n"))])
}

fn page_of(project: &Project, flags: &[&str]) -> String {
    let args = [&["report", "quill.jsonl", "-o", "page.html"], flags].concat();
    project.run(&args).exits(1).says(&["wrote page.html"]);
    project.read("page.html").unwrap()
}

#[test]
fn by_default_it_has_the_figures_of_trace_and_none_of_the_text() {
    let project = interleaved();
    let html = page_of(&project, &[]);
    for word in ["quill", "shelf", "09:1"] {
        assert!(!html.to_lowercase().contains(word), "{word}");
    }
    assert_has(
        &html,
        &[
            "holds only the figures",
            "6 requests in 2 conversations",
            "Without 1 request that cannot be priced",
            "leave out 1 record",
        ],
    );
    assert!(!html.contains("other layouts") && !html.contains("1,000 calls"));

    let (page, traced) = (
        data_of(&html),
        project.run(&["trace", "quill.jsonl", "--json"]).json(),
    );
    for figure in ["requests", "total", "read", "cost", "cost_all"] {
        assert_eq!(page["totals"][figure], traced["totals"][figure], "{figure}");
    }
    let of_steps =
        |key: &str| Value::from_iter(list(&page["steps"]).iter().map(|step| step[key].clone()));
    assert_eq!(of_steps("line"), json!([1, 3, 5, 2, 4, 6]));
    assert_eq!(of_steps("conversation"), json!([0, 0, 0, 1, 1, 1]));
    assert_eq!(
        page["steps"][1]["requests"][0]["cost"],
        traced["requests"][2]["predicted"]["cost"]
    );
    let clock = &page["findings"][0];
    assert_eq!(
        (&clock["rule"], &clock["places"]),
        (&json!("clock"), &json!(["system[0]"]))
    );
    assert_eq!(clock["saving"], traced["findings"][0]["saving"]);
}

#[test]
fn with_pii_it_has_the_text() {
    let html = page_of(&interleaved(), &["--with-pii"]);
    assert_has(
        &html,
        &[
            "shows personal data",
            "quill.jsonl",
            "Bo asks for quill 2.",
            "quill_find",
            "claude-quill",
            "09:11",
        ],
    );
    assert_eq!(html.matches("Shelf 100 holds").count(), 1);
}

#[test]
fn the_log_is_never_written_over_and_flags_that_would_do_nothing_are_refused() {
    let project = interleaved();
    let report = |flags: &[&str]| project.run(&[&["report", "quill.jsonl", "-o"], flags].concat());
    report(&["quill.jsonl", "--force"]).is_refused(&["not written over"]);
    report(&["page.html", "--model", "gpt-4.1"]).is_refused(&["billed as it was sent"]);
    project.write("quill.jsonl", "");
    report(&["page.html"]).is_refused(&["the log is empty"]);
    assert_eq!(project.read("page.html"), None);
    let agent = Project::viewing("'Hi'");
    agent
        .run(&["report", ".", "-o", "page.html"])
        .is_refused(&["name the call"]);
}

fn each_conversation_has_its_own_history_and_changes(browser: &Browser) {
    let project = interleaved();
    page_of(&project, &["--with-pii"]);
    let mut tab = browser.open(&project.path("page.html"), "#step-3", 1280);
    assert_eq!(tab.texts("#history .entry span"), ["Bo asks for quill 0."]);
    assert!(tab.texts("#system .text")[0].starts_with("At Quill's it is 09:10.\nShelf 0"));
    assert!(tab.texts("#system ins").is_empty());
    assert_eq!(
        tab.texts("#parts b"),
        ["definitions", "system", "provider's own text", "history"]
    );
    tab.press("ArrowRight");
    assert!(tab.texts("#position")[0].contains("conversation 2 of 2, line 4"));
    assert_eq!(tab.texts("#system ins"), ["At Quill's it is 09:11."]);
    assert_eq!(tab.texts("#parts > :has(.tag.sent) b"), ["system"]);
    tab.click("#findings a");
    assert!(tab.texts("#position")[0].starts_with("Step 1 "));
    tab.assert_quiet();
}
