//! The logs of claude-tap, and of any other proxy that keeps a request's `body` beside its path.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{first, take, text};
use crate::log::records::{LogRecord, RawExchange, http, time};

pub(super) const FORMAT: Format = Format {
    name: "claude-tap",
    lists: &[],
    fits: |pair| pair["request"].get("body").is_some(),
    read,
};

fn read(mut pair: Value) -> Result<LogRecord, String> {
    let body = take(&mut pair, "/request/body");
    let response = &pair["response"];
    let reply = match first(response, &["body", "ws_events"]) {
        Value::Null => response,
        reply => reply,
    };
    let exchange = RawExchange {
        body,
        reply: ReplySummary::stored(reply, &response["headers"]),
        time: time::in_field(&pair, &["timestamp", "time"])?,
        url: text(&pair["request"]["path"]).or(text(&pair["url"])),
        ..RawExchange::default()
    };
    http::record(exchange, first(response, &["status", "status_code"]))
}
