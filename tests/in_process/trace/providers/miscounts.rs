//! Requests whose count is far from the one that their provider recorded.

use serde_json::{Value, json};

use super::{chat, counts, plus};
use crate::cli::tests::support::{Project, list};
use crate::cli::tests::trace::bodies::{lines, page, traced};

/// Some 1,600 tokens, with a clock.
fn asked(minute: usize) -> Value {
    chat(
        "gpt-4.1",
        &format!("It is 09:0{minute}.\n{}", page(100)),
        &["Maps?"],
    )
}

fn log(recorded: &[u64]) -> String {
    let line =
        |(minute, total)| json!({ "request": asked(minute), "usage": { "prompt_tokens": total } });
    lines(&recorded.iter().enumerate().map(line).collect::<Vec<_>>())
}

#[test]
fn a_count_that_is_far_off_is_a_problem_and_yields_no_finding() {
    for recorded in [5000, 200] {
        let trace = traced(log(&[recorded; 3]));
        let [problem] = list(&trace["problems"]) else {
            panic!("{}", trace["problems"]);
        };
        assert_eq!(
            (&problem["rule"], &problem["line"]),
            (&json!("count-differs"), &json!(1))
        );
        assert_eq!(trace["findings"], json!([]));
    }
    let project = Project::with(&[("log", &log(&[5000; 3]))]);
    let ran = project.run(&["trace", "log"]);
    ran.says(&["the provider recorded 5,000", "2 later requests"]);
    assert!(!ran.stdout.contains("No findings"), "{}", ran.stdout);
}

#[test]
fn the_other_requests_keep_their_findings_and_only_their_own_saving() {
    let (mixed, sound) = (
        traced(log(&[9000, 1600, 1600, 1600])),
        traced(log(&[1600; 3])),
    );
    let (finding, alone) = (&mixed["findings"][0], &sound["findings"][0]);
    assert_eq!(
        (&finding["kind"], &finding["requests"]),
        (&json!("clock"), &json!([2, 3]))
    );
    assert_eq!(finding["saving"], alone["saving"]);
}

#[test]
fn a_near_count_a_placeholder_and_a_partial_count_are_no_problem() {
    for recorded in [1200, 2200, 1] {
        let trace = traced(log(&[recorded; 2]));
        assert_eq!(
            (&trace["problems"], &trace["findings"][0]["kind"]),
            (&json!([]), &json!("clock"))
        );
    }
    let searching = plus(asked(0), "tools", json!([{ "type": "web_search" }]));
    let line = json!({ "request": searching, "usage": { "prompt_tokens": 50_000 } });
    assert_eq!(traced(lines(&[line]))["problems"], json!([]));
}

/// Claude's own counts of its replies show this: a date costs nothing more, and `30 days` one token.
#[test]
fn a_number_costs_older_claudes_more_only_before_a_space() {
    let added = |text: &str| {
        let total = |model: &str, times: usize| {
            counts(&[chat(model, &text.repeat(times), &["Hi"])], "total")[0]
        };
        let by = |model: &str| total(model, 101) - total(model, 1);
        by("claude-sonnet-4-6") - by("gpt-4.1")
    };
    assert_eq!(added(" row 4, seat 17."), 0);
    assert_eq!(added(" in 30 days."), 100);
}
