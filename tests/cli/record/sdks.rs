//! The providers' own Python SDKs as the recorded app.

use serde_json::{Value, json};

use super::upstream::{Message, Peer, record, upstream};
use crate::support::gzip;
use crate::support::{Project, Ran, list};

const APP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/record/app.py");

/// The whole reply of the API at this path, and the same as a stream's events.
fn replies(path: &str) -> (Value, Vec<Value>) {
    if path.contains("/v1/messages") {
        let usage = json!({ "input_tokens": 2040, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 0, "output_tokens": 7 });
        let whole = json!({ "id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6", "content": [{ "type": "text", "text": "Upstairs." }], "usage": usage });
        let mut start = whole.clone();
        start["content"] = json!([]);
        start["usage"]["output_tokens"] = json!(1);
        let events = vec![
            json!({ "type": "message_start", "message": start }),
            json!({ "type": "content_block_start", "index": 0, "content_block": { "type": "text", "text": "" } }),
            json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": "Upstairs." } }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "output_tokens": 7 } }),
            json!({ "type": "message_stop" }),
        ];
        (whole, events)
    } else if path.contains("/v1/chat/completions") {
        let usage = json!({ "prompt_tokens": 2100, "completion_tokens": 7, "prompt_tokens_details": { "cached_tokens": 60 } });
        let words = json!({ "role": "assistant", "content": "Upstairs." });
        let events = vec![
            json!({ "choices": [{ "index": 0, "delta": words }], "usage": null }),
            json!({ "choices": [], "usage": usage }),
        ];
        (
            json!({ "choices": [{ "index": 0, "message": words }], "usage": usage }),
            events,
        )
    } else if path.contains("/v1/responses") {
        let usage = json!({ "input_tokens": 2100, "output_tokens": 7, "input_tokens_details": { "cached_tokens": 60 } });
        let message = json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "Upstairs." }] });
        let whole = json!({ "output": [message], "usage": usage });
        let events = vec![
            json!({ "type": "response.output_text.delta", "delta": "Upstairs." }),
            json!({ "type": "response.completed", "response": whole }),
        ];
        (whole, events)
    } else {
        let usage = json!({ "promptTokenCount": 2100, "cachedContentTokenCount": 60, "candidatesTokenCount": 7 });
        let whole = json!({ "candidates": [{ "content": { "role": "model", "parts": [{ "text": "Upstairs." }] } }], "usageMetadata": usage });
        (whole.clone(), vec![whole])
    }
}

fn answer(request: Message, peer: &mut Peer) -> bool {
    let body: Value = serde_json::from_slice(&request.body).unwrap();
    let (whole, events) = replies(request.head.lines().next().unwrap());
    if !request.head.contains("SECRET-key") {
        peer.send_whole("HTTP/1.1 401 Unauthorized", "{}");
    } else if body["stream"] == true || request.head.contains("alt=sse") {
        peer.start_stream();
        for event in events {
            let name = event["type"]
                .as_str()
                .map(|name| format!("event: {name}\n"));
            peer.send_chunk(&format!("{}data: {event}\n\n", name.unwrap_or_default()));
        }
        peer.send_chunk("");
    } else {
        let head = "HTTP/1.1 200 OK\r\nContent-Encoding: gzip";
        peer.send_whole(head, gzip(&whole.to_string()));
    }
    true
}

#[test]
#[ignore = "needs Python with the providers' SDKs"]
fn the_official_sdks_are_recorded_streamed_and_not() {
    let python = std::env::var("CUTLINE_SDK_PYTHON").expect("tests/run sets CUTLINE_SDK_PYTHON");
    let project = Project::with(&[]);
    let mut command = record(
        &project,
        &upstream(answer),
        &["-o", "log.jsonl", "--", &python, APP],
    );
    command.envs(
        ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY"].map(|name| (name, "SECRET-key")),
    );
    let ran: Ran = command.output().unwrap().into();
    assert_eq!(ran.exits(0).stdout, "Upstairs.\n".repeat(8));
    ran.says(&["recorded 8 exchanges", "clock"]);

    assert!(!project.read("log.jsonl").unwrap().contains("SECRET"));
    let trace = project
        .run(&["trace", "log.jsonl", "--json"])
        .exits(0)
        .json();
    let requests = list(&trace["requests"]);
    let models: Vec<_> = requests
        .iter()
        .step_by(2)
        .map(|request| &request["model"])
        .collect();
    assert_eq!(
        models,
        [
            "claude-sonnet-4-6",
            "gpt-4.1",
            "gpt-5.4",
            "gemini-3.8-flash"
        ]
    );
    for request in requests {
        assert_eq!(
            request["recorded"],
            json!({ "total": 2100, "read": 60, "written": 0, "output": 7 })
        );
    }
}
