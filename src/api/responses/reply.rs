//! Reads the stream and the usage of a reply from the Responses API.

use serde_json::Value;

use crate::api::json::{count, items, string, text_of};
use crate::api::stream::{EventReader, StreamFault, error_message};
use crate::api::{Echo, Reply, ReplyCall, Stop, Usage};

/// Anthropic's usage has the same two counts, and no details.
pub fn usage(usage: &Value) -> Option<Usage> {
    let details = usage.get("input_tokens_details")?;
    Some(Usage {
        total: Some(count(&usage["input_tokens"])?),
        read: count(&details["cached_tokens"]),
        written: count(&details["cache_write_tokens"]),
        output: count(&usage["output_tokens"]),
    })
}

/// A reply as far as a Responses stream has given it.
#[derive(Default)]
pub struct ResponseEvents {
    reply: Reply,
    /// The items that are done, in order.
    output: Vec<Value>,
    has_call: bool,
    complete: bool,
}

impl ResponseEvents {
    fn start_item(&mut self, item: &Value) {
        self.has_call |= item["type"] == "function_call";
        // Each message is a paragraph of its own.
        if item["type"] == "message" && !self.reply.words.is_empty() {
            self.reply.words.push_str("\n\n");
        }
    }

    fn end(&mut self, response: &Value) {
        self.complete = true;
        self.reply.usage = crate::api::read_usage(&response["usage"]).unwrap_or_default();
        if let Some(word) = response["incomplete_details"]["reason"].as_str() {
            self.reply.stop = Stop::from_word(word, &[], "max_output_tokens");
        }
        if self.output.is_empty() {
            self.output = items(&response["output"]).to_vec();
        }
    }
}

impl EventReader for ResponseEvents {
    fn take(&mut self, event: &Value) -> Result<(), StreamFault> {
        match string(&event["type"]) {
            "response.output_item.added" => self.start_item(&event["item"]),
            "response.output_text.delta" | "response.refusal.delta" => {
                self.reply.words.push_str(string(&event["delta"]));
            }
            "response.output_item.done" => self.output.push(event["item"].clone()),
            "response.completed" | "response.incomplete" => self.end(&event["response"]),
            "response.failed" => {
                let message = error_message(&event["response"]);
                let message = message.unwrap_or_else(|| "the response failed".to_owned());
                return Err(StreamFault::Reported(message));
            }
            _ => {}
        }
        Ok(())
    }

    fn words(&self) -> &str {
        &self.reply.words
    }

    fn has_begun(&self) -> bool {
        self.has_call || !self.reply.words.is_empty()
    }

    fn is_complete(&self) -> bool {
        self.complete
    }

    fn into_reply(self: Box<Self>) -> Reply {
        let mut reply = self.reply;
        let mut reasoning = Vec::new();
        for item in self.output {
            match string(&item["type"]) {
                // Without its encrypted form, the provider would look the item up, and nothing was stored.
                "reasoning" if item["encrypted_content"].is_string() => reasoning.push(item),
                "message" if reply.echo.is_empty() => reply.echo = echo(&item, &mut reasoning),
                "function_call" => reply.calls.push(ReplyCall {
                    id: string(&item["call_id"]).to_owned(),
                    name: string(&item["name"]).to_owned(),
                    arguments: text_of(&item["arguments"]).into_owned(),
                    echo: echo(&item, &mut reasoning),
                }),
                _ => {}
            }
        }
        reply
    }
}

/// The provider pairs reasoning with the item after it by that item's id, so the id goes back too.
fn echo(item: &Value, reasoning: &mut Vec<Value>) -> Echo {
    let mut echo = Echo {
        ahead: std::mem::take(reasoning),
        ..Echo::default()
    };
    for field in ["id", "phase"] {
        if item[field].is_string() {
            echo.fields.insert(field.to_owned(), item[field].clone());
        }
    }
    echo
}
