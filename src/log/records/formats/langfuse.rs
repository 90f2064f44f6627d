//! Langfuse's observations, from the export of a trace or from its API.

use serde_json::Value;

use super::{Format, add_settings, body_of_input};
use crate::api::Usage;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{count, first, take, text, unwrapped};
use crate::log::records::{LogRecord, Loss, PassedOver, RawExchange, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "Langfuse",
    lists: &["observations", "data"],
    fits,
    read,
};

/// Each integration has its own names. Under these, the cached tokens are counted apart from `input`.
const READ_APART: [&str; 4] = [
    "cache_read_input_tokens",
    "input_cached_tokens",
    "input_cache_read",
    "cached_tokens",
];
const WRITTEN_APART: [&str; 2] = ["cache_creation_input_tokens", "input_cache_creation"];

fn fits(observation: &Value) -> bool {
    let is_in_capitals = |kind: &str| kind.chars().all(|letter| letter.is_ascii_uppercase());
    let is_dated = observation.get("startTime").is_some();
    observation["type"] == "GENERATION"
        || (is_dated && observation["type"].as_str().is_some_and(is_in_capitals))
}

fn read(mut observation: Value) -> Result<LogRecord, String> {
    if observation["type"] != "GENERATION" {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    if observation["level"] == "ERROR" {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    if observation["input"].is_null() {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    }
    let mut body = body_of_input(take(&mut observation, "/input"))?;
    add_settings(
        &mut body,
        unwrapped(take(&mut observation, "/modelParameters")),
    );
    lift_tools(&mut body);
    let model = text(first(&observation, &["model", "providedModelName"]));
    if model.as_ref().is_some_and(|name| name.contains("embed")) {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    let usage = recorded_usage(first(&observation, &["usageDetails", "usage"]));
    let exchange = RawExchange {
        body,
        reply: ReplySummary { model: None, usage },
        time: time::in_field(&observation, &["startTime"])?,
        model,
        lost: vec![Loss::Body, Loss::Markers],
        answer: take(&mut observation, "/output"),
        ..RawExchange::default()
    };
    http::record(exchange, &Value::Null)
}

/// The LangChain integration logs each tool's definition as a message at the end.
fn lift_tools(body: &mut Value) {
    let Some(messages) = body.get_mut("messages").and_then(Value::as_array_mut) else {
        return;
    };
    let is_definition = |message: &mut Value| {
        let content = &message["content"];
        message["role"] == "tool" && !first(content, &["function", "input_schema"]).is_null()
    };
    let tools: Vec<_> = messages
        .extract_if(.., is_definition)
        .map(|mut tool| take(&mut tool, "/content"))
        .collect();
    if !tools.is_empty() {
        body["tools"] = tools.into();
    }
}

fn recorded_usage(details: &Value) -> Option<Usage> {
    let Some(input) = count(&details["input"]) else {
        return reply::read_usage(details);
    };
    let output = count(&details["output"]);
    let read = count(first(details, &READ_APART));
    let written = count(first(details, &WRITTEN_APART));
    // Some integrations count them inside `input` all the same, which their `total` gives away.
    let is_inside = count(&details["total"]) == input.checked_add(output.unwrap_or(0));
    let apart = read.unwrap_or(0).saturating_add(written.unwrap_or(0));
    Some(reply::usage_of(
        if is_inside && apart <= input {
            input
        } else {
            input.saturating_add(apart)
        },
        read.or(count(&details["prompt_details.cache_read"])),
        written.or(count(&details["prompt_details.cache_write"])),
        output,
    ))
}
