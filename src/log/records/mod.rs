//! Reads a log, in any of the formats that people have, as one kind of exchange.
//!
//! `file` cuts a file into JSON records, whether it holds JSON Lines, a JSON document, YAML or CSV. Each module of
//! `formats` knows one tool's records. A record is told by its own shape, so logs of several formats can be joined.

mod counts;
mod csv;
mod document;
mod exchange;
mod file;
mod formats;
mod http;
mod lines;
pub mod reply;
pub mod time;
mod unread;
pub mod values;
mod yaml;

pub use exchange::{LogRecord, Loss, PassedOver, RawExchange};
pub use file::read;
pub use formats::known_formats;
pub use http::{MODEL_PATHS, is_model_request};
pub use lines::{Bookmark, Unfinished, is_record};

/// What one place in a log held, or why it could not be read.
pub struct LogEntry {
    /// The line on which it starts, from 1.
    pub line: u32,
    pub record: Result<LogRecord, Unreadable>,
}

/// Why a record gave nothing: no format knows it, or it is broken.
pub enum Unreadable {
    /// It is no record of any known format.
    Unknown(String),
    /// Its format is known, and something in it is wrong.
    Broken(String),
}
