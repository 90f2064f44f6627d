//! Agents of other frameworks, whose requests cutline captures.
//!
//! The app's own code runs in a host, and stops whenever it asks a model. The `play` gives it the caller's turns, and
//! the `stand_in` answers it from the call's replies. `frames` makes a timeline of what was seen, and `literals` finds
//! the author's line for each piece of its text.

mod frames;
mod literals;
mod play;
mod player;
mod recorded;
mod stand_in;

pub use player::AppPlayer;
