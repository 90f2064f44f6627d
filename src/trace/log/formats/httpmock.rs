//! The recordings of httpmock, in which `when` is the request and `then` the reply.

use serde_json::Value;

use super::Format;
use crate::trace::log::reply::ReplySummary;
use crate::trace::log::values::{first, text};
use crate::trace::log::{Exchange, Record, http};

pub(super) const FORMAT: Format = Format {
    name: "httpmock cassettes",
    lists: &[],
    fits: |mock| mock["when"].is_object() && mock.get("then").is_some(),
    read,
};

const BODY_KEYS: [&str; 3] = ["body", "json_body", "body_base64"];

fn read(mock: Value) -> Result<Record, String> {
    let (request, response) = (&mock["when"], &mock["then"]);
    let exchange = Exchange {
        body: first(request, &BODY_KEYS).clone(),
        reply: ReplySummary::stored(first(response, &BODY_KEYS), &response["header"]),
        time: http::date(&response["header"]),
        url: text(&request["path"]),
        ..Exchange::default()
    };
    http::record(exchange, &response["status"])
}
