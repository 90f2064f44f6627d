//! OpenTelemetry spans, with the GenAI or the OpenInference attributes.

use serde_json::{Map, Value, json};

use super::{Format, body_of_input};
use crate::api::Usage;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{count, first, items, text, unwrapped_whole};
use crate::log::records::{LogRecord, Loss, PassedOver, RawExchange, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "OpenTelemetry spans",
    lists: &["resourceSpans", "scopeSpans", "spans"],
    fits,
    read,
};

const MODEL: [&str; 2] = ["gen_ai.request.model", "llm.model_name"];
const INPUT: [&str; 3] = [
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "llm.token_count.prompt",
];
const OUTPUT: [&str; 3] = [
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
];
const READ: [&str; 3] = [
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
];
const WRITTEN: [&str; 3] = [
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "llm.token_count.prompt_details.cache_write",
];

/// A span, or only its attributes.
fn fits(span: &Value) -> bool {
    let has = |key: &str| span.get(key).is_some();
    has("spanId") || (has("attributes") && !has("request")) || MODEL.into_iter().any(has)
}

fn read(span: Value) -> Result<LogRecord, String> {
    let attributes = match &span["attributes"] {
        Value::Null => span.clone(),
        Value::Array(pairs) => object_of(pairs),
        attributes => attributes.clone(),
    };
    if !asks_model(&attributes) {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    let status = first(&span["status"], &["code", "status_code"]);
    if count(status) == Some(2) || status.as_str().is_some_and(|code| code.ends_with("ERROR")) {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    let (body, lost) = if !attributes["gen_ai.input.messages"].is_null() {
        (body_of(&attributes)?, vec![Loss::Body, Loss::Markers])
    } else if !attributes["input.value"].is_null() {
        // OpenInference keeps the call's own arguments, markers and all.
        (
            body_of_input(attributes["input.value"].clone())?,
            Vec::new(),
        )
    } else {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    };
    let exchange = RawExchange {
        body,
        reply: ReplySummary {
            model: text(&attributes["gen_ai.response.model"]),
            usage: recorded_usage(&attributes),
        },
        time: time::in_field(&span, &["startTimeUnixNano", "start_time", "startTime"])?,
        model: text(first(&attributes, &MODEL)),
        lost,
        answer: first(&attributes, &["gen_ai.output.messages", "output.value"]).clone(),
        ..RawExchange::default()
    };
    http::record(exchange, &Value::Null)
}

/// An agent's span may repeat the prompt and the usage of the model's span inside it.
fn asks_model(attributes: &Value) -> bool {
    match first(
        attributes,
        &["gen_ai.operation.name", "openinference.span.kind"],
    )
    .as_str()
    {
        Some(kind) => ["chat", "generate_content", "text_completion", "LLM"].contains(&kind),
        None => !first(attributes, &MODEL).is_null(),
    }
}

/// OTLP writes an object as a list of `{key, value}`, and wraps each value in the name of its type.
fn object_of(pairs: &[Value]) -> Value {
    let field = |pair: &Value| Some((text(&pair["key"])?, plain(&pair["value"])));
    pairs.iter().filter_map(field).collect::<Map<_, _>>().into()
}

fn plain(typed: &Value) -> Value {
    match typed.as_object().and_then(|typed| typed.iter().next()) {
        Some((kind, list)) if kind == "arrayValue" => {
            items(&list["values"]).iter().map(plain).collect()
        }
        Some((kind, object)) if kind == "kvlistValue" => object_of(items(&object["values"])),
        Some((_, value)) => value.clone(),
        None => Value::Null,
    }
}

/// The prompt as a body of messages with blocks.
fn body_of(attributes: &Value) -> Result<Value, String> {
    let parsed = |key: &str| unwrapped_whole(attributes[key].clone());
    let blocks = |parts: &Value| match parts {
        Value::Array(parts) => parts.iter().map(block_of).collect(),
        other => other.clone(),
    };
    let message = |message: &Value| {
        let role = match &message["role"] {
            role if role == "tool" => json!("user"),
            role if role == "model" => json!("assistant"),
            role => role.clone(),
        };
        json!({ "role": role, "content": blocks(first(message, &["parts", "content"])) })
    };
    let mut messages = Vec::new();
    let system = parsed("gen_ai.system_instructions")?;
    if !system.is_null() {
        messages.push(json!({ "role": "system", "content": blocks(&system) }));
    }
    let turns = parsed("gen_ai.input.messages")?;
    messages.extend(items(&turns).iter().map(message));
    let tools = parsed("gen_ai.tool.definitions")?;
    Ok(json!({ "tools": tools, "messages": messages }))
}

fn block_of(part: &Value) -> Value {
    match part["type"].as_str() {
        Some("text") => json!({ "type": "text", "text": first(part, &["content", "text"]) }),
        Some("tool_call") => {
            json!({ "type": "tool_use", "id": part["id"], "name": part["name"], "input": part["arguments"] })
        }
        Some("tool_call_response") => {
            let result = first(part, &["response", "result"]);
            let content = text(result).unwrap_or_else(|| result.to_string());
            json!({ "type": "tool_result", "tool_use_id": part["id"], "content": content })
        }
        _ => part.clone(),
    }
}

fn recorded_usage(attributes: &Value) -> Option<Usage> {
    let field = |keys: &[&str]| count(first(attributes, keys));
    Some(reply::usage_from_input(
        field(&INPUT)?,
        field(&READ),
        field(&WRITTEN),
        field(&OUTPUT),
    ))
}
