//! Whether today's agent builds the prompts that the model read in the real call.

use std::sync::Arc;

use serde::Serialize;

use crate::api::{Content, Element};
use crate::script::BlockName;
use crate::timeline::{Frame, JOINT, SharedRequest};

/// What an export keeps of one part of a prompt.
#[derive(Clone)]
pub enum Evidence {
    /// The SHA-256 of a block's text, in hex.
    Hash(BlockName, String),
    /// All the text that comes before the turns.
    System(Arc<str>),
    /// An agent's own instructions, which its framework may add to.
    Instructions(Arc<str>),
    /// The messages at the end of a request that the next one does not keep.
    Tail(Vec<Arc<str>>),
}

/// At how many steps one part of the prompt is the same today.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Agreement {
    pub same: usize,
    pub of: usize,
}

impl Evidence {
    pub fn part(&self) -> &'static str {
        match self {
            Evidence::Hash(name, _) => (*name).into(),
            Evidence::System(_) => "system text",
            Evidence::Instructions(_) => "instructions",
            Evidence::Tail(_) => "tail",
        }
    }

    /// Whether that part is the same in today's frame and request.
    pub fn holds(&self, frame: &Frame, request: &SharedRequest) -> bool {
        let system = || texts_of(&request.to_request().system);
        match self {
            _ if frame.stale => false,
            Evidence::Hash(name, hash) => {
                sha256(&frame.blocks[*name].text).eq_ignore_ascii_case(hash)
            }
            Evidence::System(text) => system().join(JOINT).trim() == text.trim(),
            Evidence::Instructions(text) => system().iter().any(|own| own.trim() == text.trim()),
            Evidence::Tail(texts) => texts_of(&request.to_request().messages).ends_with(texts),
        }
    }
}

pub fn texts_of<'e>(elements: impl IntoIterator<Item = &'e Element>) -> Vec<Arc<str>> {
    let text = |element: &Element| match &element.content {
        Content::Text { text, .. } => Some(text.clone()),
        _ => None,
    };
    elements.into_iter().filter_map(text).collect()
}

fn sha256(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
