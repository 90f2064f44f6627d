//! What a command or a screen asks of a play.

use std::path::PathBuf;

use jiff::civil::Date;

/// How much of the agent runs in a play, and what it starts with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayOptions {
    /// Run hooks and tool bodies.
    pub run_code: bool,
    /// Render each new state a second time, to find a view that reads the clock or chance.
    pub probe: bool,
    /// Render each step for every channel too.
    pub every_channel: bool,
    pub knowledge: Option<PathBuf>,
    /// Facts that the agent remembers from the start. They are not in the history.
    pub remembered: Vec<String>,
    /// The date of a call that names none. The default is the real one.
    pub today: Option<Date>,
}
