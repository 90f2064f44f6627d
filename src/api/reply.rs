//! A model's whole reply, in no API's own shape.

use crate::script::{Echo, Usage};

/// What a model answered to one request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub words: String,
    /// What the provider wants back with the words.
    pub echo: Echo,
    pub calls: Vec<ReplyCall>,
    pub stop: Stop,
    pub usage: Usage,
}

/// A tool call in a reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplyCall {
    /// Empty where the provider gave none.
    pub id: String,
    pub name: String,
    /// As the model wrote them, so perhaps not JSON.
    pub arguments: String,
    pub echo: Echo,
}

/// Why the model stopped.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Stop {
    /// It had said what it had to say, or it called tools.
    #[default]
    Finished,
    /// It reached the limit on a reply's tokens.
    Length,
    /// Anything else, in the provider's word: a refusal, a filter, a malformed call.
    Other(String),
}

impl Stop {
    /// Reads a provider's word, given its words for the two ordinary reasons.
    pub(super) fn from_word(word: &str, finished: &[&str], length: &str) -> Stop {
        if finished.contains(&word) {
            Stop::Finished
        } else if word == length {
            Stop::Length
        } else {
            Stop::Other(word.to_owned())
        }
    }
}
