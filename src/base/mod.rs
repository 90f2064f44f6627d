//! What every layer needs: problems as data, the limits, and words for people.

pub mod limits;
mod problem;
pub mod words;

pub use problem::{Place, Problem, Rule, Severity};

/// A JSON object that keeps its keys in order.
pub type Object = serde_json::Map<String, serde_json::Value>;
