//! Helicone's exports, which hold replies only if they were asked for.

use serde_json::Value;

use super::Format;
use crate::api::Usage;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{count, first, take, text};
use crate::log::records::{LogRecord, PassedOver, RawExchange, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "Helicone",
    // Its API lists requests under `data`, as Langfuse's does.
    lists: &[],
    fits: |row| row.get("request_body").is_some() || row.get("request_created_at").is_some(),
    read,
};

fn read(mut row: Value) -> Result<LogRecord, String> {
    if row["request_body"].is_null() {
        return Ok(LogRecord::PassedOver(PassedOver::NoPrompt));
    }
    let mut reply = ReplySummary::stored(&row["response_body"], &Value::Null);
    reply.usage = reply.usage.or_else(|| recorded_usage(&row));
    let body = match take(&mut row, "/request_body") {
        Value::String(text) => serde_json::from_str(&text)
            .map_err(|error| format!("`request_body` is not JSON: {error}"))?,
        body => body,
    };
    let exchange = RawExchange {
        body,
        reply,
        time: time::in_field(&row, &["request_created_at"])?,
        url: text(first(&row, &["target_url", "request_path"])),
        model: text(first(&row, &["model", "request_model", "response_model"])),
        answer: take(&mut row, "/response_body"),
        ..RawExchange::default()
    };
    http::record(exchange, &row["response_status"])
}

fn recorded_usage(row: &Value) -> Option<Usage> {
    let input = count(&row["prompt_tokens"])?;
    let read = count(&row["prompt_cache_read_tokens"]);
    let written = count(&row["prompt_cache_write_tokens"]);
    Some(reply::usage_from_input(
        input,
        read,
        written,
        count(&row["completion_tokens"]),
    ))
}
