//! The three screens: the workbench, the tour and the trace viewer.

mod highlight;
mod keymap;
mod scene;
mod shell;
#[cfg(test)]
mod testing;
mod theme;
mod tour;
mod trace;
mod widgets;
mod workbench;

pub use shell::{need_a_terminal, run};
pub use tour::Tour;
pub use trace::TraceViewer;
pub use workbench::{Setup, Workbench};
