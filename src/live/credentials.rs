//! The headers that say who is asking, and how their secrets are kept out of all else. A server may echo one anywhere.

use std::cmp::Reverse;
use std::fmt;

use hyper::HeaderMap;
use hyper::header::{HeaderName, HeaderValue};
use serde_json::Value;

use crate::api::keys::{self, HIDDEN};
use crate::api::{Echo, Endpoint, Reply, Stop};
use crate::base::Problem;

/// A key, and any other headers that the environment gives.
#[derive(Clone, Default)]
pub struct Credentials {
    /// The variable that the key came from.
    pub variable: Option<&'static str>,
    pub headers: HeaderMap,
    /// The longest first, as one may hold another. They are ASCII.
    secrets: Vec<String>,
}

impl Credentials {
    pub fn add_key(
        &mut self,
        variable: &'static str,
        key: &str,
        endpoint: &Endpoint,
    ) -> Result<(), Problem> {
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = format!("{variable} holds a space or another character that no key has");
            return Err(Problem::usage(message));
        }
        let (name, prefix) = endpoint.key_header;
        self.add_header(variable, name, &format!("{prefix}{key}"))
    }

    /// Takes `Name: value` lines. As in the SDKs, a line with no colon is passed over.
    pub fn add_lines(&mut self, variable: &'static str, lines: &str) -> Result<(), Problem> {
        let mut headers = lines.lines().filter_map(|line| line.split_once(':'));
        headers.try_for_each(|(name, value)| self.add_header(variable, name.trim(), value.trim()))
    }

    pub fn add_header(
        &mut self,
        variable: &'static str,
        name: &str,
        value: &str,
    ) -> Result<(), Problem> {
        let header = HeaderName::try_from(name)
            .ok()
            .zip(HeaderValue::try_from(value).ok());
        let Some((header_name, header_value)) = header.filter(|_| value.is_ascii()) else {
            let message = format!("{variable} holds a character that no header may have");
            return Err(Problem::usage(message));
        };
        self.headers.insert(header_name, header_value);
        if keys::names_a_secret(name) {
            self.variable.get_or_insert(variable);
        }
        self.secrets
            .extend(keys::in_header(name, value).map(str::to_owned));
        self.secrets.sort_by_key(|secret| Reverse(secret.len()));
        Ok(())
    }

    pub fn scrub(&self, text: &str) -> String {
        let hide = |text: String, secret: &String| text.replace(secret, HIDDEN);
        self.secrets.iter().fold(text.to_owned(), hide)
    }

    /// Takes from streamed words all that can be shown. An end that may be the start of a secret stays behind.
    pub fn release(&self, held: &mut String) -> String {
        let mut shown = self.scrub(held);
        let doubtful = self.secrets.iter().filter_map(|secret| {
            (1..secret.len()).rfind(|&length| shown.ends_with(&secret[..length]))
        });
        let kept = doubtful.max().unwrap_or(0);
        *held = shown.split_off(shown.len() - kept);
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

impl fmt::Debug for Credentials {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the key in {:?}", self.variable)
    }
}
