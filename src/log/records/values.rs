//! Forgiving readers of JSON values, since loggers write the same thing in several ways.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

pub use crate::api::json::{count, items, number};

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// The first of these fields that the object has, or null.
pub fn first<'a>(object: &'a Value, keys: &[&str]) -> &'a Value {
    let mut found = keys.iter().map(|key| &object[key]);
    found.find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// Moves the value at a JSON pointer out, so that a large body is not copied. Null if there is none.
pub fn take(value: &mut Value, pointer: &str) -> Value {
    value
        .pointer_mut(pointer)
        .map(Value::take)
        .unwrap_or_default()
}

/// An object or a list that was logged as JSON in a string is parsed. Anything else stays as it is.
pub fn unwrapped(value: Value) -> Value {
    match value.as_str().map(serde_json::from_str) {
        Some(Ok(inner @ (Value::Object(_) | Value::Array(_)))) => inner,
        _ => value,
    }
}

/// As [`unwrapped`], for a prompt. Tracing tools cut long values, and the stump must not pass for what a user said.
pub fn unwrapped_whole(value: Value) -> Result<Value, String> {
    let value = unwrapped(value);
    let start = value.as_str().unwrap_or_default().chars();
    let start: String = start.filter(|c| !c.is_whitespace()).take(3).collect();
    if start.starts_with("{\"") || start == "[{\"" {
        let cause =
            "the prompt starts as JSON and is not whole, as when the tracing tool cuts long values";
        return Err(cause.to_owned());
    }
    Ok(value)
}

/// The bytes of a text that is base64 and nothing else, which JSON and event streams never are.
pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    let first = text.trim_start().chars().next()?;
    if matches!(first, '{' | '[') {
        return None;
    }
    let packed: String = text.split_ascii_whitespace().collect();
    BASE64_STANDARD.decode(packed).ok()
}

/// A header's first value, from a map of names or a list of `{name, value}`.
pub fn header<'a>(headers: &'a Value, name: &str) -> &'a str {
    let named = headers.as_object().into_iter().flatten();
    let named = named.map(|(name, value)| (name.as_str(), value));
    let listed = items(headers).iter();
    let listed = listed.filter_map(|header| Some((header["name"].as_str()?, &header["value"])));
    let found = named
        .chain(listed)
        .find(|(own, _)| own.eq_ignore_ascii_case(name));
    found
        .and_then(|(_, value)| value.as_str().or(value[0].as_str()))
        .unwrap_or_default()
}
