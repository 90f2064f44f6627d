//! What an event does to a dialog.

pub enum Entered<T> {
    /// The dialog stays open.
    NotYet,
    Cancelled,
    Given(T),
}
