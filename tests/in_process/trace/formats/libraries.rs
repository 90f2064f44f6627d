//! The logs of `tests/logs`, which real libraries wrote.

use serde_json::{Value, json};

use crate::cli::tests::support::{Project, list};
use crate::cli::tests::trace::bodies::{lines, traced};

fn log(name: &str) -> String {
    let folder = env!("CARGO_MANIFEST_DIR");
    std::fs::read_to_string(format!("{folder}/tests/logs/{name}.jsonl")).unwrap()
}

fn each(trace: &Value, pointer: &str) -> Vec<Value> {
    let field = |request: &Value| request.pointer(pointer).unwrap().clone();
    list(&trace["requests"]).iter().map(field).collect()
}

/// The two bodies that were sent, as far as they count.
fn sent(api: &str) -> Vec<Value> {
    let ferries = (0..140).map(|ferry| format!("Ferry {ferry} leaves on the hour."));
    let ferries = ferries.collect::<Vec<_>>().join(" ");
    let schema = json!({ "type": "object", "properties": { "pier": { "type": "string" } }, "required": ["pier"] });
    let tools = json!([{ "name": "next_ferry", "description": "Finds the next ferry.", "parameters": schema }]);
    let body = |turn: usize| {
        let system = format!("It is 14:0{turn}.\n{ferries}");
        let arguments = match api {
            "messages" | "gemini" => r#"{"pier":"north"}"#,
            _ => r#"{"pier": "north"}"#,
        };
        let call =
            json!({ "id": "c1", "function": { "name": "next_ferry", "arguments": arguments } });
        let messages = [
            json!({ "role": "system", "content": system }),
            json!({ "role": "user", "content": "When is the next ferry?" }),
            json!({ "role": "assistant", "tool_calls": [call] }),
            json!({ "role": "tool", "tool_call_id": "c1", "content": "At three." }),
        ];
        let (model, field) = match api {
            "chat" => ("gpt-4.1", "messages"),
            "responses" => ("gpt-6-luna", "input"),
            "messages" => ("claude-sonnet-5-5", "messages"),
            _ => ("gemini-3.8-flash", "messages"),
        };
        json!({ "model": model, "tools": tools, field: messages[..2 + 2 * turn] })
    };
    vec![body(0), body(1)]
}

#[test]
fn a_librarys_copy_counts_as_the_body_that_was_sent_and_keeps_its_usage() {
    for (name, api) in [
        ("litellm-chat", "chat"),
        ("litellm-responses", "responses"),
        ("litellm-messages", "messages"),
        ("langsmith-chat", "chat"),
        ("langsmith-responses", "responses"),
        ("langsmith-messages", "messages"),
        ("langsmith-langchain", "messages"),
        ("langfuse-chat", "chat"),
        ("langfuse-responses", "responses"),
        ("langfuse-langchain", "messages"),
        ("gemini-interactions", "gemini"),
    ] {
        let (trace, plain) = (traced(log(name)), traced(lines(&sent(api))));
        for field in ["/model", "/predicted/total", "/partial"] {
            assert_eq!(each(&trace, field), each(&plain, field), "{name}");
        }
        let written = if api == "gemini" { 0 } else { 100 };
        let usage = json!({ "total": 1500, "read": 1100, "written": written, "output": 40 });
        assert_eq!(each(&trace, "/recorded"), [usage.clone(), usage], "{name}");
        let tiers = Vec::from_iter((api == "chat").then_some("priority"));
        assert_eq!(trace["requests"][1]["tiers"], json!(tiers), "{name}");
        assert_eq!(trace["problems"], json!([]), "{name}");
        // The prompt is under Gemini's minimum.
        assert!(
            api == "gemini" || trace["findings"][0]["kind"] == "clock",
            "{name}"
        );
    }
}

#[test]
fn langsmith_keeps_geminis_system_text_and_tools_in_its_config() {
    let (trace, plain) = (
        traced(log("langsmith-gemini")),
        traced(lines(&sent("gemini"))),
    );
    assert_eq!(
        each(&trace, "/predicted/total")[0],
        each(&plain, "/predicted/total")[0]
    );
    assert_eq!(each(&trace, "/partial"), [false, false]);
    assert_eq!(each(&trace, "/recorded/output"), [40, 40]);
}

#[test]
fn the_anthropic_sdks_spans_are_read_unless_it_cut_them() {
    let trace = traced(log("anthropic-spans"));
    assert_eq!(each(&trace, "/recorded/written"), [100, 100]);
    assert_eq!(trace["findings"][0]["kind"], "clock");
    Project::with(&[("log", &log("anthropic-spans-cut"))])
        .run(&["trace", "log"])
        .exits(1)
        .says(&[
            "log:1: error",
            "log:2: error",
            "cut this span's prompt short",
        ]);
}

#[test]
fn what_litellm_loses_of_a_gemini_body_is_not_taken_for_the_prompt() {
    let trace = traced(log("litellm-gemini"));
    assert_eq!(trace["passed_over"], json!({ "no-prompt": 1 }));
    assert_eq!(trace["problems"][0]["rule"], "count-differs");
    assert_eq!(trace["findings"], json!([]));
}

#[test]
fn langfuses_blob_export_opens_as_json_lines_and_as_csv() {
    let usage = json!({ "input": 300, "input_cached_tokens": 1100, "input_cache_write_tokens": 100, "output": 10, "output_reasoning_tokens": 30, "total": 1540 });
    let row = |(body, hour): (&Value, u32)| {
        let input = json!({ "tools": body["tools"], "messages": body["messages"] });
        json!({
            "type": "GENERATION", "start_time": format!("2026-03-03 {hour}:00:00.000000"), "input": input.to_string(),
            "provided_model_name": "gpt-4.1", "usage_details": usage.to_string(),
        })
    };
    let body = &sent("chat")[0];
    let mut rows = [(body, 10), (body, 12)].map(row).to_vec();
    rows.push(rows[0].clone());
    rows[2]["type"] = json!("SPAN");
    let mut csv = "type,start_time,input,provided_model_name,usage_details\n".to_owned();
    for row in &rows {
        let cells = row.as_object().unwrap().values();
        let cells =
            cells.map(|cell| format!("\"{}\"", cell.as_str().unwrap().replace('"', "\"\"")));
        csv += &(cells.collect::<Vec<_>>().join(",") + "\n");
    }
    for export in [lines(&rows), csv] {
        let trace = traced(export);
        assert_eq!(each(&trace, "/model"), ["gpt-4.1", "gpt-4.1"]);
        assert_eq!(each(&trace, "/predicted/miss/cause"), ["cold", "expired"]);
        assert_eq!(
            trace["requests"][1]["recorded"],
            json!({ "total": 1500, "read": 1100, "written": 100, "output": 40 })
        );
        assert_eq!(trace["passed_over"], json!({ "no-model-request": 1 }));
    }
}
