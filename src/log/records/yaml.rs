//! Cassettes in YAML: VCR's list of interactions, or httpmock's one document for each.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use serde_saphyr::Spanned;

use super::{LogEntry, formats};
use crate::base::Problem;
use crate::base::limits::TRACE_DOCUMENT;

const FIRST_KEYS: [&str; 4] = ["interactions:", "http_interactions:", "version:", "when:"];

#[derive(Deserialize)]
struct Cassette {
    #[serde(alias = "http_interactions")]
    interactions: Option<Vec<Spanned<Value>>>,
    when: Option<Spanned<Value>>,
    then: Option<Value>,
}

pub fn starts_cassette(line: &[u8]) -> bool {
    FIRST_KEYS
        .iter()
        .any(|key| line.starts_with(key.as_bytes()))
}

pub fn read(path: &Path, text: &str, visit: &mut dyn FnMut(LogEntry)) -> Result<(), Problem> {
    let cassettes: Vec<Cassette> = serde_saphyr::from_multiple_with_options(text, options())
        .map_err(|error| {
            let line = error.location().map(|location| location.line() as u32);
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            Problem::bad_file(path, line, format!("not a valid YAML cassette: {cause}"))
        })?;
    for cassette in cassettes {
        let mut records = cassette.interactions.unwrap_or_default();
        if let Some(mut when) = cassette.when {
            when.value = json!({ "when": when.value, "then": cassette.then });
            records.push(when);
        }
        for record in records {
            visit(LogEntry {
                line: record.referenced.line() as u32,
                record: formats::read(record.value),
            });
        }
    }
    Ok(())
}

fn options() -> serde_saphyr::Options {
    // The parser's own budget suits a settings file. The limits on aliases stay, since those can multiply a file.
    let mut budget = serde_saphyr::Budget::default();
    budget.max_events = TRACE_DOCUMENT.bytes;
    budget.max_nodes = TRACE_DOCUMENT.bytes;
    budget.max_documents = TRACE_DOCUMENT.bytes;
    budget.max_total_scalar_bytes = TRACE_DOCUMENT.bytes;
    budget.enforce_alias_anchor_ratio = false;
    serde_saphyr::options! {
        budget: Some(budget),
        // A packed body is no text, so it stays in base64 until it is unpacked.
        ignore_binary_tag_for_string: true,
        strict_booleans: true,
        with_snippet: false,
    }
}
