//! What stands between the two regions: the turns of a call.
//!
//! Each frame has a history of its own, and they share their turns, so a long call costs no more
//! memory than its turns do.

use std::sync::Arc;

use imbl::Vector;
use serde::Serialize;
use serde_json::{Value, json};

use crate::base::Object;
use crate::script::Live;

/// The turns that the model reads at one step. Frames share them.
#[derive(Clone, Debug, Default)]
pub struct History {
    turns: Vector<Arc<Turn>>,
    /// The place of the latest summary. The model reads nothing before it.
    start: usize,
}

/// One entry of the history.
#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    Caller(String),
    /// What a collapse left: the marker's line, then the sentence.
    Summary(String),
    /// A recall or a search. The platform made this call, not the model.
    Lookup(ToolUse),
    Model(ModelTurn),
    /// One message of a request that an app made.
    Captured(Item),
}

/// One reply of the model, with the results of the tools that it called.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelTurn {
    /// The step that starts the reply.
    pub step: usize,
    pub words: Option<String>,
    pub calls: Vec<ToolUse>,
    /// What was recorded, if a real model gave the reply.
    pub live: Option<Arc<Live>>,
}

/// A tool call and its result.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolUse {
    /// Pairs the call with its result in a request.
    pub id: String,
    pub name: String,
    pub args: Object,
    pub result: String,
    pub is_error: bool,
}

impl History {
    /// The turns that the model reads now, oldest first.
    pub fn turns(&self) -> impl DoubleEndedIterator<Item = &Turn> + ExactSizeIterator {
        (self.start..self.turns.len()).map(|index| &*self.turns[index])
    }

    /// Those that a collapse has hidden too.
    pub fn every_turn(&self) -> &Vector<Arc<Turn>> {
        &self.turns
    }

    /// One of [`History::turns`].
    pub fn turn(&self, index: usize) -> &Turn {
        &self.turns[self.start + index]
    }

    pub fn items(&self) -> Vec<Item> {
        self.turns().flat_map(Turn::items).collect()
    }

    pub fn push(&mut self, turn: Turn) {
        if matches!(turn, Turn::Summary(_)) {
            self.start = self.turns.len();
        }
        self.turns.push_back(Arc::new(turn));
    }

    /// Its first turns.
    pub fn first(&self, turns: usize) -> History {
        History {
            turns: self.turns.take(self.start + turns),
            start: self.start,
        }
    }

    /// Adds words and calls to the newest turn if that is the model's, and else as a new turn.
    pub fn extend_reply(&mut self, more: ModelTurn) {
        // This copies the turn, so earlier frames keep the shorter one.
        let Some(Turn::Model(reply)) = self.turns.back_mut().map(Arc::make_mut) else {
            return self.push(Turn::Model(more));
        };
        reply.words = match (reply.words.take(), more.words) {
            (Some(first), Some(second)) => Some(format!("{first}\n\n{second}")),
            (first, second) => first.or(second),
        };
        reply.calls.extend(more.calls);
    }
}

impl Turn {
    pub fn summary(step: usize, sentence: &str) -> Turn {
        Turn::Summary(format!(
            "<!-- collapsed: {{\"seq\":{step}}} -->\n{sentence}"
        ))
    }

    /// A summary's text, or a quote of its start, less the marker's line. Any other text stays whole.
    pub fn without_marker(text: &str) -> &str {
        match text.split_once(" -->\n") {
            Some((marker, sentence)) if marker.starts_with("<!-- collapsed: ") => sentence,
            _ => text,
        }
    }

    /// The turn as it is printed: its words, then each call with its result.
    pub fn items(&self) -> Vec<Item> {
        match self {
            Turn::Caller(text) => vec![Item::Caller { text: text.clone() }],
            Turn::Summary(text) => vec![Item::Summary { text: text.clone() }],
            Turn::Captured(item) => vec![item.clone()],
            Turn::Lookup(lookup) => lookup.items(true).into(),
            Turn::Model(reply) => {
                let words = reply.words.clone().map(|text| Item::Agent { text });
                let calls = reply.calls.iter().flat_map(|call| call.items(false));
                words.into_iter().chain(calls).collect()
            }
        }
    }
}

impl ToolUse {
    fn items(&self, lookup: bool) -> [Item; 2] {
        let call = Item::ToolCall {
            name: self.name.clone(),
            args: self.args.clone(),
            lookup,
        };
        let result = Item::ToolResult {
            name: self.name.clone(),
            text: self.result.clone(),
            error: self.is_error,
            lookup,
        };
        [call, result]
    }
}

/// One line of a printed history, and one entry of `history` in a command's JSON.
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
    /// Whatever else an app put among its messages.
    Captured {
        label: &'static str,
        text: Arc<str>,
    },
}

impl Item {
    /// Who speaks, in one short word.
    pub fn label(&self) -> &'static str {
        match self {
            Item::Caller { .. } => "caller",
            Item::Agent { .. } => "agent",
            Item::Summary { .. } => "summary",
            Item::Captured { label, .. } => label,
            Item::ToolCall { .. } => "tool",
            Item::ToolResult { error: true, .. } => "error",
            Item::ToolResult { .. } => "result",
        }
    }

    pub fn body(&self) -> String {
        match self {
            Item::ToolCall { name, args, .. } => format!("{name} {}", json!(args)),
            Item::Captured { text, .. } => text.to_string(),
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
