//! OpenTelemetry spans, with the attributes of GenAI, OpenInference or Langfuse.

use serde_json::{Map, Value, json};

use super::{Format, langfuse, prompt};
use crate::api::{Tiers, Usage};
use crate::log::records::reply::ReplySummary;
use crate::log::records::unread::Unread;
use crate::log::records::values::{count, first, items, text, unwrapped_whole};
use crate::log::records::{LogRecord, Loss, PassedOver, RawExchange, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "OpenTelemetry spans",
    lists: &["resourceSpans", "scopeSpans", "spans"],
    fits,
    read,
};

const START: [&str; 3] = ["startTimeUnixNano", "start_time", "startTime"];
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
const WRITTEN: [&str; 4] = [
    "gen_ai.usage.cache_write.input_tokens",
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
    if let Some(observation) = langfuse::observation_in(&attributes, first(&span, &START)) {
        return langfuse::read(observation);
    }
    if !asks_model(&attributes) {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    let status = first(&span["status"], &["code", "status_code"]);
    if count(status) == Some(2) || status.as_str().is_some_and(|code| code.ends_with("ERROR")) {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    if attributes["anthropic.content.truncated"] == true {
        return Err("the SDK cut this span's prompt short, at ANTHROPIC_OPEN_TELEMETRY_TRACES_MAX_CONTENT_BYTES".to_owned());
    }
    let (body, lost) = if !attributes["gen_ai.input.messages"].is_null() {
        (body_of(&attributes)?, vec![Loss::Body, Loss::Markers])
    } else if !attributes["input.value"].is_null() {
        // OpenInference keeps the call's own arguments, markers and all.
        (
            prompt::body(attributes["input.value"].clone(), Value::Null)?,
            Vec::new(),
        )
    } else {
        let why = Unread::of_span(&attributes).map_or(PassedOver::NoPrompt, PassedOver::Unread);
        return Ok(LogRecord::PassedOver(why));
    };
    let exchange = RawExchange {
        body,
        reply: ReplySummary {
            model: text(&attributes["gen_ai.response.model"]),
            usage: recorded_usage(&attributes),
            tiers: tiers_in(&attributes),
            ..ReplySummary::default()
        },
        time: time::in_field(&span, &START)?,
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
    let system = json!({ "role": "system", "parts": parsed("gen_ai.system_instructions")? });
    let turns = parsed("gen_ai.input.messages")?;
    let messages = [&system]
        .into_iter()
        .filter(|system| !system["parts"].is_null());
    let messages: Value = messages
        .chain(items(&turns))
        .map(prompt::message_of_parts)
        .collect();
    Ok(json!({ "tools": parsed("gen_ai.tool.definitions")?, "messages": messages }))
}

/// Each provider has these under its own name, as in `openai.response.service_tier`.
fn tiers_in(attributes: &Value) -> Tiers {
    let on_side = |is_request: bool| {
        let all = attributes.as_object().into_iter().flatten();
        let own = all.filter(|(key, _)| key.contains(".request.") == is_request);
        let named = own.filter_map(|(key, value)| Some((key.rsplit_once('.')?.1, value)));
        let words = named.filter(|(_, value)| value.as_str().is_some_and(|word| word.len() < 20));
        Tiers::of(&words.map(|(name, word)| (name, word.clone())).collect())
    };
    on_side(false).or(on_side(true))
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
