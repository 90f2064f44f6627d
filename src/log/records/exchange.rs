//! The one shape that every format's records are read into.

use serde::Serialize;
use serde_json::Value;

use super::reply::ReplySummary;
use super::unread::Unread;

/// What one record of a log turned out to be.
pub enum LogRecord {
    Exchange(Box<RawExchange>),
    /// The reply to the exchange with this id, for formats that keep the two apart.
    Reply {
        id: String,
        reply: ReplySummary,
    },
    PassedOver(PassedOver),
}

/// A request's body as JSON, with whatever else the log knows about it.
#[derive(Debug, Default)]
pub struct RawExchange {
    pub body: Value,
    pub reply: ReplySummary,
    /// The reply itself, in whatever form the log stores it. Only an import reads it.
    pub answer: Value,
    /// The reply's length, where the log has it and no provider recorded it.
    pub output_tokens: Option<u64>,
    /// When it was sent, in seconds since 1970.
    pub time: Option<f64>,
    pub url: Option<String>,
    /// The model, where the log names it outside the body.
    pub model: Option<String>,
    /// What a [`LogRecord::Reply`] finds it by.
    pub id: Option<String>,
    /// It is a line of a batch, and has that price whatever its body asks for.
    pub is_in_batch: bool,
    pub lost: Vec<Loss>,
}

/// Something that bears on the cache, and that a format does not keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    Times,
    Order,
    KeyOrder,
    Markers,
    Body,
    ReplyIds,
}

/// Why a record is left out of the replay, though nothing is wrong with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PassedOver {
    NoModelRequest,
    Failed,
    NoPrompt,
    #[serde(untagged)]
    Unread(Unread),
}

impl From<RawExchange> for LogRecord {
    fn from(exchange: RawExchange) -> LogRecord {
        LogRecord::Exchange(Box::new(exchange))
    }
}

impl Loss {
    /// What the loss means for the answer.
    pub fn sentence(self) -> &'static str {
        match self {
            Loss::Times => "The log has no times, so a cache that expired cannot be seen.",
            Loss::Order => {
                "A batch runs in no set order. It is replayed in the file's order, so its hits are the most that it could get."
            }
            Loss::KeyOrder => {
                "The log stores bodies with their keys sorted, so a miss from keys in another order cannot be seen."
            }
            Loss::Markers => {
                "The log does not keep cache markers, so what was read, written and billed cannot be predicted."
            }
            Loss::Body => {
                "The log holds a framework's copy of each prompt and not the body that was sent, so counts and misses may differ from the provider's."
            }
            Loss::ReplyIds => {
                "The log does not keep the replies' ids, so a request that names one is taken to follow the last request with the same model and tools."
            }
        }
    }
}

impl PassedOver {
    /// Follows a count: "3 that failed".
    pub fn phrase(self) -> String {
        match self {
            PassedOver::NoModelRequest => "that asked no model for a reply".to_owned(),
            PassedOver::Failed => "that failed".to_owned(),
            PassedOver::NoPrompt => "logged without the prompt".to_owned(),
            PassedOver::Unread(what) => format!("from {what}, which cutline does not read"),
        }
    }
}
