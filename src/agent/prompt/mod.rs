//! Puts the four blocks together from what a host rendered, the knowledge page and cutline's own wording.

mod compose;
mod knowledge;
mod spans;

pub use compose::{BUILT_IN_WORDING, Composer};
pub use knowledge::Knowledge;
