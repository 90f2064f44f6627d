//! LangSmith's runs, as exported or as sent to it: first in `post`, and again in `patch` once they have ended.

use serde_json::{Value, json};

use super::{Format, prompt};
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{count, first, items, take, text, unwrapped_whole};
use crate::log::records::{LogRecord, Loss, PassedOver, RawExchange, counts, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "LangSmith",
    lists: &["runs", "post", "patch"],
    fits,
    read,
};

fn fits(run: &Value) -> bool {
    let has = |key: &str| run.get(key).is_some();
    has("run_type") || (has("inputs") && has("start_time")) || (has("id") && has("outputs"))
}

fn read(mut run: Value) -> Result<LogRecord, String> {
    let id = text(&run["id"]);
    let reply = reply_of(&run["outputs"]);
    let is_patch =
        run["inputs"].is_null() || (run["run_type"].is_null() && run["start_time"].is_null());
    if let Some(id) = id.clone().filter(|_| is_patch) {
        return Ok(LogRecord::Reply { id, reply });
    }
    if run["run_type"].as_str().is_some_and(|kind| kind != "llm") {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    if run["error"].as_str().is_some_and(|error| !error.is_empty()) {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    let inputs = unwrapped_whole(take(&mut run, "/inputs"))?;
    // A wrapped client logs the call's own arguments. LangChain logs its messages, in a list for each prompt.
    let (body, lost) = if let Some(messages) = inputs["messages"][0].as_array() {
        let messages = messages.iter().map(chat_message).collect();
        let body = prompt::body(messages, take(&mut run, "/extra/invocation_params"))?;
        (body, vec![Loss::Body, Loss::Markers])
    } else {
        // Gemini's client is the one whose arguments it rewrites.
        let is_rewritten = run["extra"]["metadata"]["ls_provider"] == "google";
        (
            prompt::body(inputs, Value::Null)?,
            Vec::from_iter(is_rewritten.then_some(Loss::Body)),
        )
    };
    if !prompt::has_prompt(&body) {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    }
    let exchange = RawExchange {
        body,
        reply,
        time: time::in_field(&run, &["start_time"])?,
        model: text(&run["extra"]["metadata"]["ls_model_name"]),
        id,
        lost,
        answer: take(&mut run, "/outputs"),
        ..RawExchange::default()
    };
    http::record(exchange, &Value::Null)
}

/// One of LangChain's messages, in the Chat shape.
fn chat_message(message: &Value) -> Value {
    let fields = first(message, &["kwargs", "data"]);
    if fields.is_null() {
        return message.clone();
    }
    let class = items(&message["id"]).last().unwrap_or(&message["type"]);
    let role = match class.as_str().unwrap_or_default().trim_end_matches("Chunk") {
        "SystemMessage" | "system" => "system",
        "AIMessage" | "ai" => "assistant",
        "ToolMessage" | "tool" => "tool",
        _ => "user",
    };
    // Claude's calls are in the content already.
    let has_calls = items(&fields["content"])
        .iter()
        .any(|block| block["type"] == "tool_use");
    let calls = items(&fields["tool_calls"]).iter().filter(|_| !has_calls);
    let calls: Value = calls
        .map(|call| json!({ "id": call["id"], "function": { "name": call["name"], "arguments": call["args"] } }))
        .collect();
    json!({ "role": role, "content": fields["content"], "tool_calls": calls, "tool_call_id": fields["tool_call_id"] })
}

fn reply_of(outputs: &Value) -> ReplySummary {
    let usage = match &outputs["usage_metadata"] {
        Value::Null => &outputs["generations"][0][0]["message"]["kwargs"]["usage_metadata"],
        usage => usage,
    };
    let mut reply = ReplySummary::stored(outputs, &Value::Null);
    if let Some(input) = count(&usage["input_tokens"]).filter(|input| *input > 0) {
        let details = &usage["input_token_details"];
        // Gemini's thinking is in the total and not in the output.
        let rest = count(&usage["total_tokens"]).and_then(|total| total.checked_sub(input));
        let output = count(&usage["output_tokens"]).max(rest);
        reply.usage = Some(reply::usage_of(
            input,
            counts::read(details),
            counts::written(details),
            output,
        ));
    }
    reply
}
