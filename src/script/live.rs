//! What a call file keeps of a reply that a real model gave, beyond its words and calls.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::Object;

/// How a real model gave this reply. `cutline live` and the workbench write it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Live {
    /// The model's id, as it was sent.
    pub model: String,
    /// The API that it was asked through.
    pub api: String,
    pub usage: Usage,
    /// From sending the request until the first word or tool call.
    pub first_token_ms: Option<u64>,
    pub total_ms: Option<u64>,
    /// A fingerprint of the prompt that was answered.
    pub prompt: Option<String>,
    /// What the provider needs back with the reply's words.
    #[serde(skip_serializing_if = "Echo::is_empty")]
    pub echo: Echo,
    /// One for each of the reply's tool calls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<LiveCall>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LiveCall {
    pub tool: String,
    /// The provider's id for the call.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "Echo::is_empty")]
    pub echo: Echo,
}

/// What was measured of one request, as it stands beside the prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Recorded {
    #[serde(flatten)]
    pub usage: Usage,
    pub first_token_ms: Option<u64>,
    pub total_ms: Option<u64>,
}

impl Live {
    pub fn recorded(&self) -> Recorded {
        Recorded {
            usage: self.usage,
            first_token_ms: self.first_token_ms,
            total_ms: self.total_ms,
        }
    }
}

impl Echo {
    pub fn is_empty(&self) -> bool {
        self.ahead.is_empty() && self.fields.is_empty()
    }
}
