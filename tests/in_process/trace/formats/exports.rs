//! The exports of gateways and tracing tools, which hold their own copy of each prompt.

use serde_json::{Value, json};

use super::{EPOCHS, MODEL, TIMES, body, both, indented, opens, reply};
use crate::cli::tests::support::Project;
use crate::cli::tests::trace::bodies::{lines, marked, page, text, traced};

fn chat_messages(system: Value) -> Value {
    json!([{ "role": "system", "content": [system] }, { "role": "user", "content": "Where are the maps?" }])
}

#[test]
fn litellm_payloads_keep_their_tools() {
    let usage = json!({ "prompt_tokens": 2000, "completion_tokens": 7, "cache_creation_input_tokens": 600, "prompt_tokens_details": { "cached_tokens": 1200 } });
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
        json!({ "input": 200, "output": 7, "cache_read_input_tokens": 1200, "cache_creation_input_tokens": 600, "total": 2007 }),
        json!({ "input": 2000, "output": 7, "prompt_details.cache_read": 1200, "prompt_details.cache_write": 600 }),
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
    let details = json!({ "cache_read": 1200, "cache_creation": 600 });
    let outputs = json!({ "usage_metadata": { "input_tokens": 2000, "output_tokens": 7, "input_token_details": details } });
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
    let rows = both(|index| format!("{};\"{quoted}\";200;1200;600;7\r\n", TIMES[index]));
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
        ("gen_ai.usage.input_tokens", json!(2000)),
        ("gen_ai.usage.output_tokens", json!(7)),
        ("gen_ai.usage.cache_read.input_tokens", json!(1200)),
        ("gen_ai.usage.cache_creation.input_tokens", json!(600)),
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
        ("llm.token_count.prompt", json!(2000)),
        ("llm.token_count.completion", json!(7)),
        ("llm.token_count.prompt_details.cache_read", json!(1200)),
        ("llm.token_count.prompt_details.cache_write", json!(600)),
    ];
    opens(export(&open_inference), json!("expired"), &[]);
}

#[test]
fn a_prompt_that_the_tracing_tool_cut_short_is_not_counted_as_words() {
    let cut = |value: Value| format!("{}...", &value.to_string()[..40]);
    let (whole, turns) = (cut(body()), cut(body()["messages"].clone()));
    let said = json!([{ "role": "user", "content": "Maps?" }]);
    let log = lines(&[
        body(),
        json!({ "spanId": "a", "attributes": { "llm.model_name": MODEL, "input.value": whole } }),
        json!({ "gen_ai.request.model": MODEL, "gen_ai.input.messages": turns }),
        json!({ "gen_ai.request.model": MODEL, "gen_ai.input.messages": said, "gen_ai.system_instructions": turns }),
        json!({ "type": "GENERATION", "model": MODEL, "input": turns }),
        json!({ "type": "GENERATION", "model": MODEL, "input": "[urgent] {name} wants maps" }),
    ]);
    let ran = Project::with(&[("log", &log)]).run(&["trace", "log"]);
    assert_eq!(ran.stderr.matches("is not whole").count(), 4);
    assert!(ran.stdout.contains("2 requests"), "{}", ran.stdout);
}
