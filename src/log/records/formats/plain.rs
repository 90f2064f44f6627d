//! A request's body by itself, or `{"request", "response", "time"}` as `cutline record` writes it.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{take, text, unwrapped};
use crate::log::records::{LogRecord, PassedOver, RawExchange, http, reply, time};

pub(super) const FORMAT: Format = Format {
    name: "request bodies or {\"request\", \"response\", \"time\"}, one a line or in an array",
    lists: &[],
    fits,
    read,
};

const TIME_KEYS: [&str; 6] = [
    "time",
    "timestamp",
    "startTime",
    "start_time",
    "created_at",
    "ts",
];

fn fits(record: &Value) -> bool {
    let body = record.get("request").unwrap_or(record);
    let has_prompt = ["messages", "input", "contents"]
        .iter()
        .any(|key| !body[key].is_null());
    // Bedrock's invocation log has an `input` that is no prompt.
    let has_prompt = has_prompt && record.get("schemaType").is_none();
    let is_body_as_text = body.as_str().is_some_and(|text| text.starts_with('{'));
    // The recorder keeps no body of an exchange that asked no model.
    has_prompt || is_body_as_text || (record["url"].is_string() && record.get("status").is_some())
}

fn read(mut record: Value) -> Result<LogRecord, String> {
    let mut reply = ReplySummary::stored(&record["response"], &Value::Null);
    reply.usage = reply.usage.or_else(|| reply::read_usage(&record["usage"]));
    // These two are those of `cutline run --requests`.
    reply.usage = reply
        .usage
        .or_else(|| serde_json::from_value(take(&mut record, "/recorded")).ok());
    let status = record["status"].clone();
    // The recorder's line for a request that never reached its provider.
    if record.get("status") == Some(&Value::Null) && record["error"].is_string() {
        return Ok(LogRecord::PassedOver(PassedOver::Failed));
    }
    let exchange = RawExchange {
        reply,
        answer: take(&mut record, "/response"),
        output_tokens: record["output_tokens"].as_u64(),
        time: time::in_field(&record, &TIME_KEYS)?,
        url: text(&record["url"]),
        model: text(&record["model"]),
        body: match record.get("request") {
            Some(_) => unwrapped(take(&mut record, "/request")),
            None => record,
        },
        ..RawExchange::default()
    };
    http::record(exchange, &status)
}
