//! One try at a request: reads the reply as it streams, times it, and names what went wrong.

use std::time::{Duration, Instant};

use super::address::Address;
use super::retry::ErrorResponse;
use super::transfer::{Transfer, TransferEvent};
use super::{AskError, AskEvent};
use crate::api::{Endpoint, Reply, ReplyStream, StreamFault, error_message};
use crate::base::{Cancel, Problem, Rule, limits, words};
use crate::script::MeasuredUsage;

/// A model may read and think for this many times the stall limit before its first word.
const PATIENCE_BEFORE_WORDS: u32 = 10;
/// A server that keeps a stream alive and never ends it is left after this many times the stall limit.
const PATIENCE_IN_ALL: u32 = 20;
/// After the last event, the stream's end is waited for this long, so that the connection can be used again.
const LINGER: Duration = Duration::from_millis(300);
/// How much of an answer is kept, in case it turns out to be an error and no stream.
const KEPT_START: usize = 4096;
const LONGEST_QUOTE: usize = 600;

/// The reader of one try at a request.
pub struct Attempt<'a> {
    pub address: &'a Address,
    pub endpoint: &'a Endpoint,
    /// How long a reply may be silent once it has begun.
    pub stall: Duration,
    pub cancel: &'a Cancel,
    pub on_event: &'a mut dyn FnMut(AskEvent),
}

/// How a try failed, which decides whether there is another.
pub enum FailedAttempt {
    NoAnswer(String),
    Refused(Box<ErrorResponse>),
    /// The model may have started, so the request is not sent again, and may be billed.
    Broken(AskError),
}

/// A reply that is on its way.
struct Incoming {
    stream: ReplyStream,
    sent: Instant,
    last_bytes: Instant,
    first_token: Option<Instant>,
    complete: Option<Instant>,
    size: usize,
    start: Vec<u8>,
    /// Words that are not shown yet, as they may be the start of the key.
    held: String,
    /// How many bytes of the words have been shown or held.
    words_taken: usize,
}

impl Attempt<'_> {
    pub fn read(&mut self, transfer: &Transfer) -> Result<(Reply, MeasuredUsage), FailedAttempt> {
        let sent = transfer.sent;
        let mut incoming = Incoming {
            stream: ReplyStream::new(self.endpoint),
            sent,
            last_bytes: sent,
            first_token: None,
            complete: None,
            size: 0,
            start: Vec::new(),
            held: String::new(),
            words_taken: 0,
        };
        loop {
            let error = match transfer.next(self.deadline(&incoming), self.cancel) {
                TransferEvent::Bytes(bytes, at) => match self.take(&bytes, at, &mut incoming) {
                    Ok(()) => continue,
                    Err(error) => error,
                },
                TransferEvent::NoAnswer(why) => return Err(FailedAttempt::NoAnswer(why)),
                TransferEvent::Refused(refusal) => return Err(FailedAttempt::Refused(refusal)),
                TransferEvent::End => break,
                TransferEvent::Silence | TransferEvent::Cancelled if incoming.stream.is_whole() => {
                    break;
                }
                TransferEvent::Silence => self.stalled(&incoming),
                TransferEvent::Cancelled => AskError::Cancelled,
            };
            // Whatever follows the last event takes nothing away from the reply.
            if incoming.complete.is_some() {
                break;
            }
            return Err(FailedAttempt::Broken(error));
        }
        self.finish(incoming).map_err(FailedAttempt::Broken)
    }

    fn deadline(&self, incoming: &Incoming) -> Instant {
        if let Some(complete) = incoming.complete {
            return complete + LINGER;
        }
        let silence = match incoming.first_token {
            Some(_) => self.stall,
            None => self.stall * PATIENCE_BEFORE_WORDS,
        };
        (incoming.last_bytes + silence).min(incoming.sent + self.stall * PATIENCE_IN_ALL)
    }

    fn take(&mut self, bytes: &[u8], at: Instant, incoming: &mut Incoming) -> Result<(), AskError> {
        incoming.last_bytes = at;
        incoming.size += bytes.len();
        if incoming.size > limits::REPLY.bytes {
            let refusal = limits::REPLY.refusal();
            return Err(AskError::model_failed(format!(
                "what {} sent is {refusal}",
                self.address
            )));
        }
        if incoming.start.len() < KEPT_START {
            incoming.start.extend_from_slice(bytes);
        }
        let words = incoming
            .stream
            .push(bytes)
            .map_err(|fault| self.broken(fault))?;
        incoming.held.push_str(words);
        incoming.words_taken += words.len();
        if incoming.stream.has_begun() {
            incoming.first_token.get_or_insert(at);
        }
        if incoming.stream.is_complete() {
            incoming.complete.get_or_insert(at);
        }
        let shown = self.address.credentials.release(&mut incoming.held);
        self.show(shown);
        Ok(())
    }

    fn finish(&mut self, incoming: Incoming) -> Result<(Reply, MeasuredUsage), AskError> {
        let start = String::from_utf8_lossy(&incoming.start);
        let mut reply = match incoming.stream.finish() {
            Ok(reply) => reply,
            Err(StreamFault::Cut) if start.trim_start().starts_with(['{', '[', '<']) => {
                let quote = quote(&start, self.address);
                let message = format!("{} did not answer with a stream: {quote}", self.address);
                let problem = Problem::new(Rule::ModelFailed, message);
                return Err(problem.hint("check --base-url and --api").into());
            }
            Err(fault) => return Err(self.broken(fault)),
        };
        // A last event that no blank line follows is read only now.
        let rest = incoming.held + &reply.words[incoming.words_taken..];
        self.show(self.address.credentials.scrub(&rest));
        self.address.credentials.scrub_reply(&mut reply);
        let since_sent = |time: Instant| (time - incoming.sent).as_millis() as u64;
        let recorded = MeasuredUsage {
            usage: reply.usage,
            first_token_ms: incoming.first_token.map(since_sent),
            total_ms: Some(since_sent(incoming.complete.unwrap_or(incoming.last_bytes))),
        };
        Ok((reply, recorded))
    }

    fn show(&mut self, words: String) {
        if !words.is_empty() {
            (self.on_event)(AskEvent::Words(words));
        }
    }

    fn broken(&self, fault: StreamFault) -> AskError {
        let address = self.address;
        AskError::model_failed(match fault {
            StreamFault::Reported(message) => {
                format!(
                    "{address} broke off its reply: {}",
                    quote(&message, address)
                )
            }
            StreamFault::Garbled => format!("{address} sent an event that is not JSON"),
            StreamFault::Cut => format!("the stream from {address} was cut before the reply ended"),
        })
    }

    fn stalled(&self, incoming: &Incoming) -> AskError {
        let seconds = incoming.sent.elapsed().as_secs_f64();
        let message = format!(
            "the reply from {} stalled, and was given up after {seconds:.1} s",
            self.address
        );
        let problem = Problem::new(Rule::ModelFailed, message);
        problem.hint("for a slow server, raise --stall").into()
    }
}

/// The server's own words, without the key, on one line.
pub fn quote(body: &str, address: &Address) -> String {
    let message = match serde_json::from_str(body) {
        Ok(json) => error_message(&json).unwrap_or_else(|| json.to_string()),
        Err(_) => body.to_owned(),
    };
    words::clip(address.scrub(&message).trim(), LONGEST_QUOTE)
}
