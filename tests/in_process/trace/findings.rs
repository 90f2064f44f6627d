//! Each kind of finding. A saving is checked against a second log, in which the remedy has been applied by hand.

mod changes;
mod conversations;
mod healthy;
mod markers;
mod savings;
mod texts;

use serde_json::{Value, json};

use super::bodies::{asking, lines, marked, text, traced};
use crate::cli::tests::support::{assert_has, list};

/// The first `requests` turns of a conversation, of some 200 tokens each.
fn talk(requests: usize) -> Vec<String> {
    (0..2 * requests - 1)
        .map(|turn| {
            format!(
                "Turn {turn}. {}",
                format!("Tell me more of atlas {turn}, please. ").repeat(20)
            )
        })
        .collect()
}

/// A request with markers on its first system block and on its last message.
fn well_marked(system: &[&str], turns: &[String]) -> Value {
    let mut blocks: Vec<Value> = system.iter().map(|block| text(block)).collect();
    blocks[0] = marked(blocks[0].take());
    let mut body = asking(&blocks, turns);
    mark_message(&mut body, turns.len() - 1);
    body
}

fn mark_message(body: &mut Value, index: usize) {
    body["messages"][index]["content"][0]["cache_control"] = json!({ "type": "ephemeral" });
}

fn then_says(mut body: Value, block: Value) -> Value {
    body["messages"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "role": "user", "content": [block] }));
    body
}

fn five(request: impl Fn(usize) -> Value) -> Vec<Value> {
    (1..=5).map(request).collect()
}

/// The request, sent this many seconds into 1 June 2027.
fn at(seconds: f64, request: Value) -> Value {
    json!({ "time": 1_811_808_000.0 + seconds, "request": request })
}

fn with(mut body: Value, field: &str, value: Value) -> Value {
    body[field] = value;
    body
}

fn tools(names: &[&str]) -> Value {
    let tool =
        |name| json!({ "name": name, "input_schema": { "type": "object", "properties": {} } });
    names.iter().map(tool).collect()
}

/// A body for Chat Completions, in which the user and the assistant speak in turn.
fn chat(model: &str, system: &str, turns: &[String]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    let said = turns.iter().map(String::as_str).zip(roles);
    let messages = [(system, "system")].into_iter().chain(said);
    let messages = messages.map(|(text, role)| json!({ "role": role, "content": text }));
    json!({ "model": model, "messages": messages.collect::<Value>() })
}

/// Some 15 tokens for each rule, and no sentence of `page`.
fn rules(count: usize) -> String {
    let rule = |rule| format!("Rule {rule} lets a reader keep a globe over the weekend.");
    (0..count).map(rule).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn only_finding(log: &[Value]) -> Value {
    let trace = traced(lines(log));
    let [finding] = list(&trace["findings"]) else {
        panic!("{:#}", trace["findings"]);
    };
    finding.clone()
}

#[track_caller]
fn is_quiet(log: &[Value]) {
    assert_eq!(traced(lines(log))["findings"], json!([]));
}

/// The finding's field has these words in it.
#[track_caller]
fn says(finding: &Value, field: &str, words: &str) {
    assert_has(finding[field].as_str().unwrap_or_default(), &[words]);
}

fn cost(trace: &Value) -> f64 {
    trace["totals"]["cost"].as_f64().unwrap()
}

/// The log has this one finding, whose saving is what the mended log costs less. Returns the finding.
#[track_caller]
fn finds(log: &[Value], kind: &str, place: &str, requests: &[usize], mended: &[Value]) -> Value {
    let (trace, mended) = (traced(lines(log)), traced(lines(mended)));
    let finding = only_finding(log);
    assert_eq!(
        (&finding["kind"], &finding["where"], &finding["requests"]),
        (&json!(kind), &json!(place), &json!(requests))
    );
    let (saving, by_hand) = (
        finding["saving"].as_f64().unwrap(),
        cost(&trace) - cost(&mended),
    );
    assert!(
        by_hand != 0.0 && (saving - by_hand).abs() <= by_hand.abs() * 0.01,
        "{saving} against {by_hand}"
    );
    finding
}

/// The request misses the cache at this section, or for this cause where nothing changed. Returns its prediction.
#[track_caller]
fn misses(log: &[Value], request: usize, why: &str) -> Value {
    let predicted = traced(lines(log))["requests"][request]["predicted"].take();
    let miss = &predicted["miss"];
    let found = if miss["cause"] == "changed" {
        "at"
    } else {
        "cause"
    };
    assert_eq!(miss[found], why, "{miss}");
    predicted
}

/// The miss quotes the earlier request with `before` in it, and this one with `after`.
#[track_caller]
fn quotes(predicted: &Value, before: &str, after: &str) {
    for (side, part) in [("before", before), ("after", after)] {
        assert_has(predicted["miss"][side].as_str().unwrap(), &[part]);
    }
}
