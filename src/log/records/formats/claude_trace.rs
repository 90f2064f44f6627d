//! The logs of claude-trace, which records Claude Code.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{first, take, text};
use crate::log::records::{LogRecord, RawExchange, http, time};

pub(super) const FORMAT: Format = Format {
    name: "claude-trace",
    lists: &[],
    fits: |pair| pair["request"]["url"].is_string() && pair["request"].get("timestamp").is_some(),
    read,
};

fn read(mut pair: Value) -> Result<LogRecord, String> {
    let exchange = RawExchange {
        body: take(&mut pair, "/request/body"),
        reply: ReplySummary::stored(
            first(&pair["response"], &["body", "body_raw"]),
            &Value::Null,
        ),
        time: time::in_field(&pair["request"], &["timestamp"])?,
        url: text(&pair["request"]["url"]),
        answer: first(&pair["response"], &["body", "body_raw"]).clone(),
        ..RawExchange::default()
    };
    http::record(exchange, &pair["response"]["status_code"])
}
