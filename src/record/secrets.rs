//! Takes the secrets out of a request before it is logged, and leaves its prompt as it was.

use std::cmp::Reverse;
use std::sync::LazyLock;

use serde_json::Value;
use url::{Position, Url};

use super::exchange::CapturedExchange;
use crate::api::keys::{self, HIDDEN};

/// A shorter value may be a part of an ordinary word.
const SHORTEST_KEY: usize = 8;
/// A part of a URL's path or a variable's value that is this long is taken for a token.
const SHORTEST_TOKEN: usize = 20;
/// The fields of a body that hold the conversation and the instructions, in snake case.
const PROMPT_FIELDS: [&str; 8] = [
    "messages",
    "input",
    "contents",
    "system",
    "instructions",
    "system_instruction",
    "prompt",
    "prediction",
];
/// The fields in which a tool or an output format describes itself. A `token` there is the name of a parameter.
const DESCRIBING_FIELDS: [&str; 11] = [
    "description",
    "function",
    "functions",
    "function_declarations",
    "input_schema",
    "input_examples",
    "schema",
    "response_schema",
    "response_json_schema",
    "output_schema",
    "filters",
];

/// The keys in our environment, which is the app's too.
static KEYS_IN_THE_ENVIRONMENT: LazyLock<Vec<String>> = LazyLock::new(|| {
    keys_among(
        std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())),
    )
});

/// The values of those variables that hold a key.
pub fn keys_among(variables: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let holds_a_key = |(name, value): &(String, String)| {
        let is_surely_one = name.ends_with("API_KEY") || name.ends_with("AUTH_TOKEN");
        // `SORT_KEY=created_at` is no key, and neither is the path of a file of credentials.
        let may_be_one =
            keys::names_a_secret(name) && value.len() >= SHORTEST_TOKEN && !value.starts_with('/');
        is_surely_one || may_be_one
    };
    variables
        .into_iter()
        .filter(holds_a_key)
        .map(|(_, value)| value.trim().to_owned())
        .collect()
}

/// The end of a path, which names the API and perhaps the model. What a gateway puts ahead of it may be a token.
pub fn the_apis_own_path(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    let starts = ["/models/", "/model/", "/chat/completions", "/v1/messages"];
    let start = starts.iter().filter_map(|start| path.rfind(start)).max();
    &path[start.or(path.rfind('/')).unwrap_or(0)..]
}

/// Hides the credentials that a body carries for other services, such as an MCP server.
pub fn hide_credentials(body: &mut Value) {
    for (name, value) in body.as_object_mut().into_iter().flatten() {
        if !PROMPT_FIELDS.contains(&&*heck::AsSnakeCase(name).to_string()) {
            hide_in_field(name, value);
        }
    }
}

fn hide_in_field(name: &str, value: &mut Value) {
    let name = heck::AsSnakeCase(name).to_string();
    let is_schema =
        value["type"] == "object" || value["properties"].is_object() && name == "parameters";
    if is_schema || DESCRIBING_FIELDS.contains(&&*name) {
        return;
    }
    let is_secret = keys::names_a_secret(&name) || name.ends_with("headers");
    match value {
        Value::String(_) | Value::Array(_) | Value::Object(_) if is_secret => {
            *value = HIDDEN.into()
        }
        Value::String(text) => {
            if let Some(url) = url_without_secrets(text) {
                *text = url;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| hide_in_field("", item)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| hide_in_field(name, field)),
        _ => {}
    }
}

/// None if the text is no URL, or has nothing to hide. Hosted MCP servers put a token in the path.
fn url_without_secrets(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(Url::has_host)?;
    let is_token =
        |part: &str| part.len() >= SHORTEST_TOKEN && part.contains(|c: char| c.is_ascii_digit());
    let parts = url
        .path()
        .split('/')
        .map(|part| if is_token(part) { HIDDEN } else { part });
    let mut hidden = url[..Position::BeforeUsername].to_owned();
    if !url[Position::BeforeUsername..Position::BeforeHost].is_empty() {
        hidden += &format!("{HIDDEN}@");
    }
    hidden += &url[Position::BeforeHost..Position::AfterPort];
    hidden += &Vec::from_iter(parts).join("/");
    if !url[Position::AfterPath..].is_empty() {
        hidden += &format!("?{HIDDEN}");
    }
    hidden.contains(HIDDEN).then_some(hidden)
}

/// The keys that a prompt may quote: those that the request was sent with, and the environment's. The longest is first.
pub fn keys_of(exchange: &CapturedExchange) -> Vec<String> {
    let mut found = [&KEYS_IN_THE_ENVIRONMENT[..], &exchange.keys_of_the_app].concat();
    for (name, value) in &exchange.request.headers {
        let key = keys::in_header(name.as_str(), value.to_str().unwrap_or_default());
        found.extend(key.map(str::to_owned));
    }
    for (name, value) in url::form_urlencoded::parse(exchange.query.as_bytes()) {
        if keys::names_a_secret(&name) {
            found.push(value.into_owned());
        }
    }
    found.retain(|key| key.len() >= SHORTEST_KEY && keys::looks_like_a_key(key));
    found.sort_by_key(|key| Reverse(key.len()));
    found
}

pub fn hide(key: &str, value: &mut Value) {
    match value {
        Value::String(text) => *text = text.replace(key, HIDDEN),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(key, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide(key, field)),
        _ => {}
    }
}
