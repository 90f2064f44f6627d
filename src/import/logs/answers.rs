//! The replies that a log stores. The next request repeats each of them but a conversation's last.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::api::json::{items, string};
use crate::api::{self, Api, Content, ReplyStream, Role};
use crate::import::exports::messages::read_one;
use crate::log::records::reply::decompressed;
use crate::log::records::values::{from_base64, unwrapped};
use crate::log::records::{self, Bookmark, LogRecord, Unfinished};
use crate::timeline::{ElementPool, Exchange};

/// What a log knows of its requests and a ledger does not, by the line and the fingerprint of each.
#[derive(Default)]
pub struct Answers(HashMap<(u32, String), Answer>);

/// One request's reply, which is empty if the log has none, and its time in seconds since 1970.
#[derive(Default)]
pub struct Answer {
    pub contents: Vec<Content>,
    pub time: Option<f64>,
}

impl Answers {
    /// What is wrong with the file has been said by the time of this second reading.
    pub fn read(file: &Path) -> Answers {
        let mut answers = Answers::default();
        if !file.is_file() {
            return answers;
        }
        let _ = records::read(
            file,
            Bookmark::default(),
            Unfinished::Report,
            &mut |entry, _| {
                if let Ok(LogRecord::Exchange(raw)) = entry.record
                    && let Some(Ok(request)) =
                        Api::of_body(&raw.body).map(|api| api.read(&raw.body))
                {
                    let key = (
                        entry.line,
                        ElementPool::default().share(request).fingerprint(),
                    );
                    let (contents, time) = (contents_of(raw.answer), raw.time);
                    // An export on one line may have two callers who said the same, and then neither's reply is known.
                    let known = answers.0.entry(key).and_modify(|known| {
                        if known.contents != contents {
                            known.contents.clear();
                        }
                    });
                    known.or_insert(Answer { contents, time });
                }
            },
        );
        answers
    }

    pub fn to(&self, exchange: &Exchange) -> Option<&Answer> {
        self.0
            .get(&(exchange.line?, exchange.request.fingerprint()))
    }
}

fn contents_of(stored: Value) -> Vec<Content> {
    let stored = unwrapped(stored);
    let Some(text) = stored.as_str() else {
        return in_json(&stored);
    };
    // A single word is base64 too, but does not decode to JSON or to a stream.
    let bytes = from_base64(text).map(|bytes| decompressed(&bytes, "").into_owned());
    let bytes = bytes.as_deref().unwrap_or(text.as_bytes());
    if let Ok(whole @ (Value::Object(_) | Value::Array(_))) = serde_json::from_slice(bytes) {
        in_json(&whole)
    } else if [&b"data:"[..], b"event:"]
        .iter()
        .any(|start| bytes.trim_ascii().starts_with(start))
    {
        in_stream(bytes)
    } else if text.starts_with(['{', '['])
        || (text.len() > 40 && from_base64(text).is_some() && !text.contains(' '))
    {
        Vec::new()
    } else {
        vec![Content::message(Role::Assistant, text)]
    }
}

fn in_stream(bytes: &[u8]) -> Vec<Content> {
    let replies = api::ALL.iter().filter_map(|api| {
        let mut stream = ReplyStream::new(api.endpoint.as_ref()?);
        stream.push(bytes).ok()?;
        stream.finish().ok()
    });
    let mut replies = replies.filter(|reply| !reply.words.is_empty() || !reply.calls.is_empty());
    let reply = replies.next().unwrap_or_default();
    let words = Some(reply.words).filter(|words| !words.is_empty());
    let calls = reply.calls.into_iter().map(|call| Content::Call {
        id: call.id,
        name: call.name,
        arguments: call.arguments,
    });
    let words = words.map(|words| Content::message(Role::Assistant, words));
    words.into_iter().chain(calls).collect()
}

fn in_json(reply: &Value) -> Vec<Content> {
    let places = [
        &reply["choices"][0]["message"],
        &reply["candidates"][0]["content"],
        &reply["content"],
        &reply["output"]["message"],
        &reply[0],
        reply,
    ];
    let is_the_models =
        |message: &&Value| matches!(string(&message["role"]), "assistant" | "model");
    let messages = match places.into_iter().find(is_the_models) {
        Some(message) => vec![as_a_request_has_it(message)],
        None => items(&reply["output"]).to_vec(),
    };
    let requests = messages
        .into_iter()
        .filter_map(|message| read_one(message).ok());
    let contents = requests
        .flat_map(|request| request.messages)
        .map(|element| element.content);
    contents
        .filter(|content| content.role() == Role::Assistant)
        .collect()
}

/// OpenTelemetry's messages have parts of their own, and open models send their reasoning beside their words.
fn as_a_request_has_it(message: &Value) -> Value {
    let block = |part: &Value| match string(&part["type"]) {
        "text" => json!({ "type": "text", "text": part["content"] }),
        "tool_call" => {
            json!({ "type": "tool_use", "id": part["id"], "name": part["name"], "input": part["arguments"] })
        }
        _ => part.clone(),
    };
    match message["parts"].as_array() {
        Some(_) if message["role"] == "model" => message.clone(),
        Some(parts) => {
            json!({ "role": "assistant", "content": Value::from_iter(parts.iter().map(block)) })
        }
        None => {
            json!({ "role": "assistant", "content": message["content"], "tool_calls": message["tool_calls"] })
        }
    }
}
