//! The trace line for a captured exchange: its body, usage and timings, and no header or key.

use std::time::Duration;

use hyper::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderName};
use serde_json::{Value, json};

use super::capture::{Captured, HttpMessage};
use crate::api;
use crate::base::limits::TRACE_LINE;
use crate::trace::log::{is_model_request, reply};

/// How every line starts.
pub const START: &[u8] = br#"{"time":""#;
const HIDDEN: &str = "[key]";
/// A header or a query's field with one of these in its name carries a key.
const SECRET_NAMES: [&str; 5] = ["key", "authorization", "token", "secret", "signature"];
/// A shorter value is a stand-in such as `none`, and hiding it would garble the prompt.
const SHORTEST_KEY: usize = 8;
/// Where a body carries the keys of other services, such as an MCP server's: in these fields, or in their items.
const KEY_HOLDERS: [&str; 2] = ["tools", "mcp_servers"];
const KEY_FIELDS: [&str; 4] = ["api_key", "authorization", "authorization_token", "headers"];

pub struct TraceLine {
    pub text: String,
    /// Why the request's body is missing from it, where it may have been a prompt.
    pub fault: Option<String>,
}

pub fn of(captured: &Captured) -> TraceLine {
    let mut line = json!({
        "time": format!("{:.3}", captured.time),
        "url": captured.path,
        "status": captured.status,
        "first_byte_ms": captured.first_byte.map(milliseconds),
        "total_ms": captured.last_byte.map(milliseconds),
    });
    if let Some(error) = captured.error {
        line["error"] = error.into();
    }
    let mut fault = None;
    match body_of(&captured.request) {
        // Other bodies, such as uploads, are of no use to a trace and may hold anything.
        Ok(mut body) if is_model_request(Some(&captured.path), &body) => {
            hide_key_fields(&mut body);
            line["request"] = body;
            line["response"] = reply::summary(
                &captured.reply.body,
                header(&captured.reply, CONTENT_ENCODING),
            );
        }
        Ok(_) => {}
        Err(cause) => fault = Some(cause),
    }
    let mut text = line.to_string();
    for key in keys_of(captured) {
        if text.contains(&key) {
            hide(&key, &mut line);
            text = line.to_string();
        }
    }
    TraceLine { text, fault }
}

fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e4).round() / 10.0
}

fn header(message: &HttpMessage, name: HeaderName) -> &str {
    let value = message
        .headers
        .get(name)
        .and_then(|value| value.to_str().ok());
    value.unwrap_or_default()
}

/// Null for a body that is not JSON and does not claim to be.
fn body_of(request: &HttpMessage) -> Result<Value, String> {
    let claims_json = header(request, CONTENT_TYPE).contains("json");
    match serde_json::from_slice(&reply::decompressed(
        &request.body,
        header(request, CONTENT_ENCODING),
    )) {
        Ok(body) => Ok(body),
        Err(_) if claims_json && request.is_cut => Err(format!("is {}", TRACE_LINE.refusal())),
        Err(_) if claims_json && !request.body.is_empty() => {
            Err("cannot be read as JSON".to_owned())
        }
        Err(_) => Ok(Value::Null),
    }
}

fn hide_key_fields(body: &mut Value) {
    let hide_in = |holder: &mut Value| {
        for field in KEY_FIELDS {
            if let Some(value) = holder.get_mut(field) {
                *value = HIDDEN.into();
            }
        }
    };
    hide_in(body);
    for list in KEY_HOLDERS {
        let holders = body.get_mut(list).and_then(Value::as_array_mut);
        holders.into_iter().flatten().for_each(hide_in);
    }
}

/// The keys that the request was sent with, and the providers' keys in our environment, which a prompt may quote.
fn keys_of(captured: &Captured) -> Vec<String> {
    let is_secret = |name: &str| {
        SECRET_NAMES
            .iter()
            .any(|word| name.to_lowercase().contains(word))
    };
    let mut keys = Vec::new();
    for (name, value) in &captured.request.headers {
        if is_secret(name.as_str())
            && let Ok(value) = value.to_str()
        {
            // The key follows its scheme, as in `Bearer KEY`.
            keys.extend(value.split_whitespace().last().map(str::to_owned));
        }
    }
    for (name, value) in url::form_urlencoded::parse(captured.query.as_bytes()) {
        if is_secret(&name) {
            keys.push(value.into_owned());
        }
    }
    for endpoint in api::ALL.iter().filter_map(|api| api.endpoint.as_ref()) {
        keys.extend(
            endpoint
                .key_variables
                .iter()
                .filter_map(|name| std::env::var(name).ok()),
        );
    }
    keys.retain(|key| key.len() >= SHORTEST_KEY);
    keys
}

fn hide(key: &str, value: &mut Value) {
    match value {
        Value::String(text) => *text = text.replace(key, HIDDEN),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(key, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide(key, field)),
        _ => {}
    }
}
