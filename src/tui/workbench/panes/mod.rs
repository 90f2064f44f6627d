//! Draws the state, a file for each pane. A pane gets `&Workbench`, so it can change nothing but its canvas.
//!
//! To add one, write its file here and give it a place in `layout`. A pane that a key opens is a mode.

mod banner;
mod bill;
mod block;
mod block_diff;
mod canvas;
pub mod chart;
mod comparison;
mod conversation;
mod fields;
mod findings;
mod footer;
mod gauge;
mod header;
mod heading;
mod history;
mod layout;
mod regions;
mod rendered;
mod requests;
mod source;
mod talk;

pub use banner::PROBLEMS_KEY;
pub use block_diff::BlockDiffs;
pub use canvas::Canvas;
pub use footer::{PARTS_KEY, hints};
pub use layout::{draw_header_and_bill, draw_middle, draw_notices_and_talk};
