//! The two screens: the workbench, on a call or a log, and the tour.
//!
//! Each is a [`shell::Screen`], and the shell gives it the terminal, the footer, the help and `:`.
//! Imports point one way, and tests/cli/layers.rs holds them to it:
//!
//! ```text
//! theme, keymap ► widgets ► dialogs ► shell ► scene ► turns ► slide ► tour · workbench
//! ```

mod dialogs;
mod highlight;
mod keymap;
mod scene;
mod schema;
mod shell;
mod slide;
#[cfg(test)]
mod testing;
mod theme;
mod tour;
mod turns;
mod widgets;
mod workbench;

pub use shell::{need_a_terminal, run};
pub use tour::{Tour, TourSetup};
pub use workbench::{Setup, WorkbenchScreen};
