//! LiteLLM's standard logging payload. Its messages have the shape of the API that LiteLLM was called with.

use serde_json::Value;

use super::{Format, prompt};
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{count, take, text};
use crate::log::records::{LogRecord, Loss, PassedOver, RawExchange, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "LiteLLM",
    lists: &[],
    fits: |call| call.get("model_parameters").is_some() && call.get("messages").is_some(),
    read,
};

/// A call's type has one of these in it if it asks a model for a reply.
const CALL_TYPES: [&str; 4] = ["completion", "responses", "messages", "generate_content"];
/// What stands for the prompt when message logging is turned off, and for one that was sent in Gemini's own shape.
const NO_PROMPTS: [&str; 2] = ["redacted-by-litellm", "default-message-value"];

fn read(mut call: Value) -> Result<LogRecord, String> {
    let call_type = call["call_type"].as_str().unwrap_or("completion");
    // A hit in LiteLLM's own cache of replies never reaches the provider.
    if call["cache_hit"] == true || !CALL_TYPES.iter().any(|known| call_type.contains(known)) {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    if call["status"] == "failure" {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    let opening = &call["messages"][0]["content"];
    if call["messages"].is_null() || NO_PROMPTS.iter().any(|stand_in| opening == stand_in) {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    }
    let is_responses = call_type.contains("responses");
    let mut body = prompt::body(
        take(&mut call, "/messages"),
        take(&mut call, "/model_parameters"),
    )?;
    if is_responses {
        prompt::to_responses(&mut body);
    }
    if call["model"].is_string() {
        body["model"] = call["model"].clone();
    }
    let mut reply = ReplySummary::stored(&call["response"], &Value::Null);
    // It is there even where the reply is not logged.
    let usage = reply::read_usage(&call["metadata"]["usage_object"]);
    reply.usage = reply.usage.or(usage);
    if reply.usage.is_none() {
        let output = count(&call["completion_tokens"]);
        reply.usage =
            count(&call["prompt_tokens"]).map(|total| reply::usage_of(total, None, None, output));
    }
    let exchange = RawExchange {
        body,
        reply,
        time: time::in_field(&call, &["startTime"])?,
        model: text(&call["model_group"]),
        lost: vec![Loss::Body],
        answer: take(&mut call, "/response"),
        ..RawExchange::default()
    };
    http::record(exchange, &Value::Null)
}
