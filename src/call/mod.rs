//! Plays a call on an agent.

mod state;
mod timeline;

pub use state::State;
pub use timeline::{Frame, LogLine, Timeline};
