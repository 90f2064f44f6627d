//! A request and its reply, as they went through the proxy.

use std::time::Duration;

use hyper::HeaderMap;
use jiff::Timestamp;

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
}

/// How a reply's body ended.
#[derive(Clone, Copy, Default)]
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
