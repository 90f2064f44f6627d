//! What an event does to a dialog.

pub enum Answer<T> {
    /// The dialog stays open.
    NotYet,
    Cancelled,
    Given(T),
}
