//! The workbench: one agent's call, or a log, and a cursor on its steps. Imports point one way:
//!
//! ```text
//! worker ► state ► update · panes ► modes ► screen
//! ```
//!
//! A key goes to `update`, which changes the `state` and may give the `worker` a job. The worker's
//! scene comes back through `update` too, and `panes` draws the state. A mode, such as the log, is
//! a small screen of its own within the workbench. `screen` ties these to the shell.

mod modes;
mod panes;
mod screen;
mod state;
#[cfg(test)]
mod tests;
mod update;
mod worker;

pub use screen::WorkbenchScreen;
pub use state::Setup;
