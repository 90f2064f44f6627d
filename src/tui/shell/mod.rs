//! What the three screens share: the terminal, the event loop, work on other threads, and the
//! footer, the help and the `:` list around whatever a screen draws.

mod editor;
mod event_loop;
mod frontend;
mod screen;
mod task;
mod terminal;

pub use event_loop::{need_a_terminal, run};
#[cfg(test)]
pub use frontend::Shell;
pub use screen::{Effect, Screen};
pub use task::{Task, Waker, guarded};
