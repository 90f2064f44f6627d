//! The files of the batch APIs. Results may come in a file of their own, and name their request.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{first, take, text};
use crate::log::records::{LogRecord, Loss, RawExchange, http};

pub(super) const FORMAT: Format = Format {
    name: "batch files",
    lists: &["requests"],
    fits: |line| shape_of(line).is_some(),
    read,
};

/// The fields of a line's id, its request and its result: OpenAI's, Anthropic's, Bedrock's and Gemini's.
const SHAPES: [[&str; 3]; 4] = [
    ["custom_id", "body", "response"],
    ["custom_id", "params", "result"],
    ["recordId", "modelInput", "modelOutput"],
    ["key", "request", "response"],
];

fn shape_of(line: &Value) -> Option<[&'static str; 3]> {
    SHAPES.into_iter().find(|[id, request, result]| {
        let has_a_side = line.get(request).is_some() || line.get(result).is_some();
        // A logger of one's own may have an id of the same name.
        let is_its_own = match line.get("request") {
            Some(body) => {
                *id == "key" && body.get("contents").is_some() && line.get("time").is_none()
            }
            None => true,
        };
        line[id].is_string() && has_a_side && is_its_own
    })
}

fn read(mut line: Value) -> Result<LogRecord, String> {
    let [id, request, result] = shape_of(&line).ok_or("this is no line of a batch")?;
    let id = text(&line[id]).unwrap_or_default();
    let reply = match first(&line[result], &["body", "message"]) {
        Value::Null => &line[result],
        reply => reply,
    };
    let reply = ReplySummary::stored(reply, &Value::Null);
    let body = take(&mut line, &format!("/{request}"));
    if body.is_null() {
        return Ok(LogRecord::Reply { id, reply });
    }
    let exchange = RawExchange {
        body,
        reply,
        url: text(&line["url"]),
        id: Some(id),
        is_in_batch: true,
        lost: vec![Loss::Order],
        ..RawExchange::default()
    };
    http::record(exchange, &Value::Null)
}
