//! Reads the fields of bodies and replies, which come from many SDKs and are forgiven much.

use std::borrow::Cow;

use serde_json::Value;

/// A log that went through a spreadsheet or a data frame may have 1200 as `1200.0` or `"1200"`.
pub fn number(value: &Value) -> Option<f64> {
    let number = match value {
        Value::String(text) => text.trim().parse().ok()?,
        other => other.as_f64()?,
    };
    number.is_finite().then_some(number)
}

pub fn count(value: &Value) -> Option<u64> {
    let number = number(value)?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

/// A field of Google's, which its SDKs log in camel case or in snake case.
pub fn either<'a>(object: &'a Value, camel_case: &str) -> &'a Value {
    object
        .get(camel_case)
        .unwrap_or_else(|| &object[heck::AsSnakeCase(camel_case).to_string()])
}

/// The items of a field that must be a list if it is there.
pub fn list<'a>(value: &'a Value, name: &str) -> Result<&'a [Value], String> {
    match value {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => Err(format!("`{name}` must be a list")),
    }
}

/// The items of a list, and none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, and an empty one for anything else.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A string as it is, and anything else as JSON.
pub fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}
