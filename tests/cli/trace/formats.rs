//! One conversation of two requests, as each tool would log it. Every log must give the same answer.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::bodies::{asking, lines, marked, page, text, traced};
use crate::support::{Project, list};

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
    let usage = json!({ "input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": 7 });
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

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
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
            json!({ "total": 100, "read": 60, "written": 30, "output": 7 })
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

fn chat_messages(system: Value) -> Value {
    json!([{ "role": "system", "content": [system] }, { "role": "user", "content": "Where are the maps?" }])
}

#[test]
fn litellm_payloads_keep_their_tools() {
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 7, "cache_creation_input_tokens": 30, "prompt_tokens_details": { "cached_tokens": 60 } });
    let starts = [
        json!(EPOCHS[0] as f64 + 0.25),
        json!("2026-03-03 09:10:00.847371"),
    ];
    let mut calls = both(|index| {
        json!({
            "call_type": "acompletion", "model": MODEL, "messages": chat_messages(marked(text(&page(100)))),
            "model_parameters": { "max_tokens": 50 }, "startTime": starts[index], "response": { "usage": usage },
        })
    });
    let without = opens(lines(&calls), json!("expired"), &["body"]);
    calls[0]["model_parameters"]["tools"] =
        json!([{ "type": "function", "function": { "name": "renew", "parameters": {} } }]);
    let total = |trace: &Value| trace["requests"][0]["predicted"]["total"].as_u64().unwrap();
    assert!(total(&traced(lines(&calls))) > total(&without) + 490);
}

#[test]
fn a_langfuse_export_is_not_blamed_for_markers_that_it_does_not_keep() {
    let usages = [
        json!({ "input": 10, "output": 7, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "total": 107 }),
        json!({ "input": 100, "output": 7, "prompt_details.cache_read": 60, "prompt_details.cache_write": 30 }),
    ];
    let mut observations = both(|index| {
        let input = chat_messages(text(&page(100))).to_string();
        json!({ "type": "GENERATION", "model": MODEL, "input": input, "startTime": TIMES[index], "usageDetails": usages[index] })
    });
    observations
        .push(json!({ "type": "SPAN", "input": "Where are the maps?", "startTime": TIMES[0] }));
    let log = indented(
        json!({ "id": "t1", "input": "Where are the maps?", "observations": observations }),
    );
    let trace = opens(&log, json!("unknown"), &["markers", "body"]);
    assert_eq!(
        (&trace["findings"], &trace["totals"]["cost"]),
        (&json!([]), &Value::Null)
    );
    Project::with(&[("log", &log)])
        .run(&["trace", "log"])
        .prints(&["does not keep cache markers", "Passed over: 1 "]);
}

#[test]
fn langsmith_runs_whole_or_in_halves() {
    let details = json!({ "cache_read": 60, "cache_creation": 30 });
    let outputs = json!({ "usage_metadata": { "input_tokens": 100, "output_tokens": 7, "input_token_details": details } });
    let posts = both(
        |index| json!({ "id": index.to_string(), "run_type": "llm", "inputs": body(), "start_time": TIMES[index].trim_end_matches('Z') }),
    );
    let patches = both(|index| json!({ "id": index.to_string(), "outputs": outputs }));
    opens(
        indented(json!({ "post": posts, "patch": patches })),
        json!("expired"),
        &[],
    );

    let message = |class: &str, content: &str| json!({ "lc": 1, "id": ["langchain", class], "kwargs": { "content": content } });
    let runs = both(|index| {
        let messages = [[
            message("SystemMessage", &page(100)),
            message("HumanMessage", "Where are the maps?"),
        ]];
        let extra = json!({ "invocation_params": { "model": MODEL } });
        json!({ "run_type": "llm", "inputs": { "messages": messages }, "extra": extra, "outputs": outputs, "start_time": TIMES[index] })
    });
    opens(lines(&runs), json!("unknown"), &["markers", "body"]);
}

#[test]
fn a_helicone_export_as_json_or_csv() {
    let rows = both(
        |index| json!({ "request_body": body(), "request_created_at": TIMES[index], "response_body": reply() }),
    );
    opens(indented(json!(rows)), json!("expired"), &[]);
    let quoted = body().to_string().replace('"', "\"\"");
    let header = "request_created_at;request_body;prompt_tokens;prompt_cache_read_tokens;prompt_cache_write_tokens;completion_tokens";
    let rows = both(|index| format!("{};\"{quoted}\";10;60;30;7\r\n", TIMES[index]));
    let trace = opens(
        format!("{header}\r\n{}", rows.concat()),
        json!("expired"),
        &[],
    );
    assert_eq!(trace["requests"][1]["line"], 3);
    let retitled = header.replace("request_body", "Request Body");
    let trace = opens(
        format!("sep=;\n{retitled}\n{}", rows.concat()),
        json!("expired"),
        &[],
    );
    assert_eq!(trace["requests"][1]["line"], 4);
}

