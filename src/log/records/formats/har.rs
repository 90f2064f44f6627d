//! HAR files, from browsers, proxies and Polly.js.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{from_base64, header, take, text};
use crate::log::records::{LogRecord, RawExchange, http, reply, time};

pub(super) const ROOT: &str = "log";

pub(super) const FORMAT: Format = Format {
    name: "HAR",
    lists: &[ROOT, "entries"],
    fits: |entry| entry["request"].is_object() && entry.get("startedDateTime").is_some(),
    read,
};

fn read(mut entry: Value) -> Result<LogRecord, String> {
    let exchange = RawExchange {
        body: take(&mut entry, "/request/postData/text"),
        reply: reply_of(&entry["response"]),
        // The entry's `time` is how long it took.
        time: time::in_field(&entry, &["startedDateTime"])?,
        url: text(&entry["request"]["url"]),
        answer: take(&mut entry, "/response/content/text"),
        ..RawExchange::default()
    };
    http::record(exchange, &entry["response"]["status"])
}

fn reply_of(response: &Value) -> ReplySummary {
    let (stored, headers) = (&response["content"]["text"], &response["headers"]);
    // Polly.js stores a packed reply as a JSON list of its chunks, each in base64.
    let Ok(chunks) = serde_json::from_str::<Vec<String>>(stored.as_str().unwrap_or_default())
    else {
        return ReplySummary::stored(stored, headers);
    };
    let bytes: Vec<u8> = chunks
        .iter()
        .filter_map(|chunk| from_base64(chunk))
        .flatten()
        .collect();
    ReplySummary::of_json(&reply::summary(&bytes, header(headers, "content-encoding")))
}
