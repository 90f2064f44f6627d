//! A request and its reply, as the proxy or the hook saw them.

use std::time::Duration;

use hyper::HeaderMap;
use jiff::Timestamp;
use serde::Deserialize;

use crate::base::limits::TRACE_LINE;

/// What went by. It holds keys, so it is never written as it is.
#[derive(Default)]
pub struct CapturedExchange {
    pub time: Timestamp,
    pub path: String,
    pub query: String,
    pub request: HttpMessage,
    pub reply: HttpMessage,
    pub status: Option<u16>,
    pub ending: Ending,
    pub first_byte: Option<Duration>,
    pub last_byte: Option<Duration>,
    /// Those in the environment of the process that sent it, where the hook has told.
    pub keys_of_the_app: Vec<String>,
}

impl CapturedExchange {
    /// Adds to a body, this long after the exchange began.
    pub fn keep(&mut self, side: Side, bytes: &[u8], elapsed: Duration) {
        let message = match side {
            Side::Request => &mut self.request,
            Side::Reply => {
                self.first_byte.get_or_insert(elapsed);
                self.last_byte = Some(elapsed);
                &mut self.reply
            }
        };
        message.is_cut |= message.body.len() + bytes.len() > TRACE_LINE.bytes;
        if !message.is_cut {
            message.body.extend_from_slice(bytes);
        }
    }
}

/// Which of an exchange's two bodies is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Request,
    Reply,
}

/// How a reply's body ended.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Whole,
    /// The provider's side failed.
    BrokenOff,
    /// The app hung up, or the recorder was stopped.
    #[default]
    Aborted,
}

/// A request or a reply.
#[derive(Default)]
pub struct HttpMessage {
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// The body went on past what is kept of it.
    pub is_cut: bool,
}
