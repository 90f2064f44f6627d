//! How far an agent's other calls share one call's static region.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::base::Problem;
use crate::base::diff::differing_words;
use crate::script::{BlockName, Channel};
use crate::timeline::{Blocks, Frame, Text};

/// A shorter value would be found in any text.
const FEWEST_CHARACTERS: usize = 3;

/// How the static region of an agent's other calls differs from one call's. The default is that it does not.
#[derive(Debug, Default)]
pub struct OtherCalls {
    /// What this call opens with, on each channel.
    pub usual: Region,
    /// What the next call has, where that is something else.
    pub differing: Region,
    /// Why they differ, or will on another day.
    pub problems: Vec<Problem>,
}

/// The definitions and the static blocks, on each channel.
pub type Region = HashMap<StaticPart, Arc<Text>>;

/// One text of a static region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StaticPart {
    /// By its place among the agent's tools.
    Definition(usize),
    /// On one of [`Channel::EVERY`].
    Block(BlockName, usize),
}

impl OtherCalls {
    /// The blocks of another call that has come as far as this frame. `None` if even its definitions differ.
    pub fn blocks_beside(&self, frame: &Frame) -> Option<Blocks> {
        let is_definition = |part: &StaticPart| matches!(part, StaticPart::Definition(_));
        if self.differing.keys().any(is_definition) {
            return None;
        }
        let mut blocks = frame.blocks.clone();
        for name in BlockName::STATIC {
            let part = StaticPart::Block(name, channel_of(frame));
            let usual = self.usual.get(&part);
            let without_the_value = || usual.filter(|usual| shows_state(frame, name, usual));
            if let Some(theirs) = self.differing.get(&part).or_else(without_the_value) {
                blocks[name] = theirs.clone();
            }
        }
        Some(blocks)
    }

    /// Whether another call would have this frame's whole static region.
    pub fn share(&self, frame: &Frame) -> bool {
        self.blocks_beside(frame)
            .is_some_and(|blocks| blocks == frame.blocks)
    }
}

/// Only the web has blocks for each medium.
pub fn channel_of(frame: &Frame) -> usize {
    let found = Channel::EVERY.iter().position(|(channel, medium, _)| {
        *channel == frame.channel && (*channel != Channel::Web || *medium == frame.medium)
    });
    found.unwrap_or_default()
}

/// Whether the block has gained words that are a value of the state. Words that only follow from the stage, or from a
/// flag, are the same in every call that gets there.
pub fn shows_state(frame: &Frame, name: BlockName, usual: &Text) -> bool {
    let block = &frame.blocks[name];
    if block.same_words(usual) {
        return false;
    }
    let gained = differing_words(&block.text, &usual.text).to_lowercase();
    let mut fields = frame.state.fields();
    fields.any(|(field, value)| field != "stage" && is_shown(value, &gained))
}

/// Whether the text, which is in lower case, has this value or any value inside it.
pub fn is_shown(value: &Value, text: &str) -> bool {
    let has = |words: String| words.chars().count() >= FEWEST_CHARACTERS && text.contains(&words);
    match value {
        Value::String(words) => has(words.to_lowercase()),
        Value::Number(number) => has(number.to_string()),
        Value::Array(items) => items.iter().any(|item| is_shown(item, text)),
        Value::Object(fields) => fields.values().any(|field| is_shown(field, text)),
        Value::Null | Value::Bool(_) => false,
    }
}
