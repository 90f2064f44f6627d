//! Logs that hold each request as it was sent: cassettes, HAR files, batches and the like.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{DATES, EPOCHS, TIMES, URL, body, both, indented, opens, reply, stream, vcr};
use crate::cli::tests::support::Project;
use crate::cli::tests::trace::bodies::{gzip, lines, page, traced};

#[test]
fn a_vcr_cassette_plain_or_packed() {
    for log in [
        vcr().into_bytes(),
        gzip(&vcr()),
        format!("\u{feff}---\n{}", vcr())
            .replace('\n', "\r\n")
            .into_bytes(),
    ] {
        let trace = opens(log, json!("expired"), &[]);
        assert_eq!(
            trace["passed_over"],
            json!({ "no-model-request": 2, "failed": 1 })
        );
    }
    let trace = traced(vcr());
    assert_eq!(
        [0, 1].map(|index| trace["requests"][index]["line"].clone()),
        [2, 51]
    );
}

#[test]
fn a_cassette_with_parsed_bodies_says_that_keys_are_sorted() {
    let interaction = format!(
        "- request:\n    parsed_body: {}\n    uri: {URL}\n  response:\n    parsed_body: {}\n",
        body(),
        reply()
    );
    opens(
        format!("interactions:\n{interaction}{interaction}"),
        Value::Null,
        &["times", "key-order"],
    );
}

#[test]
fn a_go_vcr_cassette() {
    let interactions = both(|index| {
        format!(
            "- id: {index}\n  request:\n    body: '{}'\n    url: {URL}\n  response:\n    body: {}\n    code: 200\n    headers:\n      Date: ['{}']\n",
            body(),
            json!(stream()),
            DATES[index]
        )
    });
    opens(
        format!("version: 2\ninteractions:\n{}", interactions.concat()),
        json!("expired"),
        &[],
    );
}

#[test]
fn an_httpmock_cassette() {
    let mock = format!(
        "when:\n  path: /v1/messages\n  body: '{}'\nthen:\n  status: 200\n  body: '{}'\n",
        body(),
        reply()
    );
    opens(format!("{mock}---\n{mock}"), Value::Null, &["times"]);
}

#[test]
fn a_har_file_indented_or_on_one_line() {
    let replies = [
        stream(),
        json!([BASE64_STANDARD.encode(gzip(&reply().to_string()))]).to_string(),
    ];
    let mut entries = both(|index| {
        json!({
            "startedDateTime": TIMES[index], "time": 812,
            "request": { "url": URL, "postData": { "text": body().to_string() } },
            "response": { "status": 200, "content": { "text": replies[index] } },
        })
    });
    entries.push(json!({ "startedDateTime": TIMES[1], "request": { "url": "https://example.com/logo.png" }, "response": {} }));
    let har = json!({ "log": { "version": "1.2", "pages": [], "entries": entries } });
    for log in [har.to_string(), indented(har)] {
        assert_eq!(
            opens(log, json!("expired"), &[])["passed_over"],
            json!({ "no-model-request": 1 })
        );
    }
}

#[test]
fn a_claude_trace_log() {
    let replies = [json!({ "body": reply() }), json!({ "body_raw": stream() })];
    let pairs = both(
        |index| json!({ "request": { "timestamp": EPOCHS[index], "url": URL, "body": body() }, "response": replies[index] }),
    );
    opens(lines(&pairs), json!("expired"), &[]);
}

#[test]
fn batch_files_with_their_results() {
    let id = |index| format!("job-{index}");
    let anthropic = [
        both(|index| json!({ "custom_id": id(index), "params": body() })),
        both(
            |index| json!({ "custom_id": id(1 - index), "result": { "type": "succeeded", "message": reply() } }),
        ),
    ];
    let openai = [
        both(
            |index| json!({ "custom_id": id(index), "method": "POST", "url": "/v1/chat/completions", "body": body() }),
        ),
        both(
            |index| json!({ "custom_id": id(1 - index), "response": { "status_code": 200, "body": reply() } }),
        ),
    ];
    for [requests, results] in [anthropic, openai] {
        let joined = opens(
            lines(&requests) + &lines(&results),
            Value::Null,
            &["times", "order"],
        );
        let project = Project::with(&[
            ("in.jsonl", &lines(&requests)),
            ("out.jsonl", &lines(&results)),
        ]);
        let apart = project
            .run(&["trace", "in.jsonl", "out.jsonl", "--json"])
            .exits(0)
            .json();
        assert_eq!(apart["requests"], joined["requests"]);
        project
            .run(&["trace", "out.jsonl"])
            .is_refused(&["only results", "requests"]);
    }
}

#[test]
fn bedrock_converse_with_the_model_in_its_url_and_a_binary_stream() {
    let usage = json!({ "usage": { "inputTokens": 200, "cacheReadInputTokens": 1200, "cacheWriteInputTokens": 600, "outputTokens": 7 } });
    let payload = usage.to_string().into_bytes();
    let frame = [
        &(payload.len() as u32 + 16).to_be_bytes()[..],
        &[0; 8],
        &payload,
        &[0; 4],
    ]
    .concat();
    let replies = [usage.clone(), json!(BASE64_STANDARD.encode(frame))];
    let mut request = json!({
        "system": [{ "text": page(100) }, { "cachePoint": { "type": "default" } }],
        "messages": [{ "role": "user", "content": [{ "text": "Where are the maps?" }] }],
    });
    let url = "https://bedrock.example/model/us.anthropic.claude-sonnet-4-6-v1%3A0/converse";
    let pairs = both(|index| json!({ "url": url, "request": request, "response": replies[index] }));
    let trace = opens(lines(&pairs), Value::Null, &["times"]);
    assert!(trace["requests"][1]["predicted"]["read"].as_u64() > Some(1024));

    // The same conversation in Anthropic's own shape has the same count.
    let schema = json!({ "type": "object" });
    request["toolConfig"] =
        json!({ "tools": [{ "toolSpec": { "name": "find", "inputSchema": { "json": schema } } }] });
    request["messages"] = json!([
        { "role": "assistant", "content": [{ "toolUse": { "toolUseId": "t1", "name": "find", "input": { "card": 7 } } }] },
        { "role": "user", "content": [{ "toolResult": { "toolUseId": "t1", "content": [{ "text": "Upstairs." }] } }] },
    ]);
    let mut own = body();
    own["tools"] = json!([{ "name": "find", "input_schema": schema }]);
    own["messages"] = json!([
        { "role": "assistant", "content": [{ "type": "tool_use", "id": "t1", "name": "find", "input": { "card": 7 } }] },
        { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "t1", "content": "Upstairs." }] },
    ]);
    let trace = traced(lines(&[own, json!({ "url": url, "request": request })]));
    let [own, converse] = [0, 1].map(|index| &trace["requests"][index]["predicted"]);
    assert_eq!(
        (&converse["total"], &converse["read"]),
        (&own["total"], &own["written"])
    );
}
