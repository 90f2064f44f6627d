//! The four blocks, the history and the page.

mod blocks;
mod compose;
pub mod diff;
mod history;
mod knowledge;
pub mod page;
mod text;

pub use blocks::Blocks;
pub use compose::{CHANNEL_NOTES, Composer};
pub use history::{History, Item, ModelTurn, ToolUse, Turn, result_text};
pub use knowledge::Knowledge;
pub use text::{Span, Text};
