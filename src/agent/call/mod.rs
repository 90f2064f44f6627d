//! Plays a call on an agent, one step at a time.
//!
//! A `Player` opens a `Play`, which takes one step and leaves one `Frame`. The play talks to the
//! agent's host through a `HostSession`, and stays open, so a step that is added later is all that runs.
//! When files change, the play is opened again, and an `OutcomeCache` stands in for the hooks and tools
//! that act on real systems.

mod arguments;
pub mod cause;
mod confirmations;
mod options;
mod outcome_cache;
mod play;
mod player;
mod prober;
#[cfg(test)]
mod restored_tests;
mod session;
#[cfg(test)]
mod tests;

pub use arguments::check_argument;
pub use options::PlayOptions;
pub use outcome_cache::Outcomes;
pub use play::{is_supplied_by_pinecall, unstable};
pub use player::{FileListener, Player};
pub use prober::Prober;
