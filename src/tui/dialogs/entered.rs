//! What an event does to a dialog.

/// Whether a dialog is still open, was cancelled, or has its answer.
pub enum Entered<T> {
    /// The dialog stays open.
    NotYet,
    Cancelled,
    Given(T),
}
