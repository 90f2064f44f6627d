//! The four blocks of one frame.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::Text;
use crate::script::BlockName;

/// The four blocks. Cloning shares their texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blocks([Arc<Text>; 4]);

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

    pub fn text(&self, name: BlockName) -> &str {
        &self[name].text
    }
}

impl Index<BlockName> for Blocks {
    type Output = Arc<Text>;

    fn index(&self, name: BlockName) -> &Arc<Text> {
        &self.0[name as usize]
    }
}

impl IndexMut<BlockName> for Blocks {
    fn index_mut(&mut self, name: BlockName) -> &mut Arc<Text> {
        &mut self.0[name as usize]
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
