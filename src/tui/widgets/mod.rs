//! What several screens draw. A widget knows nothing of the screen that it is on.

pub mod bill;
pub mod chart;
pub mod chrome;
pub mod hints;
mod passage;
pub mod recorded;
mod rows;
mod viewport;

pub use passage::{Passage, find_all};
pub use rows::Passages;
pub use viewport::{Anchor, Viewport};
