//! What a change does: today's calls, played on the agents of a git revision and on today's.
//!
//! `git` reads the revision, `mirror` lays out as much of it as a play needs in a temporary folder,
//! `base` plays there, and `comparison` holds the two sides against each other. Nothing here writes
//! to the checkout, the index or the stash.

mod base;
mod comparison;
mod git;
mod mirror;
pub mod summary;

pub use base::Base;
pub use comparison::{CallsBill, Comparison, Status, compare};
