//! What every layer needs: problems as data, the limits, and words for people.

mod cancel;
pub mod diff;
pub mod limits;
mod problem;
pub mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cancel::Cancel;
pub use problem::{Place, Problem, Rule, Severity};

/// A JSON object that keeps its keys in order.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// Locks the mutex, even if a thread panicked while it held it. Ours hold nothing that can be left half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The date in UTC.
pub fn today() -> jiff::civil::Date {
    let now = jiff::Timestamp::now();
    jiff::tz::Offset::UTC.to_datetime(now).date()
}
