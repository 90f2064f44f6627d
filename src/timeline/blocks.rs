//! The texts of one frame's two regions.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{Part, Text};
use crate::script::BlockName;

/// A composed prompt's four blocks, or the parts that are worked out for a captured one. Cloning shares their texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blocks(Arc<[Arc<Text>; 8]>);

impl Blocks {
    /// The static blocks that have text, joined: the one text that a provider caches.
    pub fn instructions(&self) -> String {
        paragraphs(&BlockName::STATIC.map(|name| self.text(name)))
    }

    /// Sets a block, and keeps the old one's allocations for as much as is the same.
    pub fn replace(&mut self, name: BlockName, mut new: Text) {
        let old = &self[name];
        if old.text == new.text {
            if old.spans == new.spans {
                return;
            }
            new.text = old.text.clone();
        }
        self[name] = Arc::new(new);
    }

    pub fn text(&self, part: impl Into<Part>) -> &str {
        &self[part].text
    }
}

impl<P: Into<Part>> Index<P> for Blocks {
    type Output = Arc<Text>;

    fn index(&self, part: P) -> &Arc<Text> {
        &self.0[slot(part.into())]
    }
}

impl<P: Into<Part>> IndexMut<P> for Blocks {
    fn index_mut(&mut self, part: P) -> &mut Arc<Text> {
        &mut Arc::make_mut(&mut self.0)[slot(part.into())]
    }
}

/// The history is no text, so its slot stays empty.
fn slot(part: Part) -> usize {
    match part {
        Part::Block(name) => name as usize,
        Part::Definitions => 4,
        Part::System => 5,
        Part::History => 6,
        Part::Tail => 7,
    }
}

/// The texts that are not empty, with a blank line between them.
pub fn paragraphs(texts: &[&str]) -> String {
    texts
        .iter()
        .filter(|text| !text.is_empty())
        .copied()
        .collect::<Vec<_>>()
        .join("\n\n")
}
