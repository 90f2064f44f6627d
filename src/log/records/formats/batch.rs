//! The files of OpenAI's and Anthropic's batch APIs. Results come in a file of their own, and name their request.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{first, take, text};
use crate::log::records::{LogRecord, Loss, RawExchange, http};

pub(super) const FORMAT: Format = Format {
    name: "OpenAI and Anthropic batch files",
    lists: &["requests"],
    fits,
    read,
};

fn fits(line: &Value) -> bool {
    let has_a_side = ["body", "params", "response", "result"]
        .iter()
        .any(|key| line.get(key).is_some());
    line["custom_id"].is_string() && has_a_side && line.get("request").is_none()
}

fn read(mut line: Value) -> Result<LogRecord, String> {
    let id = text(&line["custom_id"]).unwrap_or_default();
    let body = match take(&mut line, "/body") {
        Value::Null => take(&mut line, "/params"),
        body => body,
    };
    if body.is_null() {
        let outcome = first(&line, &["response", "result"]);
        let reply = ReplySummary::stored(first(outcome, &["body", "message"]), &Value::Null);
        return Ok(LogRecord::Reply { id, reply });
    }
    let exchange = RawExchange {
        body,
        url: text(&line["url"]),
        id: Some(id),
        lost: vec![Loss::Order],
        ..RawExchange::default()
    };
    http::record(exchange, &Value::Null)
}
