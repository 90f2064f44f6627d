//! A model's whole reply, in no API's own shape.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::Object;

/// What a model answered to one request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub words: String,
    /// What the provider wants back with the words.
    pub echo: Echo,
    pub calls: Vec<ReplyCall>,
    pub stop: Stop,
    pub usage: Usage,
}

/// A tool call in a reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplyCall {
    /// Empty where the provider gave none.
    pub id: String,
    pub name: String,
    /// As the model wrote them, so perhaps not JSON.
    pub arguments: String,
    pub echo: Echo,
}

/// Why the model stopped.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Stop {
    /// It had said what it had to say, or it called tools.
    #[default]
    Finished,
    /// It reached the limit on a reply's tokens.
    Length,
    /// Anything else, in the provider's word: a refusal, a filter, a malformed call.
    Other(String),
}

/// The tokens that a provider reported. A count that it did not give is null, never 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// The whole input, with what was read and written.
    pub total: Option<u64>,
    pub read: Option<u64>,
    pub written: Option<u64>,
    /// The reply, with its thinking.
    pub output: Option<u64>,
}

/// What a provider needs back with one part of its reply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Echo {
    /// Blocks that came just before the part, such as thinking.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ahead: Vec<Value>,
    /// Fields of the part itself, such as a signature.
    #[serde(skip_serializing_if = "Object::is_empty")]
    pub fields: Object,
}

impl Echo {
    pub fn is_empty(&self) -> bool {
        self.ahead.is_empty() && self.fields.is_empty()
    }
}

impl Stop {
    /// Reads a provider's word, given its words for the two ordinary reasons.
    pub(super) fn from_word(word: &str, finished: &[&str], length: &str) -> Stop {
        if finished.contains(&word) {
            Stop::Finished
        } else if word == length {
            Stop::Length
        } else {
            Stop::Other(word.to_owned())
        }
    }
}
