//! Reads the stream and the usage of a reply from `generateContent`.

use serde_json::Value;

use crate::api::json::{count, either, items, string, text_of};
use crate::api::stream::{EventReader, StreamFault};
use crate::api::{Reply, ReplyCall, Stop, Usage};

pub fn usage(usage: &Value) -> Option<Usage> {
    let field = |name| count(either(usage, name));
    let outputs = [field("candidatesTokenCount"), field("thoughtsTokenCount")];
    Some(Usage {
        total: Some(field("promptTokenCount")?),
        read: field("cachedContentTokenCount"),
        written: None,
        output: outputs.into_iter().flatten().reduce(u64::saturating_add),
    })
}

/// A reply as far as a `generateContent` stream has given it.
#[derive(Default)]
pub struct GeminiChunks {
    reply: Reply,
    complete: bool,
}

impl GeminiChunks {
    fn take_part(&mut self, part: &Value) {
        let reply = &mut self.reply;
        let call = &part["functionCall"];
        let echo = if call.is_object() {
            let position = reply.calls.len();
            reply.calls.push(ReplyCall {
                id: string(&call["id"]).to_owned(),
                name: string(&call["name"]).to_owned(),
                arguments: text_of(&call["args"]).into_owned(),
                ..ReplyCall::default()
            });
            &mut reply.calls[position].echo
        } else {
            if part["thought"] != true {
                reply.words.push_str(string(&part["text"]));
            }
            &mut reply.echo
        };
        if let Some(signature) = part.get("thoughtSignature") {
            let field = "thoughtSignature".to_owned();
            echo.fields.insert(field, signature.clone());
        }
    }
}

impl EventReader for GeminiChunks {
    fn take(&mut self, chunk: &Value) -> Result<(), StreamFault> {
        if let Some(reason) = chunk["promptFeedback"]["blockReason"].as_str() {
            let message = format!("the prompt was blocked: {reason}");
            return Err(StreamFault::Reported(message));
        }
        let candidate = &chunk["candidates"][0];
        for part in items(&candidate["content"]["parts"]) {
            self.take_part(part);
        }
        if let Some(usage) = usage(&chunk["usageMetadata"]) {
            self.reply.usage = usage;
        }
        if let Some(word) = candidate["finishReason"].as_str() {
            self.reply.stop = Stop::from_word(word, &["STOP"], "MAX_TOKENS");
            self.complete = true;
        }
        Ok(())
    }

    fn words(&self) -> &str {
        &self.reply.words
    }

    fn has_begun(&self) -> bool {
        !self.reply.words.is_empty() || !self.reply.calls.is_empty()
    }

    fn is_complete(&self) -> bool {
        self.complete
    }

    fn into_reply(self: Box<Self>) -> Reply {
        self.reply
    }
}
