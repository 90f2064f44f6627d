//! What stands between the two regions.

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::Object;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Item {
    Caller {
        text: String,
    },
    Agent {
        text: String,
    },
    /// The marker's line, then the sentence.
    Summary {
        text: String,
    },
    /// Its result is always the next item.
    ToolCall {
        name: String,
        args: Object,
        /// A recall or a search: the platform made this call, not the model.
        #[serde(skip)]
        lookup: bool,
    },
    ToolResult {
        name: String,
        text: String,
        error: bool,
        #[serde(skip)]
        lookup: bool,
    },
}

impl Item {
    pub fn summary(step: usize, sentence: &str) -> Self {
        Item::Summary {
            text: format!("<!-- collapsed: {{\"seq\":{step}}} -->\n{sentence}"),
        }
    }

    /// Who speaks, in one short word.
    pub fn label(&self) -> &'static str {
        match self {
            Item::Caller { .. } => "caller",
            Item::Agent { .. } => "agent",
            Item::Summary { .. } => "summary",
            Item::ToolCall { .. } => "tool",
            Item::ToolResult { error: true, .. } => "error",
            Item::ToolResult { .. } => "result",
        }
    }

    pub fn body(&self) -> String {
        match self {
            Item::ToolCall { name, args, .. } => format!("{name} {}", json!(args)),
            Item::Caller { text }
            | Item::Agent { text }
            | Item::Summary { text }
            | Item::ToolResult { text, .. } => text.clone(),
        }
    }
}

/// A tool's return value as the model reads it.
pub fn result_text(result: &Value, preview: Option<usize>) -> String {
    match result {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            json!({ "items": items[..items.len().min(preview.unwrap_or(usize::MAX))] }).to_string()
        }
        other => other.to_string(),
    }
}
