//! What a change does: today's calls, played on the agents of a git revision and on today's.
//!
//! `commit` reads the revision through `git`, `mirror` lays out as much of it as a play needs in a
//! temporary folder, `base` plays there, and `comparison` holds the two sides against each other.
//! `edits` adds what has changed in the `source` and shows in no call. Nothing here writes to the
//! checkout, the index or the stash.

mod base;
pub mod changes;
mod comments;
mod commit;
mod comparison;
mod edits;
mod files;
mod gates;
mod git;
mod mirror;
mod source;
pub mod summary;
pub mod transcript;

pub use base::Base;
pub use comparison::{CallsBill, Comparison, Status, compare};