#[test]
fn opentelemetry_spans_of_both_conventions() {
    let export = |attributes: &[(&str, Value)]| {
        let typed = |(key, value): &(&str, Value)| match value {
            Value::Number(count) => {
                json!({ "key": key, "value": { "intValue": count.to_string() } })
            }
            other => json!({ "key": key, "value": { "stringValue": other } }),
        };
        let attributes: Value = attributes.iter().map(typed).collect();
        let spans = both(
            |index| json!({ "spanId": "a", "startTimeUnixNano": format!("{}000000000", EPOCHS[index]), "attributes": attributes }),
        );
        json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": spans }] }] }).to_string()
    };
    let parts = |content: &str| json!([{ "type": "text", "content": content }]);
    let gen_ai = [
        ("gen_ai.request.model", json!(MODEL)),
        ("gen_ai.usage.input_tokens", json!(100)),
        ("gen_ai.usage.output_tokens", json!(7)),
        ("gen_ai.usage.cache_read.input_tokens", json!(60)),
        ("gen_ai.usage.cache_creation.input_tokens", json!(30)),
        (
            "gen_ai.system_instructions",
            json!(parts(&page(100)).to_string()),
        ),
        (
            "gen_ai.input.messages",
            json!(json!([{ "role": "user", "parts": parts("Where are the maps?") }]).to_string()),
        ),
    ];
    opens(export(&gen_ai), json!("unknown"), &["markers", "body"]);
    Project::with(&[("log", &export(&gen_ai[..5]))])
        .run(&["trace", "log"])
        .is_refused(&["2 logged without the prompt"]);
    let open_inference = [
        ("openinference.span.kind", json!("LLM")),
        ("input.value", json!(body().to_string())),
        ("llm.token_count.prompt", json!(100)),
        ("llm.token_count.completion", json!(7)),
        ("llm.token_count.prompt_details.cache_read", json!(60)),
        ("llm.token_count.prompt_details.cache_write", json!(30)),
    ];
    opens(export(&open_inference), json!("expired"), &[]);
}

#[test]
fn an_indented_array_or_bodies_in_a_row() {
    let pairs = both(
        |index| json!({ "request": body(), "response": reply(), "timestamp": EPOCHS[index] * 1000 }),
    );
    opens(indented(json!(pairs)), json!("expired"), &[]);
    opens(
        indented(pairs[0].clone()) + "\n" + &indented(pairs[1].clone()),
        json!("expired"),
        &[],
    );
    assert_eq!(list(&traced(indented(body()))["requests"]).len(), 1);
}

#[test]
fn bedrock_converse_with_the_model_in_its_url_and_a_binary_stream() {
    let usage = json!({ "usage": { "inputTokens": 10, "cacheReadInputTokens": 60, "cacheWriteInputTokens": 30, "outputTokens": 7 } });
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

#[test]
fn an_unknown_format_gets_one_message_that_lists_the_known_ones() {
    for log in [
        "12:00 started\n12:01 stopped\n",
        "{\"level\": \"info\"}\n{\"level\": \"info\"}\n",
        "[\n  1,\n  2\n]",
    ] {
        let ran = Project::with(&[("log", log)]).run(&["trace", "log"]);
        ran.is_refused(&["no format that cutline knows", "HAR", "Langfuse", "VCR"]);
        assert_eq!(ran.stderr.matches("error").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn a_broken_document_is_refused_at_its_line() {
    let project = Project::with(&[
        ("cut.json", "[\n  {\"model\": \"gpt-4o\",\n  oops"),
        ("cut.yaml", "interactions:\n- request:\n    body: 'a\n"),
    ]);
    project
        .run(&["trace", "cut.json"])
        .is_refused(&["cut.json:3", "not valid JSON"]);
    project
        .run(&["trace", "cut.yaml"])
        .is_refused(&["cut.yaml:", "YAML"]);
}

#[test]
fn a_key_in_a_log_is_never_shown() {
    let request =
        r#"{"headers": {"x-api-key": "SECRET"}, "model": "desk-model", "input": "Maps?"}"#;
    for (log, code) in [
        (format!("{request}\n"), 0),
        (format!("[\n{request} oops"), 2),
    ] {
        let ran = Project::with(&[("log", &log)]).run(&["trace", "log"]);
        assert!(
            !ran.exits(code).says(&["log:"]).stderr.contains("SECRET"),
            "{}",
            ran.stderr
        );
    }
}
