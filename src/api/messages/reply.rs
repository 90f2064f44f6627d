//! Reads the stream and the usage of a reply from the Messages API.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::api::json::{count, string};
use crate::api::stream::{EventReader, StreamFault};
use crate::api::{Echo, Reply, ReplyCall, Stop, Usage};
use crate::base::Object;

/// Anthropic alone leaves the cached tokens out of `input_tokens`.
pub fn usage(usage: &Value) -> Option<Usage> {
    // A gateway that adds Chat's counts has the whole in those.
    if count(&usage["prompt_tokens"]).is_some() {
        return None;
    }
    let fresh = count(&usage["input_tokens"])?;
    let read = count(&usage["cache_read_input_tokens"]);
    let written = count(&usage["cache_creation_input_tokens"]);
    let cached = read.unwrap_or(0).saturating_add(written.unwrap_or(0));
    Some(Usage {
        total: Some(fresh.saturating_add(cached)),
        read,
        written,
        output: count(&usage["output_tokens"]),
    })
}

/// A reply as far as a Messages stream has given it.
#[derive(Default)]
pub struct MessageEvents {
    /// The content blocks by their index, each with its deltas joined on.
    blocks: BTreeMap<u64, Object>,
    words: String,
    has_call: bool,
    usage: Object,
    stop: Stop,
    complete: bool,
}

impl MessageEvents {
    fn start_block(&mut self, index: u64, block: &Value) {
        self.has_call |= block["type"] == "tool_use";
        self.words.push_str(string(&block["text"]));
        let fields = block.as_object().cloned().unwrap_or_default();
        self.blocks.insert(index, fields);
    }

    fn extend_block(&mut self, index: u64, delta: &Value) {
        let field = match string(&delta["type"]) {
            "text_delta" => return self.words.push_str(string(&delta["text"])),
            "thinking_delta" => "thinking",
            "signature_delta" => "signature",
            "input_json_delta" => "partial_json",
            _ => return,
        };
        let block = self.blocks.entry(index).or_default();
        if let Value::String(so_far) = block.entry(field).or_insert("".into()) {
            so_far.push_str(string(&delta[field]));
        }
    }

    /// Later counts replace earlier ones. They are never added up.
    fn update_usage(&mut self, usage: &Value) {
        for (field, value) in usage.as_object().into_iter().flatten() {
            if !value.is_null() {
                self.usage.insert(field.clone(), value.clone());
            }
        }
    }
}

impl EventReader for MessageEvents {
    fn take(&mut self, event: &Value) -> Result<(), StreamFault> {
        let index = count(&event["index"]).unwrap_or(0);
        match string(&event["type"]) {
            "message_start" => self.update_usage(&event["message"]["usage"]),
            "content_block_start" => self.start_block(index, &event["content_block"]),
            "content_block_delta" => self.extend_block(index, &event["delta"]),
            "message_delta" => {
                self.update_usage(&event["usage"]);
                if let Some(word) = event["delta"]["stop_reason"].as_str() {
                    let finished = ["end_turn", "tool_use", "stop_sequence"];
                    self.stop = Stop::from_word(word, &finished, "max_tokens");
                }
            }
            "message_stop" => self.complete = true,
            _ => {}
        }
        Ok(())
    }

    fn words(&self) -> &str {
        &self.words
    }

    fn has_begun(&self) -> bool {
        self.has_call || !self.words.is_empty()
    }

    fn is_complete(&self) -> bool {
        self.complete
    }

    fn into_reply(self: Box<Self>) -> Reply {
        let mut reply = Reply {
            words: self.words,
            stop: self.stop,
            usage: usage(&self.usage.into()).unwrap_or_default(),
            ..Reply::default()
        };
        let mut thinking = Vec::new();
        for block in self.blocks.into_values().map(Value::Object) {
            match string(&block["type"]) {
                "thinking" | "redacted_thinking" => thinking.push(block),
                "text" if reply.calls.is_empty() && !reply.words.trim().is_empty() => {
                    reply.echo.ahead.append(&mut thinking);
                }
                "tool_use" => reply
                    .calls
                    .push(call(&block, std::mem::take(&mut thinking))),
                _ => {}
            }
        }
        reply
    }
}

fn call(block: &Value, thinking: Vec<Value>) -> ReplyCall {
    let arguments = match (string(&block["partial_json"]), &block["input"]) {
        ("", Value::Null) => String::new(),
        ("", whole) => whole.to_string(),
        (joined, _) => joined.to_owned(),
    };
    ReplyCall {
        id: string(&block["id"]).to_owned(),
        name: string(&block["name"]).to_owned(),
        arguments,
        echo: Echo {
            ahead: thinking,
            ..Echo::default()
        },
    }
}
