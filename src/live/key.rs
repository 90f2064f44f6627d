//! An API key, and how it is kept out of everything but its header. A server may echo a key anywhere in its answer.

use std::fmt;

use serde_json::Value;

use crate::api::{Reply, Stop};
use crate::base::Problem;
use crate::script::Echo;

const STAND_IN: &str = "[key]";

/// A shorter one is a placeholder such as `none`, and taking it out would spoil ordinary words.
const SHORTEST_SECRET: usize = 6;

#[derive(Clone)]
pub struct ApiKey {
    /// The variable that it came from.
    pub variable: &'static str,
    secret: String,
}

impl ApiKey {
    pub fn new(variable: &'static str, secret: String) -> Result<ApiKey, Problem> {
        if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = format!("{variable} holds a space or another character that no key has");
            return Err(Problem::usage(message));
        }
        Ok(ApiKey { variable, secret })
    }

    pub fn header_value(&self, prefix: &str) -> String {
        format!("{prefix}{}", self.secret)
    }

    pub fn scrub(&self, text: &str) -> String {
        if self.secret.len() < SHORTEST_SECRET {
            return text.to_owned();
        }
        text.replace(&self.secret, STAND_IN)
    }

    /// Takes from streamed words all that can be shown. An end that may be the start of the key stays behind.
    pub fn release(&self, held: &mut String) -> String {
        let mut shown = self.scrub(held);
        let mut lengths = (1..self.secret.len()).rev();
        let doubtful = lengths.find(|&length| shown.ends_with(&self.secret[..length]));
        *held = shown.split_off(shown.len() - doubtful.unwrap_or(0));
        shown
    }

    pub fn scrub_reply(&self, reply: &mut Reply) {
        reply.words = self.scrub(&reply.words);
        if let Stop::Other(reason) = &mut reply.stop {
            *reason = self.scrub(reason);
        }
        self.scrub_echo(&mut reply.echo);
        for call in &mut reply.calls {
            call.id = self.scrub(&call.id);
            call.name = self.scrub(&call.name);
            // JSON can spell the key with escapes, which parsing and printing take away.
            if let Ok(arguments) = serde_json::from_str::<Value>(&call.arguments) {
                call.arguments = arguments.to_string();
            }
            call.arguments = self.scrub(&call.arguments);
            self.scrub_echo(&mut call.echo);
        }
    }

    /// An echo is of use only as it came, so one that holds the key is dropped.
    fn scrub_echo(&self, echo: &mut Echo) {
        let text = serde_json::json!(echo).to_string();
        if self.scrub(&text) != text {
            *echo = Echo::default();
        }
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the key in {}", self.variable)
    }
}
