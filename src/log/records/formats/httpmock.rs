//! The recordings of httpmock, in which `when` is the request and `then` the reply.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{first, text};
use crate::log::records::{LogRecord, RawExchange, http};

pub(super) const FORMAT: Format = Format {
    name: "httpmock cassettes",
    lists: &[],
    fits: |mock| mock["when"].is_object() && mock.get("then").is_some(),
    read,
};

const BODY_KEYS: [&str; 3] = ["body", "json_body", "body_base64"];

fn read(mock: Value) -> Result<LogRecord, String> {
    let (request, response) = (&mock["when"], &mock["then"]);
    let exchange = RawExchange {
        body: first(request, &BODY_KEYS).clone(),
        reply: ReplySummary::stored(first(response, &BODY_KEYS), &response["header"]),
        time: http::date(&response["header"]),
        url: text(&request["path"]),
        answer: first(response, &BODY_KEYS).clone(),
        ..RawExchange::default()
    };
    http::record(exchange, &response["status"])
}
