//! JSON that holds many records: an array, or an export that keeps them in lists under known keys.
//!
//! The text is cut up before it is parsed. That gives each record its line, and keeps one in memory at a time.

use std::collections::HashMap;
use std::path::Path;

use serde_json::value::RawValue;

use super::{LogEntry, Unreadable, formats};
use crate::base::Problem;
use crate::files::read::{Lines, blame_pasting, json_problem, without_position};

/// No export nests its lists deeper, and each level reads its text again.
const DEEPEST_LIST: usize = 24;

/// Reads one indented value, or several in a row, as `jq` prints them.
pub fn read(path: &Path, text: &str, visit: &mut dyn FnMut(LogEntry)) -> Result<(), Problem> {
    let lines = Lines::of(text);
    let line_of = |part: &str| lines.line_at(part.as_ptr().addr() - text.as_ptr().addr());
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| blame_pasting(json_problem(path, &error), text))?;
        read_bundle(value.get(), &line_of, visit);
    }
    Ok(())
}

/// `line_of` gives the line on which a part of this text starts.
pub fn read_bundle(text: &str, line_of: &dyn Fn(&str) -> u32, visit: &mut dyn FnMut(LogEntry)) {
    let mut waiting = vec![(text, 0)];
    while let Some((text, depth)) = waiting.pop() {
        match parts_of(text).filter(|_| depth < DEEPEST_LIST) {
            Some(parts) => waiting.extend(parts.iter().rev().map(|part| (part.get(), depth + 1))),
            None => visit(LogEntry {
                line: line_of(text),
                record: serde_json::from_str(text)
                    .map_err(|error| Unreadable::Unknown(why_not_json(&error)))
                    .and_then(formats::read),
            }),
        }
    }
}

/// The items of an array, or the lists of an export. None for a single record.
fn parts_of(text: &str) -> Option<Vec<&RawValue>> {
    if text.trim_start().starts_with('[') {
        return serde_json::from_str(text).ok();
    }
    let fields: HashMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let has = |key: &str| fields.contains_key(key);
    let opening = |key: &str| fields.get(key)?.get().chars().next();
    let lists = formats::list_keys(&has, &opening);
    (!lists.is_empty()).then(|| lists.iter().map(|key| fields[*key]).collect())
}

pub fn why_not_json(error: &serde_json::Error) -> String {
    let cause = without_position(error);
    if cause == "recursion limit exceeded" {
        "the JSON is nested over the limit of 128 deep".to_owned()
    } else if error.is_eof() {
        "the line ends before its JSON does".to_owned()
    } else {
        format!("this is not JSON: {cause} at column {}", error.column())
    }
}
