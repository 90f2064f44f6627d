//! What the formats that record HTTP have in common: which exchanges ask a model, and how bodies are stored.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::unread::Unread;
use super::values::{count, from_base64, header};
use super::{LogRecord, PassedOver, RawExchange, time};

/// How the paths end at which a model is asked for a reply.
pub const MODEL_PATHS: [&str; 11] = [
    "/v1/messages",
    "/chat/completions",
    "/responses",
    "/interactions",
    ":generateContent",
    ":streamGenerateContent",
    ":rawPredict",
    ":streamRawPredict",
    "/converse",
    "/converse-stream",
    "/invoke-with-response-stream",
];

/// These take a model's request too, and bill no prompt for it.
const LOOK_ALIKE_PATHS: [&str; 8] = [
    "/count_tokens",
    "/count-tokens",
    "/count-tokens:rawPredict",
    "/input_tokens",
    ":countTokens",
    "/cachedContents",
    "/tokenize",
    "/apply-template",
];

/// Whether this body, sent to this URL, asks a model for a reply.
pub fn is_model_request(url: Option<&str>, body: &Value) -> bool {
    let has = |key: &str| !body[key].is_null();
    let has_turns = has("messages") || has("contents");
    let Some(path) = url.map(path_of) else {
        let embeds = body["model"]
            .as_str()
            .is_some_and(|name| name.contains("embed"));
        return (has_turns || has("input")) && !embeds;
    };
    if is_look_alike(&path) {
        false
    } else if is_model_path(&path) {
        has_turns || has("input")
    } else {
        // A gateway may serve a model at any path. Embeddings and speech have `input` too, so that is not enough.
        has_turns && (has("model") || model_in(&path).is_some())
    }
}

fn is_look_alike(path: &str) -> bool {
    LOOK_ALIKE_PATHS.iter().any(|end| path.ends_with(end))
}

fn is_model_path(path: &str) -> bool {
    MODEL_PATHS.iter().any(|end| path.ends_with(end))
}

/// The URL up to its query, which may hold a key.
fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

fn path_of(url: &str) -> String {
    let path = without_query(url).trim_end_matches('/');
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// The model that a URL names, as Gemini's, Vertex's and Bedrock's do.
pub fn model_in(url: &str) -> Option<String> {
    let path = path_of(url);
    let (name, _action) = match path.rsplit_once("/models/") {
        Some((_, rest)) => rest.rsplit_once(':')?,
        None => path.split_once("/model/")?.1.rsplit_once('/')?,
    };
    Some(name.to_owned())
}

/// The record for an exchange that was logged as HTTP. Its body may still be text.
pub fn record(mut exchange: RawExchange, status: &Value) -> Result<LogRecord, String> {
    exchange.url = exchange.url.map(|url| without_query(&url).to_owned());
    let url = exchange.url.as_deref();
    if let Some(text) = exchange.body.as_str().filter(|text| !text.is_empty()) {
        let parsed = serde_json::from_str(text).or_else(|error| match from_base64(text) {
            Some(bytes) => serde_json::from_slice(&super::reply::decompressed(&bytes, "")),
            None => Err(error),
        });
        match parsed {
            Ok(body) => exchange.body = body,
            Err(error) if url.is_some_and(|url| is_model_path(&path_of(url))) => {
                return Err(format!("the request's body is not JSON: {error}"));
            }
            Err(_) => {}
        }
    }
    let is_refused = count(status).is_some_and(|status| status >= 300);
    Ok(if !is_model_request(url, &exchange.body) {
        LogRecord::PassedOver(why_no_prompt(url, &exchange.body))
    } else if is_refused || exchange.reply.is_error {
        LogRecord::PassedOver(PassedOver::Failed)
    } else {
        exchange.into()
    })
}

fn why_no_prompt(url: Option<&str>, body: &Value) -> PassedOver {
    let path = url.map(path_of).unwrap_or_default();
    if is_model_path(&path) && !is_look_alike(&path) {
        PassedOver::NoPrompt
    } else {
        Unread::at_path(&path, body).map_or(PassedOver::NoModelRequest, PassedOver::Unread)
    }
}

/// The time in a reply's `Date` header. Recorders often blank or mask it, so one that cannot be read is no error.
pub fn date(headers: &Value) -> Option<f64> {
    time::seconds(&header(headers, "date").into())
}

impl RawExchange {
    /// The names that the log gives the model, best first. Gemini's bodies have none, and Azure's name a deployment.
    pub fn model_names(&self) -> Vec<String> {
        let names = [
            self.body["model"].as_str().map(str::to_owned),
            self.body["modelId"].as_str().map(str::to_owned),
            self.model.clone(),
            self.url.as_deref().and_then(model_in),
            self.reply.model.clone(),
        ];
        names
            .into_iter()
            .flatten()
            .filter(|name| !name.trim().is_empty())
            .collect()
    }
}
