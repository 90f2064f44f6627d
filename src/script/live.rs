//! What a call file keeps of a reply that a real model gave, beyond its words and calls.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Echo, Usage};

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

/// What a provider gave with one tool call, and wants back with it.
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
pub struct MeasuredUsage {
    #[serde(flatten)]
    pub usage: Usage,
    pub first_token_ms: Option<u64>,
    pub total_ms: Option<u64>,
}

impl Live {
    pub fn recorded(&self) -> MeasuredUsage {
        MeasuredUsage {
            usage: self.usage,
            first_token_ms: self.first_token_ms,
            total_ms: self.total_ms,
        }
    }
}
