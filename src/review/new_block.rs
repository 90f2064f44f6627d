//! What a rule that reads a block is given.

use super::bad_text::Prose;
use super::outside_text::OutsideText;
use crate::script::BlockName;
use crate::timeline::{Text, Timeline};

/// A block at a step that changed it, with what the rules know of the call so far.
pub struct NewBlock<'b, 't> {
    pub timeline: &'t Timeline,
    pub step: usize,
    pub name: BlockName,
    pub text: &'t Text,
    pub prose: &'b mut Prose<'t>,
    pub outside: &'b mut OutsideText,
}
