//! A request to a model, in no API's own shape.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::Settings;
use crate::base::Object;

/// The three lists stand in the order in which a provider reads and caches them.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub tools: Vec<Element>,
    /// The system messages that come before anyone else has spoken.
    pub system: Vec<Element>,
    pub messages: Vec<Element>,
    pub settings: Settings,
}

/// One tool, text, tool call or result.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub content: Content,
    /// Asks the provider to cache the request up to the end of this element.
    pub marker: Option<Marker>,
    /// Where a logged body had it.
    pub path: Option<BodyPath>,
    /// Fields that the provider put on this part of its reply and wants back, such as a signature.
    pub echoed_fields: Object,
}

/// What one element of a request holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Tool {
        name: String,
        description: String,
        schema: Value,
    },
    Text {
        role: Role,
        /// False for the later parts of one message.
        opens: bool,
        text: Arc<str>,
    },
    Call {
        id: String,
        name: String,
        /// JSON, as text: a model may write arguments that do not parse.
        arguments: String,
    },
    Result {
        id: String,
        name: String,
        text: Arc<str>,
        error: bool,
    },
    /// An image, a thinking block, a tool of the provider's own: it can be compared and sent, but has no text to count.
    Opaque {
        role: Role,
        kind: String,
        json: Value,
    },
}

/// Whose message an element belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
}

/// A cache marker on an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    pub style: MarkerStyle,
    /// Whether it asks for the longer of the model's two lifetimes.
    pub long: bool,
}

/// A model obeys one style of marker at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerStyle {
    /// Anthropic's.
    CacheControl,
    /// OpenAI's, from GPT-5.6.
    Breakpoint,
}

/// A top-level field of a body, or one item of it: `instructions`, `messages[4]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BodyPath {
    pub field: &'static str,
    pub index: Option<usize>,
}

impl Request {
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.tools.iter().chain(&self.system).chain(&self.messages)
    }

    /// Whether the model reads something that cannot be counted from the body. `is_counted` is asked of each opaque block.
    pub fn is_partial(&self, is_counted: impl Fn(&Value) -> bool) -> bool {
        let is_left_out = |element: &Element| matches!(&element.content, Content::Opaque { json, .. } if !is_counted(json));
        self.settings.has_unseen_text
            || self.settings.continues.is_some()
            || self.elements().any(is_left_out)
    }

    /// Claude Code opens its system text with a block that differs by request, and that Anthropic takes out unread.
    pub fn drop_attribution(&mut self) {
        let is_attribution = |element: &Element| {
            matches!(&element.content, Content::Text { text, .. }
                if text.starts_with("x-anthropic-billing-header:") && !text.trim_end().contains('\n'))
        };
        if self.system.first().is_some_and(is_attribution) {
            self.system.remove(0);
        }
    }
}

impl From<Content> for Element {
    fn from(content: Content) -> Element {
        Element {
            content,
            marker: None,
            path: None,
            echoed_fields: Object::new(),
        }
    }
}

impl Content {
    /// A text that is a message by itself.
    pub fn message(role: Role, text: impl Into<Arc<str>>) -> Content {
        Content::Text {
            role,
            opens: true,
            text: text.into(),
        }
    }

    /// Whose side it is on. A tool's result counts as the user's.
    pub fn role(&self) -> Role {
        match self {
            Content::Tool { .. } => Role::System,
            Content::Text { role, .. } | Content::Opaque { role, .. } => *role,
            Content::Call { .. } => Role::Assistant,
            Content::Result { .. } => Role::User,
        }
    }
}

impl MarkerStyle {
    pub const ALL: [MarkerStyle; 2] = [MarkerStyle::CacheControl, MarkerStyle::Breakpoint];

    /// The field that holds the marker in a body.
    pub fn field(self) -> &'static str {
        match self {
            MarkerStyle::CacheControl => "cache_control",
            MarkerStyle::Breakpoint => "prompt_cache_breakpoint",
        }
    }
}

impl fmt::Display for BodyPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.index {
            Some(index) => write!(out, "{}[{index}]", self.field),
            None => out.write_str(self.field),
        }
    }
}
