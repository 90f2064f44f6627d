//! Plays a call on an agent. A timeline is a function of the files.

mod play;
mod player;
mod reasons;
mod recording;
mod render;
mod session;
mod set;
mod state;
mod timeline;
mod tool;

pub use player::{PlayOptions, Played, Player};
pub use state::State;
pub use timeline::{Frame, LogLine, Timeline};
pub use tool::check_argument;
