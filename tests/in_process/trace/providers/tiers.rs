//! Batches, and the other ways of serving a request that have their own price.

use serde_json::{Value, json};

use super::{chat, each, plus};
use crate::cli::tests::support::Project;
use crate::cli::tests::trace::bodies::{lines, page, traced};

fn asked(model: &str, minute: u32) -> Value {
    chat(
        model,
        &format!("It is 09:0{minute}.\n{}", page(300)),
        &["Maps?"],
    )
}

/// The cost of two requests, and the saving of their first finding.
fn figures(model: &str, record: impl Fn(Value) -> Value) -> [Option<f64>; 2] {
    let trace = traced(lines(&[1, 2].map(|minute| record(asked(model, minute)))));
    [&trace["totals"]["cost"], &trace["findings"][0]["saving"]].map(Value::as_f64)
}

#[track_caller]
fn costs(times: f64, model: &str, record: impl Fn(Value) -> Value) {
    let (standard, tiered) = (figures(model, |body| body), figures(model, record));
    let ratio = |at: usize| Some(tiered[at]? / standard[at]?);
    assert!(
        (ratio(0).unwrap() - times).abs() < 1e-6,
        "{tiered:?} against {standard:?}"
    );
    assert!(
        ratio(1).is_none_or(|ratio| (ratio - times).abs() < 1e-3),
        "{tiered:?} against {standard:?}"
    );
}

#[test]
fn a_tier_multiplies_costs_and_savings() {
    let at = |tier: &'static str| move |body| plus(body, "service_tier", json!(tier));
    costs(2.0, "gpt-6-sol", at("priority"));
    costs(2.0, "gpt-6-sol", at("fast"));
    costs(2.5, "gpt-5.5", at("priority"));
    costs(0.5, "gpt-5.4-mini", at("flex"));
    costs(1.0, "gpt-6-sol", at("auto"));
    costs(1.8, "gemini-3.5-flash", at("PRIORITY"));
    let fast = |body| plus(body, "speed", json!("fast"));
    costs(2.2, "claude-opus-5-5", |body| {
        plus(fast(body), "inference_geo", json!("us"))
    });
    costs(1.0, "claude-opus-4-6", fast);
    costs(
        0.5,
        "gpt-6-sol",
        |body| json!({ "custom_id": "a", "body": at("priority")(body) }),
    );
    costs(
        0.5,
        "claude-opus-5-5",
        |body| json!({ "custom_id": "a", "params": body }),
    );
}

#[test]
fn the_tier_that_was_served_beats_the_one_that_was_asked_for() {
    let served = |asked: &'static str, served: &'static str| move |body| json!({ "request": plus(body, "service_tier", json!(asked)), "response": { "service_tier": served } });
    costs(1.0, "gpt-6-sol", served("priority", "default"));
    costs(2.0, "gpt-6-sol", served("auto", "priority"));
}

#[test]
fn an_older_models_batch_has_no_discount_for_a_read() {
    let line = json!({ "custom_id": "a", "body": asked("gpt-4.1", 1) });
    let totals = &traced(lines(&[line.clone(), line]))["totals"];
    assert!(totals["read"] != 0 && totals["cost"] == totals["cost_uncached"]);
}

#[test]
fn a_tier_with_no_known_price_has_none_and_each_tier_is_named() {
    let at = |tier: &str| plus(asked("gpt-6-luna", 1), "service_tier", json!(tier));
    let log = [at("default"), at("flex"), at("ultrafast")];
    assert_eq!(
        each(&log, "/tiers"),
        [json!([]), json!(["flex"]), json!(["ultrafast"])]
    );
    assert_eq!(each(&log, "/predicted/cost")[2], Value::Null);
    let project = Project::with(&[("log", &lines(&log))]);
    project.run(&["trace", "log"]).prints(&[
        "gpt-6-luna (flex), prices of",
        "gpt-6-luna (ultrafast), no price",
    ]);
    project.write(
        "cutline.toml",
        "[models.gpt-6-luna]\ntiers = { flex = 0.5, ultrafast = 4 }",
    );
    assert_eq!(
        project.run(&["trace", "log", "--json"]).json()["totals"]["unpriced"],
        0
    );
}
