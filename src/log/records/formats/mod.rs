//! The formats of logs, one to a file. To add one, write its file and list it in [`FORMATS`].

mod batch;
mod claude_tap;
mod claude_trace;
mod har;
mod helicone;
mod httpmock;
mod langfuse;
mod langsmith;
mod litellm;
mod otel;
mod plain;
mod prompt;
mod vcr;

use serde_json::Value;

use super::unread::Unread;
use super::{LogRecord, PassedOver, Unreadable};

struct Format {
    /// What its users call it.
    name: &'static str,
    /// The keys under which an export keeps its records, or further lists of them.
    lists: &'static [&'static str],
    /// Whether a record, which is an object, is of this format.
    fits: fn(&Value) -> bool,
    read: fn(Value) -> Result<LogRecord, String>,
}

/// The first that fits reads a record. Several look like a plain body, so that one comes last.
const FORMATS: [Format; 12] = [
    har::FORMAT,
    claude_trace::FORMAT,
    vcr::FORMAT,
    httpmock::FORMAT,
    batch::FORMAT,
    litellm::FORMAT,
    langfuse::FORMAT,
    langsmith::FORMAT,
    helicone::FORMAT,
    otel::FORMAT,
    claude_tap::FORMAT,
    plain::FORMAT,
];

pub fn known_formats() -> String {
    let names: Vec<_> = FORMATS.iter().rev().map(|format| format.name).collect();
    names.join("; ")
}

pub fn read(record: Value) -> Result<LogRecord, Unreadable> {
    if !record.is_object() {
        return Err(Unreadable::Unknown(
            "a request must be a JSON object".to_owned(),
        ));
    }
    match FORMATS.iter().find(|format| (format.fits)(&record)) {
        Some(format) => (format.read)(record).map_err(Unreadable::Broken),
        None => match Unread::of_record(&record) {
            Some(what) => Ok(LogRecord::PassedOver(PassedOver::Unread(what))),
            None => Err(Unreadable::Unknown(
                "this is not a request: it has no `messages`, `input` or `contents`".to_owned(),
            )),
        },
    }
}

/// Whether the value holds records, and is not one itself.
pub fn is_bundle(value: &Value) -> bool {
    let opening = |key: &str| match value[key] {
        Value::Array(_) => Some('['),
        Value::Object(_) => Some('{'),
        _ => None,
    };
    value.is_array() || !list_keys(&|key| value.get(key).is_some(), &opening).is_empty()
}

/// The keys under which an object keeps records. `opening` gives the first character of a field's JSON.
pub fn list_keys(
    has: &dyn Fn(&str) -> bool,
    opening: &dyn Fn(&str) -> Option<char>,
) -> Vec<&'static str> {
    // A record may have a field of the same name, such as a logger's `data`.
    if ["request", "messages", "contents", "model"]
        .into_iter()
        .any(has)
    {
        return Vec::new();
    }
    let keys = FORMATS.iter().flat_map(|format| format.lists).copied();
    // HAR alone has an object between the document and its list.
    keys.filter(|key| opening(key) == Some(if *key == har::ROOT { '{' } else { '[' }))
        .collect()
}
