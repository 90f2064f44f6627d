//! LiteLLM's standard logging payload. Its messages have the Chat shape, whichever provider they went to.

use serde_json::{Value, json};

use super::{Format, add_settings, body_of_input};
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{count, take, text, unwrapped};
use crate::log::records::{LogRecord, Loss, PassedOver, RawExchange, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "LiteLLM",
    lists: &[],
    fits: |call| call.get("model_parameters").is_some() && call.get("messages").is_some(),
    read,
};

/// A call's type has one of these in it if it asks a model for a reply.
const CALL_TYPES: [&str; 4] = ["completion", "responses", "messages", "generate_content"];
/// What stands for the prompt when message logging is turned off.
const REDACTED: &str = "redacted-by-litellm";

fn read(mut call: Value) -> Result<LogRecord, String> {
    let call_type = call["call_type"].as_str().unwrap_or("completion");
    // A hit in LiteLLM's own cache of replies never reaches the provider.
    if call["cache_hit"] == true || !CALL_TYPES.iter().any(|known| call_type.contains(known)) {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    if call["status"] == "failure" {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    if call["messages"].is_null() || call["messages"][0]["content"] == REDACTED {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    }
    let mut body = body_of_input(take(&mut call, "/messages"))?;
    add_settings(&mut body, json!({ "model": call["model"] }));
    add_settings(&mut body, unwrapped(take(&mut call, "/model_parameters")));
    let mut reply = ReplySummary::stored(&call["response"], &Value::Null);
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
