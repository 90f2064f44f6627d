//! What the model reads: the four blocks and the history between them.
//!
//! A block's `Text` knows which of the author's lines each part of it came from. The `Composer` puts
//! the blocks together from what a host rendered, the knowledge page and cutline's own wording.

mod blocks;
mod compose;
pub mod diff;
mod history;
mod knowledge;
pub mod page;
mod text;

pub use blocks::Blocks;
pub use compose::{BUILT_IN_WORDING, Composer};
pub use history::{History, Item, ModelTurn, ToolUse, Turn, result_text};
pub use knowledge::Knowledge;
pub use text::{Span, Text};
