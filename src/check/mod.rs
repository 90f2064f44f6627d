//! What is wrong with a played call, and the `Simulator` that plays, bills and reviews one.
//!
//! Each rule has a file, named after it, and `review.rs` lists them.

pub mod bad_text;
mod below_minimum;
pub mod changes;
pub mod coverage;
mod expectation;
pub mod leftovers;
mod outdated_reply;
mod outside_text;
mod replies;
mod review;
mod simulator;
mod source;
mod static_changed;
mod tool_names;
pub mod transcript;

pub use expectation::{holds, outcome_of};
pub use replies::Replies;
pub use review::Review;
pub use simulator::{Simulation, Simulator};
pub use source::source_of_change;

/// The date of a checked call that names none, so that a check says the same on every day. It is
/// a Monday.
pub const CHECK_DATE: jiff::civil::Date = jiff::civil::date(2026, 1, 5);
