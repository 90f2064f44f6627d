//! What a change does: today's calls, played on the agents of a git revision and on today's.
//!
//! `commit` reads the revision through `git`, `mirror` lays out as much of it as a play needs in a
//! temporary folder, and `base` plays there. `plays` gives each call to both sides, and `comparer` holds them against
//! each other, one call at a time. `edits` adds what has changed in the `source` and shows in no call, and `shareable`
//! keeps imported calls out of a pull request. Nothing here writes to the checkout, the index or the stash.

mod base;
pub mod changes;
mod comments;
mod commit;
mod comparer;
mod comparison;
mod edits;
mod files;
mod gates;
mod git;
mod mirror;
mod plays;
mod shareable;
mod source;
mod static_cache;
pub mod summary;
pub mod transcript;

pub use base::Base;
pub use comparison::{CallsBill, Comparison, Status};
pub use plays::{Calls, Terms, compare, compare_one};
