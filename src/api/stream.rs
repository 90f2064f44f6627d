//! Reads a streamed reply: bytes become server-sent events, and an API's own reader makes a reply of those.

use serde_json::Value;

use super::json::text_of;
use super::{Endpoint, Reply, Usage};

/// What the Chat API sends in place of a last event.
const DONE: &[u8] = b"[DONE]";

/// One API's part in reading a stream.
pub trait EventReader: Send {
    /// Takes one event. Events of unknown kinds are passed over.
    fn take(&mut self, event: &Value) -> Result<(), StreamFault>;
    /// The words so far. They only ever grow.
    fn words(&self) -> &str;
    /// Whether words or a tool call have begun. Thinking does not count, as the caller hears none of it.
    fn has_begun(&self) -> bool;
    /// Whether the event that ends a reply has come.
    fn is_complete(&self) -> bool;
    /// Whether the reply would be whole if nothing more came.
    fn is_whole(&self) -> bool {
        self.is_complete()
    }
    /// Takes `[DONE]`, which is not JSON.
    fn take_done(&mut self) {}
    fn into_reply(self: Box<Self>) -> Reply;
}

/// Why a stream gave no reply.
#[derive(Clone, Debug, PartialEq)]
pub enum StreamFault {
    /// The provider sent an error in place of the rest. This is its message.
    Reported(String),
    /// An event was not JSON.
    Garbled,
    /// The stream ended before its last event.
    Cut,
}

/// The reader of a reply's server-sent events. Bytes may arrive cut anywhere, inside a character too.
pub struct ReplyStream {
    reader: Box<dyn EventReader>,
    /// The line that has not ended yet.
    line: Vec<u8>,
    /// The `data` lines of the event that has not ended yet.
    data: Vec<u8>,
    /// A line may end in CR, LF or both.
    after_carriage_return: bool,
}

impl ReplyStream {
    pub fn new(endpoint: &Endpoint) -> ReplyStream {
        ReplyStream {
            reader: (endpoint.start_reply)(),
            line: Vec::new(),
            data: Vec::new(),
            after_carriage_return: false,
        }
    }

    /// Takes the next bytes, and returns the words that they added.
    pub fn push(&mut self, bytes: &[u8]) -> Result<&str, StreamFault> {
        let known = self.reader.words().len();
        for &byte in bytes {
            match byte {
                b'\n' if self.after_carriage_return => {}
                b'\n' | b'\r' => self.end_line()?,
                _ => self.line.push(byte),
            }
            self.after_carriage_return = byte == b'\r';
        }
        Ok(&self.reader.words()[known..])
    }

    /// Whether words or a tool call have begun.
    pub fn has_begun(&self) -> bool {
        self.reader.has_begun()
    }

    /// Whether the last event has come, so that there is no need to wait for the server to close the stream.
    pub fn is_complete(&self) -> bool {
        self.reader.is_complete()
    }

    /// Whether the reply would be whole if nothing more came.
    pub fn is_whole(&self) -> bool {
        self.reader.is_whole()
    }

    /// The reply, once there are no more bytes.
    pub fn finish(mut self) -> Result<Reply, StreamFault> {
        // Some servers leave out the blank line after their last event. Half an event means that the stream was cut.
        match self.end_line().and_then(|()| self.end_event()) {
            Err(StreamFault::Garbled) | Ok(()) => {}
            Err(fault) => return Err(fault),
        }
        if !self.is_whole() {
            return Err(StreamFault::Cut);
        }
        let mut reply = self.reader.into_reply();
        // Some servers that do not count say 0, which would never reach a budget.
        let has_output = !reply.words.is_empty() || !reply.calls.is_empty();
        let output = reply.usage.output.filter(|count| *count > 0 || !has_output);
        if reply.usage.total == Some(0) {
            reply.usage = Usage::default();
        }
        reply.usage.output = output;
        Ok(reply)
    }

    /// Every API repeats an event's name in its data, so only `data` lines matter.
    fn end_line(&mut self) -> Result<(), StreamFault> {
        if self.line.is_empty() {
            return self.end_event();
        }
        let line = self.line.strip_prefix("\u{feff}".as_bytes());
        if let Some(data) = line.unwrap_or(&self.line).strip_prefix(b"data:") {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        }
        self.line.clear();
        Ok(())
    }

    fn end_event(&mut self) -> Result<(), StreamFault> {
        let data = std::mem::take(&mut self.data);
        match data.trim_ascii() {
            b"" => Ok(()),
            DONE => {
                self.reader.take_done();
                Ok(())
            }
            json => {
                let event: Value = serde_json::from_str(&String::from_utf8_lossy(json))
                    .map_err(|_| StreamFault::Garbled)?;
                match error_message(&event) {
                    Some(message) => Err(StreamFault::Reported(message)),
                    None => self.reader.take(&event),
                }
            }
        }
    }
}

/// The provider's own words, if this body or event is an error.
pub fn error_message(body: &Value) -> Option<String> {
    // Gemini wraps an error in a list when it was asked for a stream.
    let body = body.get(0).unwrap_or(body);
    let error = match body.get("error") {
        Some(error) if !error.is_null() => error,
        _ if body["type"] == "error" || body["object"] == "error" => body,
        _ => return None,
    };
    Some(text_of(error.get("message").unwrap_or(error)).into_owned())
}
