//! The usage that a log recorded, beside the prediction.

use serde_json::{Value, json};

use super::{chat, claude, each};
use crate::cli::tests::support::Project;
use crate::cli::tests::trace::bodies::{lines, page, traced};

#[test]
fn the_summary_keeps_predicted_and_recorded_apart_and_prices_what_it_can() {
    let usage =
        json!({ "input_tokens": 10, "cache_read_input_tokens": 990, "output_tokens": 1000 });
    let main = json!({ "request": claude(&["Maps?"]), "response": { "usage": usage } });
    let log = lines(&[main.clone(), chat("desk-model", "Name it.", &["Tyres?"])]);
    let (totals, alone) = (
        traced(&log)["totals"].take(),
        traced(lines(&[main]))["totals"].take(),
    );
    assert_eq!(
        (&totals["cost"], &totals["unpriced"], &totals["output"]),
        (&alone["cost"], &json!(1), &json!(1000))
    );
    assert!(
        (totals["cost_all"].as_f64().unwrap() - alone["cost"].as_f64().unwrap() - 0.015).abs()
            < 1e-9
    );
    let ran = Project::with(&[("log", &log)]).run(&["trace", "log"]);
    ran.prints(&[
        "0% predicted, 99% recorded on 1 of them",
        "output $0.0150",
        "without 1 request",
    ]);
}

#[test]
fn a_cost_says_how_many_replies_it_leaves_out() {
    let usage = json!({ "input_tokens": 10, "output_tokens": 1000 });
    let answered = json!({ "request": claude(&["Maps?"]), "response": { "usage": usage } });
    let log = lines(&[answered, claude(&["Fines?"]), claude(&["Hours?"])]);
    Project::with(&[("log", &log)])
        .run(&["trace", "log"])
        .prints(&["output $0.0150 · without the output of 2 requests"]);
}

#[test]
fn a_cached_count_that_is_absent_is_unknown_except_from_gemini() {
    let answered = |response: Value| json!({ "request": chat("vllm", &page(20), &["Maps?"]), "response": response });
    let silent =
        answered(json!({ "usage": { "prompt_tokens": 350, "prompt_tokens_details": null } }));
    let log = [
        silent.clone(),
        silent,
        answered(json!({ "usageMetadata": { "promptTokenCount": 350 } })),
    ];
    assert_eq!(
        each(&log, "/recorded/read"),
        [Value::Null, Value::Null, json!(0)]
    );
    Project::with(&[("log", &lines(&log))])
        .run(&["trace", "log"])
        .prints(&["On line 3, the provider read nothing"]);
}
