//! The trace line for a captured exchange: its body, usage and timings, and no header or key.

use std::time::Duration;

use hyper::header::{AsHeaderName, CONTENT_ENCODING, CONTENT_TYPE};
use serde_json::{Value, json};

use super::exchange::{CapturedExchange, Ending, HttpMessage};
use super::secrets;
use crate::api::{self, ReplyStream, gateway};
use crate::base::limits::TRACE_LINE;
use crate::log::records::{is_model_request, reply};

/// How every line starts.
pub const START: &[u8] = br#"{"time":""#;

/// One line of the log.
pub struct TraceLine {
    pub text: String,
    /// Why the request's body is missing from it, where it may have been a prompt.
    pub fault: Option<String>,
}

/// What a request is for. The hook goes by the path alone, and a tool may post to another service's `/messages`.
pub enum Purpose {
    Model,
    ModelOfAnotherApi,
    Other,
}

pub fn purpose_of(captured: &CapturedExchange) -> Purpose {
    match readable_body(captured) {
        Ok(body) if is_model_request(Some(&captured.path), &body) => Purpose::Model,
        Ok(body) if body.get("model").or(body.get("prompt")).is_some() => {
            Purpose::ModelOfAnotherApi
        }
        Ok(_) => Purpose::Other,
        // Its line says that the body is missing.
        Err(_) => Purpose::Model,
    }
}

pub fn of(captured: &CapturedExchange) -> TraceLine {
    let mut line = json!({
        "time": format!("{:.3}", captured.time),
        "url": captured.path,
        "status": captured.status,
        "first_byte_ms": captured.first_byte.map(milliseconds),
        "total_ms": captured.last_byte.map(milliseconds),
    });
    if let Some(error) = error_of(captured) {
        line["error"] = error.into();
    }
    let mut fault = None;
    match readable_body(captured) {
        // Other bodies, such as uploads, are of no use to a trace and may hold anything.
        Ok(mut body) if is_model_request(Some(&captured.path), &body) => {
            secrets::hide_credentials(&mut body);
            line["request"] = body;
            line["response"] = summary_of_reply(captured);
        }
        Ok(_) => {}
        Err(cause) => fault = Some(cause),
    }
    let mut text = line.to_string();
    for key in secrets::keys_of(captured) {
        if text.contains(&key) {
            secrets::hide(&key, &mut line);
            text = line.to_string();
        }
    }
    TraceLine { text, fault }
}

fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e4).round() / 10.0
}

fn header(message: &HttpMessage, name: impl AsHeaderName) -> &str {
    let value = message
        .headers
        .get(name)
        .and_then(|value| value.to_str().ok());
    value.unwrap_or_default()
}

/// What goes to Vercel's gateway is no provider's body, so it is logged as the workbench shows it.
fn readable_body(captured: &CapturedExchange) -> Result<Value, String> {
    let body = body_of(&captured.request)?;
    let told = |name| header(&captured.request, name);
    let model = told("ai-language-model-id");
    if !captured.path.ends_with(gateway::PATH_END) || model.is_empty() {
        return Ok(body);
    }
    let is_streamed = told("ai-language-model-streaming") == "true";
    Ok(gateway::as_chat(&body, model, is_streamed))
}

fn summary_of_reply(captured: &CapturedExchange) -> Value {
    let encoding = header(&captured.reply, CONTENT_ENCODING);
    let mut summary = reply::summary(&captured.reply.body, encoding);
    if captured.path.ends_with(gateway::PATH_END)
        && let Some(usage) = summary.get_mut("usage")
    {
        *usage = gateway::usage_as_chat(usage);
    }
    summary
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

/// Why the exchange is not whole, if it is not.
fn error_of(captured: &CapturedExchange) -> Option<&'static str> {
    // An SDK may hang up at a stream's last event, and not wait for its end.
    let has_last_event = || {
        let body = reply::decompressed(
            &captured.reply.body,
            header(&captured.reply, CONTENT_ENCODING),
        );
        api::ALL
            .iter()
            .filter_map(|api| api.endpoint.as_ref())
            .any(|endpoint| {
                let mut stream = ReplyStream::new(endpoint);
                stream.push(&body).is_ok() && stream.is_complete()
            })
    };
    match captured.ending {
        _ if captured.status.is_none() => Some("no reply came"),
        Ending::Whole => None,
        Ending::BrokenOff => Some("the reply broke off"),
        Ending::Aborted => (!has_last_event()).then_some("the reply was aborted"),
    }
}
