//! One conversation of two requests, as each tool would log it. Every log must give the same answer.

mod exports;
mod files;
mod http;
mod libraries;
mod unread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::bodies::{asking, gzip, lines, marked, page, text, traced};
use crate::cli::tests::support::list;

const URL: &str = "https://api.anthropic.com/v1/messages?beta=true";
const MODEL: &str = "claude-sonnet-4-6";
/// Ten minutes apart, so a format's times are read if the second request has expired.
const EPOCHS: [u64; 2] = [1_772_528_400, 1_772_529_000];
const TIMES: [&str; 2] = ["2026-03-03T09:00:00Z", "2026-03-03T09:10:00Z"];
const DATES: [&str; 2] = [
    "Tue, 03 Mar 2026 09:00:00 GMT",
    "Tue, 03 Mar 2026 09:10:00 GMT",
];

fn body() -> Value {
    asking(&[marked(text(&page(100)))], &["Where are the maps?"])
}

fn reply() -> Value {
    let usage = json!({ "input_tokens": 200, "cache_read_input_tokens": 1200, "cache_creation_input_tokens": 600, "output_tokens": 7 });
    json!({ "model": MODEL, "usage": usage })
}

fn stream() -> String {
    let mut start = reply();
    start["usage"]["output_tokens"] = json!(1);
    let start = json!({ "type": "message_start", "message": start });
    let end =
        json!({ "type": "message_delta", "usage": { "output_tokens": 7, "input_tokens": null } });
    format!("event: message_start\ndata: {start}\n\nevent: message_delta\ndata: {end}\n\n")
}

fn both<T>(make: impl Fn(usize) -> T) -> Vec<T> {
    vec![make(0), make(1)]
}

fn indented(value: Value) -> String {
    serde_json::to_string_pretty(&value).unwrap()
}

/// Checks both requests' counts and usage, and returns the trace.
#[track_caller]
fn opens(log: impl AsRef<[u8]>, second_cause: Value, lost: &[&str]) -> Value {
    let trace = traced(log);
    let plain = traced(lines(&[body()]));
    let requests = list(&trace["requests"]);
    assert_eq!((requests.len(), &trace["problems"]), (2, &json!([])));
    for request in requests {
        assert_eq!(request["model"], MODEL);
        assert_eq!(
            request["predicted"]["total"],
            plain["requests"][0]["predicted"]["total"]
        );
        assert_eq!(
            request["recorded"],
            json!({ "total": 2000, "read": 1200, "written": 600, "output": 7 })
        );
    }
    assert_eq!(requests[1]["predicted"]["miss"]["cause"], second_cause);
    let found: Vec<_> = list(&trace["lost"])
        .iter()
        .map(|loss| &loss["what"])
        .collect();
    assert_eq!(found, lost);
    trace
}

fn vcr() -> String {
    let bodies = [
        format!(
            "!!binary |\n        {}",
            BASE64_STANDARD.encode(gzip(&reply().to_string()))
        ),
        json!(stream()).to_string(),
    ];
    let interaction = |body: &Value, uri: &str, reply: &str, date: &str, code: u32| {
        format!(
            "- request:\n    body: '{body}'\n    method: POST\n    uri: {uri}\n  response:\n    body:\n      string: {reply}\n    headers:\n      date:\n      - {date}\n    status:\n      code: {code}\n"
        )
    };
    let embedding = json!({ "model": "text-embedding-3-small", "input": "maps" });
    [
        "interactions:\n".to_owned(),
        interaction(&body(), URL, &bodies[0], DATES[0], 200),
        interaction(
            &embedding,
            "https://api.openai.com/v1/embeddings",
            "''",
            "XXX",
            200,
        ),
        interaction(
            &body(),
            "https://api.anthropic.com/v1/messages/count_tokens",
            "''",
            "XXX",
            200,
        ),
        interaction(&body(), URL, "''", DATES[1], 529),
        interaction(&body(), URL, &bodies[1], DATES[1], 200),
        "version: 1\n".to_owned(),
    ]
    .concat()
}
