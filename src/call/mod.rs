//! Plays a call on an agent, one step at a time.
//!
//! A `Player` opens a `Play`, which takes one step and leaves one `Frame`. The play talks to the
//! agent's host through a `Session`, and stays open, so a step that is added later is all that runs.
//! When files change, the play is opened again, and a `Recording` stands in for the hooks and tools
//! that act on real systems.

mod arguments;
pub mod cause;
mod confirmations;
mod other_calls;
mod play;
mod player;
mod reasons;
mod recording;
mod rehearsal;
mod render;
mod restored;
#[cfg(test)]
mod restored_tests;
mod session;
mod set;
mod snapshot;
mod state;
#[cfg(test)]
mod tests;
mod timeline;
mod tool;

pub use arguments::check_argument;
pub use other_calls::{OtherCalls, Prober};
pub use player::{FileListener, PlayOptions, Player};
pub use recording::Outcomes;
pub use render::unstable;
pub use state::State;
pub use timeline::{Frame, LogLine, Timeline};
pub use tool::is_supplied_by_pinecall;
