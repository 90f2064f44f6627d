//! Call files and goldens on disk, read into scripts and written from them.
//!
//! Every value that is read knows its line, so that a complaint can name it.

mod edit;
mod golden;
mod http;
mod located;
mod opening;
mod parse;
mod save;
mod schema;
mod step;
#[cfg(test)]
mod tests;
mod write;

pub use parse::CallFile;
pub use save::save;
pub use schema::json_schema;
pub use step::read_step;
pub use write::spaced;

/// The `version` of a call file.
const VERSION: u64 = 1;
