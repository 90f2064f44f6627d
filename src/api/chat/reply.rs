//! Reads the stream and the usage of a reply from the Chat API, or from a server that imitates it.

use std::collections::HashMap;

use serde_json::Value;

use crate::api::json::{count, items, string, text_of};
use crate::api::stream::{EventReader, StreamFault};
use crate::api::{Reply, ReplyCall, Stop, Usage};
use crate::base::Object;

pub fn usage(usage: &Value) -> Option<Usage> {
    let details = &usage["prompt_tokens_details"];
    // DeepSeek has a name of its own for what was read, and gateways pass Anthropic's names on.
    let read = count(&usage["cache_read_input_tokens"])
        .or(count(&details["cached_tokens"]))
        .or(count(&usage["prompt_cache_hit_tokens"]));
    let written =
        count(&usage["cache_creation_input_tokens"]).or(count(&details["cache_write_tokens"]));
    Some(Usage {
        total: Some(count(&usage["prompt_tokens"])?),
        read,
        written,
        output: count(&usage["completion_tokens"]),
    })
}

/// A reply as far as a Chat stream has given it.
#[derive(Default)]
pub struct ChatChunks {
    reply: Reply,
    /// Where each call is in the reply, by the `index` that its fragments carry.
    call_at: HashMap<u64, usize>,
    /// DeepSeek and llama.cpp want this back with the calls.
    reasoning_content: String,
    /// OpenRouter wants these.
    reasoning_details: Vec<Value>,
    has_finish_reason: bool,
    has_done: bool,
}

impl ChatChunks {
    fn take_delta(&mut self, delta: &Value) {
        self.reply.words.push_str(string(&delta["content"]));
        // Mistral's reasoning models send a list of parts, with their thinking among them.
        for part in items(&delta["content"])
            .iter()
            .filter(|part| part["type"] == "text")
        {
            self.reply.words.push_str(string(&part["text"]));
        }
        self.reply.words.push_str(string(&delta["refusal"]));
        self.reasoning_content
            .push_str(string(&delta["reasoning_content"]));
        self.reasoning_details
            .extend_from_slice(items(&delta["reasoning_details"]));
        for fragment in items(&delta["tool_calls"]) {
            self.take_call_fragment(fragment);
        }
    }

    fn take_call_fragment(&mut self, fragment: &Value) {
        let calls = &mut self.reply.calls;
        let index = count(&fragment["index"]).unwrap_or(0);
        let id = string(&fragment["id"]);
        // Servers that send each call whole may give them all one index, so a new id starts a new call too.
        let position = match self.call_at.get(&index) {
            Some(&known) if id.is_empty() || calls[known].id == id => known,
            _ => {
                calls.push(ReplyCall {
                    id: id.to_owned(),
                    ..ReplyCall::default()
                });
                calls.len() - 1
            }
        };
        self.call_at.insert(index, position);

        let call = &mut calls[position];
        let function = &fragment["function"];
        if call.name.is_empty() {
            call.name = string(&function["name"]).to_owned();
        }
        call.arguments.push_str(&text_of(&function["arguments"]));
        // Gemini's signature, when it is asked through Chat.
        if let Some(extra) = fragment.get("extra_content") {
            let fields = &mut call.echo.fields;
            fields.insert("extra_content".to_owned(), extra.clone());
        }
    }
}

impl EventReader for ChatChunks {
    fn take(&mut self, chunk: &Value) -> Result<(), StreamFault> {
        let choice = &chunk["choices"][0];
        self.take_delta(&choice["delta"]);
        let word = string(&choice["finish_reason"]);
        if !word.is_empty() {
            let finished = ["stop", "tool_calls", "function_call"];
            self.reply.stop = Stop::from_word(word, &finished, "length");
            self.has_finish_reason = true;
        }
        if let Some(mut usage) = usage(&chunk["usage"]).filter(|usage| usage.total != Some(0)) {
            usage.read = usage.read.or(count(&chunk["timings"]["cache_n"]));
            self.reply.usage = usage;
        }
        Ok(())
    }

    fn words(&self) -> &str {
        &self.reply.words
    }

    fn has_begun(&self) -> bool {
        !self.reply.words.is_empty() || !self.reply.calls.is_empty()
    }

    /// The usage may still follow the finish reason.
    fn is_complete(&self) -> bool {
        self.has_finish_reason && self.has_done
    }

    /// Some servers send no `[DONE]`, and a gateway may send one after its own source was cut.
    fn is_whole(&self) -> bool {
        self.has_finish_reason
    }

    fn take_done(&mut self) {
        self.has_done = true;
    }

    fn into_reply(self: Box<Self>) -> Reply {
        let mut reply = self.reply;
        let mut reasoning = Object::new();
        if !self.reasoning_content.is_empty() {
            reasoning.insert("reasoning_content".into(), self.reasoning_content.into());
        }
        if !self.reasoning_details.is_empty() {
            reasoning.insert("reasoning_details".into(), self.reasoning_details.into());
        }
        // Reasoning is wanted back only with tool calls.
        if let Some(first) = reply.calls.first_mut()
            && !reasoning.is_empty()
        {
            first.echo.ahead.push(reasoning.into());
        }
        reply
    }
}
