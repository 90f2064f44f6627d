//! The four blocks, the history and the page.

mod blocks;
mod history;
mod text;

pub use blocks::Blocks;
pub use history::{Item, result_text};
pub use text::{Span, Text};
