//! The smallest part of a weighed request: one definition, one text, one tool call or one result.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::api::Role;
use crate::timeline::Part;

/// Weights are thousandths of a token, so that scaled counts add up without rounding.
pub const WEIGHT_OF_TOKEN: u64 = 1000;

/// The three stretches of a prefix, in order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    Definitions,
    System,
    Messages,
}

/// What a segment holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SegmentKind {
    /// Its text is the tool's JSON.
    Definition { name: String },
    /// `opens` is false for the later parts of a message.
    Text { role: Role, opens: bool },
    /// More of the text before it, kept apart so that each block of one long system text is counted and named alone.
    Continuation,
    /// Its text is the arguments' JSON.
    Call { id: String, name: String },
    Result {
        id: String,
        name: String,
        error: bool,
    },
    /// An image or the like, which has no text to count.
    Opaque { role: Role, kind: String },
    /// What the provider adds. Its text names the settings that it depends on.
    Hidden,
}

/// One piece of a request, with its weight and its fingerprint.
#[derive(Clone, Debug)]
pub struct Segment {
    pub kind: SegmentKind,
    pub text: Arc<str>,
    pub part: Part,
    pub section: Section,
    pub weight: u64,
    /// Equal for segments that a cache takes to be the same.
    pub fingerprint: u64,
}

impl Segment {
    /// Whether it comes from the user or from a tool.
    pub fn is_input(&self) -> bool {
        matches!(self.kind, SegmentKind::Result { .. }) || self.role() == Some(Role::User)
    }

    /// Whether it comes from the model.
    pub fn is_reply(&self) -> bool {
        self.role() == Some(Role::Assistant)
    }

    pub fn role(&self) -> Option<Role> {
        match self.kind {
            SegmentKind::Text { role, .. } | SegmentKind::Opaque { role, .. } => Some(role),
            SegmentKind::Call { .. } => Some(Role::Assistant),
            SegmentKind::Result { .. } => Some(Role::User),
            SegmentKind::Definition { .. } | SegmentKind::Continuation | SegmentKind::Hidden => {
                None
            }
        }
    }

    pub fn label(&self) -> String {
        match &self.kind {
            SegmentKind::Definition { name } => format!("tool {name}"),
            SegmentKind::Text { role, .. } => role.to_string(),
            SegmentKind::Continuation => Role::System.to_string(),
            SegmentKind::Call { id, name } => format!("call {name} {id}").trim_end().to_owned(),
            SegmentKind::Result { id, name, error } => {
                format!(
                    "{} {}",
                    if *error { "error" } else { "result" },
                    format!("{name} {id}").trim()
                )
            }
            SegmentKind::Opaque { role, kind } => format!("{role} {kind}"),
            SegmentKind::Hidden => "provider's own text".to_owned(),
        }
    }

    /// An order in which segments that start alike are neighbours.
    pub fn order(&self, other: &Segment) -> Ordering {
        (&self.kind, &self.text, self.fingerprint).cmp(&(
            &other.kind,
            &other.text,
            other.fingerprint,
        ))
    }
}
