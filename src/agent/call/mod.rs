//! Plays a call on an agent, one step at a time.
//!
//! A `Player` opens a `Play`, which takes one step and leaves one `Frame`. The play talks to the
//! agent's host through a `HostSession`, and stays open, so a step that is added later is all that runs.
//! When files change, the play is opened again, and a `OutcomeCache` stands in for the hooks and tools
//! that act on real systems.

mod arguments;
pub mod cause;
mod confirmations;
mod outcome_cache;
mod play;
mod player;
mod prober;
mod rehearsal;
mod render;
mod restored;
#[cfg(test)]
mod restored_tests;
mod session;
mod set;
mod snapshot;
#[cfg(test)]
mod tests;
mod tool;

pub use arguments::check_argument;
pub use outcome_cache::Outcomes;
pub use player::{FileListener, PlayOptions, Player};
pub use prober::Prober;
pub use render::unstable;
pub use tool::is_supplied_by_pinecall;
