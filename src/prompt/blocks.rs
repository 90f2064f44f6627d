use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::Text;
use crate::files::BlockName;

/// The four blocks. Cloning shares their texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blocks([Arc<Text>; 4]);

impl Blocks {
    /// The static blocks that have text, joined: the one text that a provider caches.
    pub fn instructions(&self) -> String {
        let texts = BlockName::STATIC.map(|name| self.text(name));
        texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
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
