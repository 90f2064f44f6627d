//! Langfuse's observations, from its exports, from its API, or as its SDK sends them.

use serde_json::{Value, json};

use super::{Format, prompt};
use crate::api::Usage;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{count, first, take, text, unwrapped};
use crate::log::records::{LogRecord, Loss, PassedOver, RawExchange, counts, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "Langfuse",
    lists: &["observations", "data"],
    fits,
    read,
};

/// Its API has camel case, and its exports to blob storage have snake case.
const START: [&str; 2] = ["startTime", "start_time"];
const MODEL: [&str; 3] = ["model", "providedModelName", "provided_model_name"];
const SETTINGS: [&str; 2] = ["modelParameters", "model_parameters"];
const USAGE: [&str; 3] = ["usageDetails", "usage_details", "usage"];

fn fits(observation: &Value) -> bool {
    let is_in_capitals = |kind: &str| kind.chars().all(|letter| letter.is_ascii_uppercase());
    let is_dated = START.iter().any(|key| observation.get(key).is_some());
    observation["type"] == "GENERATION"
        || (is_dated && observation["type"].as_str().is_some_and(is_in_capitals))
}

/// The observation that a span of its SDK stands for. A span that has GenAI's prompt is read as any other.
pub(super) fn observation_in(attributes: &Value, start: &Value) -> Option<Value> {
    let field = |name: &str| &attributes[format!("langfuse.observation.{name}")];
    let kind = field("type")
        .as_str()
        .filter(|_| attributes["gen_ai.input.messages"].is_null())?;
    Some(json!({
        "type": kind.to_uppercase(),
        "startTime": start,
        "level": field("level"),
        "input": field("input"),
        "model": field("model.name"),
        "modelParameters": field("model.parameters"),
        "usageDetails": field("usage_details"),
    }))
}

pub(super) fn read(mut observation: Value) -> Result<LogRecord, String> {
    if observation["type"] != "GENERATION" {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    if observation["level"] == "ERROR" {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    if observation["input"].is_null() || observation["input"] == "" {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    }
    let settings = first(&observation, &SETTINGS).clone();
    let mut body = prompt::body(take(&mut observation, "/input"), settings)?;
    lift_tools(&mut body);
    let model = text(first(&observation, &MODEL));
    if model.as_ref().is_some_and(|name| name.contains("embed")) {
        return Ok(LogRecord::PassedOver(PassedOver::NoModelRequest));
    }
    if !prompt::has_prompt(&body) {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    }
    let usage = recorded_usage(&unwrapped(first(&observation, &USAGE).clone()));
    let exchange = RawExchange {
        body,
        reply: ReplySummary {
            usage,
            ..ReplySummary::default()
        },
        time: time::in_field(&observation, &START)?,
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

/// Langfuse counts each token under one name, so `input` lacks what was cached and `output` lacks the thinking.
fn recorded_usage(details: &Value) -> Option<Usage> {
    let Some(input) = count(&details["input"]) else {
        return reply::read_usage(details);
    };
    let output = count(&details["output"]);
    let (read, written) = (counts::read(details), counts::written(details));
    let cached = read.unwrap_or(0).saturating_add(written.unwrap_or(0));
    let names = || details.as_object().into_iter().flatten();
    // Some integrations count them inside all the same, which their `total` or OpenInference's names give away.
    let is_inside = count(&details["total"]) == input.checked_add(output.unwrap_or(0))
        || names().any(|(name, _)| name.starts_with("prompt_details."));
    if is_inside && cached <= input {
        return Some(reply::usage_of(input, read, written, output)).filter(|_| input > 0);
    }
    let is_more_output = |name: &str| name.starts_with("output_") && name != "output_tokens";
    let outputs = names().filter(|(name, _)| *name == "output" || is_more_output(name));
    let output = outputs
        .filter_map(|(_, tokens)| count(tokens))
        .reduce(u64::saturating_add);
    Some(reply::usage_of(
        input.saturating_add(cached),
        read,
        written,
        output,
    ))
}
