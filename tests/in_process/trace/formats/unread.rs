//! Records that are not replayed, and what is said of them.

use serde_json::json;

use super::{body, reply};
use crate::cli::tests::support::Project;
use crate::cli::tests::trace::bodies::{lines, text, traced};

#[test]
fn an_api_or_a_format_that_is_not_read_is_named() {
    let at = |url: &str| json!({ "url": url, "status": 200 });
    let span =
        |key: &str| json!({ "attributes": { "gen_ai.request.model": "gpt-4o", key: "Maps?" } });
    for (record, name) in [
        (
            json!({ "setup": { "model": "models/gemini-live" } }),
            "a realtime session",
        ),
        (
            json!({ "type": "session.update", "session": {} }),
            "a realtime session",
        ),
        (
            at("wss://api.openai.com/v1/realtime?model=m"),
            "a realtime session",
        ),
        (at("/v1/completions"), "a text completion API"),
        (
            json!({ "model": "m", "prompt": "Maps?" }),
            "a text completion API",
        ),
        (at("/v1/threads/t/runs"), "Assistants API"),
        (
            json!({ "schemaType": "ModelInvocationLog", "input": {} }),
            "Bedrock's invocation log",
        ),
        (
            json!({ "type": "user", "sessionId": "s", "message": {} }),
            "a Claude Code transcript",
        ),
        (span("ai.prompt.messages"), "Vercel AI SDK"),
        (
            span("gen_ai.prompt.0.content"),
            "an attribute for each message",
        ),
    ] {
        Project::with(&[("log", &lines(&[record]))])
            .run(&["trace", "log"])
            .is_refused(&[name, "which cutline does not read"]);
    }
    let mixed = traced(lines(&[body(), at("/v1/realtime"), at("/v1/interactions")]));
    assert_eq!(
        mixed["passed_over"],
        json!({ "no-prompt": 1, "realtime": 1 })
    );
}

#[test]
fn a_proxys_record_opens_without_a_url_and_an_error_for_a_reply_is_a_failure() {
    let error = json!({ "type": "error", "error": { "type": "overloaded_error" } });
    let trace = traced(lines(&[
        json!({ "request": { "body": body() }, "response": { "body": error } }),
        json!({ "request": { "path": "/v1/messages", "body": body() }, "response": { "ws_events": [reply()] } }),
    ]));
    assert_eq!(trace["passed_over"], json!({ "failed": 1 }));
    assert_eq!(trace["requests"][0]["recorded"]["output"], 7);
}

#[test]
fn claude_codes_attribution_block_is_read_only_by_other_servers_than_anthropics() {
    let log = |field: &str| {
        let attributed = |hash: &str| {
            let mut body = body();
            let block = text(&format!("x-anthropic-billing-header: cch={hash};"));
            body["system"].as_array_mut().unwrap().insert(0, block);
            body[field] = json!("1");
            body
        };
        traced(lines(&["1a2b3", "9f8e7"].map(attributed)))
    };
    let plain = traced(lines(&[body(), body()]));
    assert_eq!(log("user")["totals"], plain["totals"]);
    assert_eq!(log("user")["findings"], plain["findings"]);
    assert_eq!(log("anthropic_version")["totals"]["read"], 0);
}
