//! What opens over a screen: forms, pickers, questions and the help. In them, letters are text.
//!
//! A dialog only gathers an answer. What that does is up to whoever opened it.

mod choices;
mod dialog;
mod edit_box;
mod entered;
mod field;
mod form;
mod help;
mod picker;
mod question;
mod text_box;

pub use dialog::{Dialog, Sequel, then};
pub use edit_box::EditBox;
pub use entered::Entered;
pub use field::FormField;
pub use form::Form;
pub use help::Help;
pub use picker::{Contents, Picker, PickerEntry};
pub use question::Question;
pub use text_box::TextBox;
