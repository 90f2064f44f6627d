//! The cassettes of VCR.py, pytest-recording, go-vcr and Ruby's VCR, which differ only in small ways.

use serde_json::Value;

use super::Format;
use crate::log::records::reply::ReplySummary;
use crate::log::records::values::{first, take, text};
use crate::log::records::{LogRecord, Loss, RawExchange, http, time};

pub(super) const FORMAT: Format = Format {
    name: "VCR and go-vcr cassettes",
    lists: &["interactions", "http_interactions"],
    fits,
    read,
};

fn fits(interaction: &Value) -> bool {
    let request = &interaction["request"];
    let is_http = ["body", "parsed_body", "method"]
        .iter()
        .any(|key| request.get(key).is_some());
    is_http && first(request, &["uri", "url"]).is_string()
}

fn read(mut interaction: Value) -> Result<LogRecord, String> {
    // pydantic-ai stores a body as YAML of its own, and sorts its keys.
    let is_sorted = !interaction["request"]["parsed_body"].is_null();
    let body = take_body(&mut interaction["request"]);
    let mut response = take(&mut interaction, "/response");
    let answer = take_body(&mut response);
    let exchange = RawExchange {
        body,
        reply: ReplySummary::stored(&answer, &response["headers"]),
        answer,
        time: http::date(&response["headers"]).or(time::seconds(&interaction["recorded_at"])),
        url: text(first(&interaction["request"], &["uri", "url"])),
        lost: if is_sorted {
            vec![Loss::KeyOrder]
        } else {
            Vec::new()
        },
        ..RawExchange::default()
    };
    let status = match &response["status"]["code"] {
        Value::Null => first(&response, &["code", "status_code"]),
        code => code,
    };
    http::record(exchange, status)
}

fn take_body(message: &mut Value) -> Value {
    let places = [
        "/parsed_body",
        "/body/string",
        "/body/base64_string",
        "/body",
        "/content",
    ];
    let mut bodies = places.iter().map(|place| take(message, place));
    bodies.find(|body| !body.is_null()).unwrap_or_default()
}
