//! What several screens draw.

pub mod bill;
pub mod chart;
pub mod chrome;
pub mod help;
mod passage;
pub mod presenter;
mod race;
mod viewport;

pub use passage::{Passage, find_all};
pub use viewport::{Anchor, Passages, Viewport, rows_needed};
