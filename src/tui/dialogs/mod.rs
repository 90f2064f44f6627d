//! What opens over a screen: forms, pickers, questions and the help. In them, letters are text.
//!
//! A dialog only gathers an [`Answer`]. What the answer does is up to whoever opened it.

mod answer;
mod dialog;
mod edit_box;
mod field;
mod form;
mod help;
mod picker;
mod question;
mod text_box;

pub use answer::Answer;
pub use dialog::{Dialog, Then, then};
pub use edit_box::EditBox;
pub use field::Field;
pub use form::Form;
pub use help::Help;
pub use picker::{Entry, Picker};
pub use question::Question;
