//! Logs to test with.

mod conversations;
mod logs;
mod misses;
mod rules;

use std::io::Write;

use serde_json::{Value, json};

use super::records::Unfinished;
use super::{Log, LogReader};
use crate::billing::tests::{catalog, page, why};
use crate::billing::{Bill, Counter};

pub fn read_bytes(bytes: &[u8]) -> Result<Log, crate::base::Problem> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let mut reader = LogReader::new(file.path(), catalog());
    reader.read_on(Unfinished::Report, &mut |_| {})?;
    reader
        .refusal()
        .map_or_else(|| Ok(reader.bill(&mut Counter::default())), Err)
}

pub fn log_text(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn trace(lines: &[Value]) -> Log {
    read_bytes(log_text(lines).as_bytes()).unwrap()
}

/// The prediction for a clean log's last line.
fn last_bill(lines: &[Value]) -> Bill {
    let mut trace = trace(lines);
    assert_eq!(trace.problems, []);
    trace.ledger.entries.pop_back().unwrap().bill
}

pub fn at(time: f64, request: &Value) -> Value {
    json!({ "request": request, "time": time })
}

pub fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub fn marked(mut block: Value) -> Value {
    block["cache_control"] = json!({ "type": "ephemeral" });
    block
}

/// Messages of one block each, from the user and the assistant in turn.
fn turns(blocks: &[Value]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    blocks
        .iter()
        .zip(roles)
        .map(|(block, role)| json!({ "role": role, "content": [block] }))
        .collect()
}

fn claude(system: Value, blocks: &[Value]) -> Value {
    json!({ "model": "claude-sonnet-4-6", "max_tokens": 100, "system": [system], "messages": turns(blocks) })
}

fn chat(model: &str, system: &str, texts: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages = [(&system, "system")]
        .into_iter()
        .chain(texts.iter().zip(roles));
    let messages: Value = messages
        .map(|(text, role)| json!({ "role": role, "content": text }))
        .collect();
    json!({ "model": model, "messages": messages })
}

/// The body with one more field.
fn plus(body: &Value, key: &str, value: Value) -> Value {
    let mut body = body.clone();
    body[key] = value;
    body
}
