//! What is wrong with a call or a log.
//!
//! Each rule has a file, and `rules` lists them all. Those in `findings` read requests, and price a remedy.

pub mod always;
pub mod bad_text;
mod below_minimum;
pub mod coverage;
mod expectation;
pub mod findings;
pub mod in_calls;
pub mod leftovers;
mod new_block;
mod outdated_reply;
mod outside_text;
mod replies;
mod reviewer;
mod rules;
mod settings;
pub mod source;
mod static_changed;
mod tool_names;

pub use expectation::{View, outcome_of};
pub use replies::Replies;
pub use reviewer::{Review, Reviewer};
pub use rules::findings_in;

/// The date of a checked call that names none, so that a check says the same on every day. It is
/// a Monday.
pub const CHECK_DATE: jiff::civil::Date = jiff::civil::date(2026, 1, 5);
