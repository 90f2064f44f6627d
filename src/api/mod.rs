//! Providers' APIs: what goes over the wire, with no network and no prices.
//!
//! A [`Request`] is the same for every API. Each API's folder reads a logged body into one (`read`), writes a body from
//! one (`write`), reads the reply's stream and usage (`reply`), and writes a reply as a stand-in (`respond`). To add an API, give it a folder and list it in
//! [`ALL`].

pub mod chat;
mod converse;
mod dialect;
pub mod gateway;
pub mod gemini;
mod image;
mod interactions;
pub mod json;
pub mod keys;
pub mod messages;
mod reading;
mod reply;
mod request;
mod response;
pub mod responses;
mod settings;
mod stream;
#[cfg(test)]
mod tests;
mod tier;
mod turns;
mod writing;

use std::fmt;

use serde_json::Value;

use crate::base::words;
pub use dialect::{Dialect, Effort, Thinking};
pub use image::Image;
use reading::BodyReader;
pub use reply::{Echo, Reply, ReplyCall, Stop, Usage};
pub use request::{BodyPath, Content, Element, Marker, MarkerStyle, Request, Role};
pub use response::{Response, ResponseHead};
pub use settings::Settings;
pub use stream::{ReplyStream, StreamFault, error_message};
pub use tier::{Tier, Tiers};

/// Every API. A logged body belongs to the first that recognises it, so the loosest shape comes last.
pub const ALL: &[&Api] = &[
    &gemini::API,
    &interactions::API,
    &responses::API,
    &converse::API,
    &messages::API,
    &chat::API,
];

/// One provider's wire format: how to recognise, read and write it.
pub struct Api {
    /// What `--api` and a model's `api` key call it.
    pub name: &'static str,
    pub vendor: Vendor,
    recognises: fn(&Value) -> bool,
    read_body: fn(&Value, &mut BodyReader) -> Result<(), String>,
    /// Gives nothing for the usage of another API.
    read_usage: fn(&Value) -> Option<Usage>,
    /// An API that is only read from logs has none.
    pub endpoint: Option<Endpoint>,
}

/// How to ask a model through an API.
pub struct Endpoint {
    write_body: fn(&Request, &Dialect) -> Value,
    write_response: fn(&Reply, &ResponseHead) -> Response,
    /// How the path of a request to it ends.
    path_ends: &'static [&'static str],
    /// Adds what streaming needs to a body, and returns the path to post it to, after the base URL.
    pub ask_for_stream: fn(body: &mut Value, model_id: &str) -> String,
    start_reply: fn() -> Box<dyn stream::EventReader>,
    pub base_url: &'static str,
    pub base_url_variable: &'static str,
    /// The first of these that is set holds the key.
    pub key_variables: &'static [&'static str],
    /// The header that carries the key, and what goes before the key in it.
    pub key_header: (&'static str, &'static str),
    /// The variable from which the SDK takes more headers, as `Name: value` lines.
    pub custom_headers_variable: Option<&'static str>,
    /// The variables that the SDK sends, each with its header.
    pub header_variables: &'static [(&'static str, &'static str)],
    pub other_headers: &'static [(&'static str, &'static str)],
}

/// Whose habits an API follows: who may speak first, and what is added around each message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vendor {
    Anthropic,
    #[default]
    OpenAi,
    Gemini,
}

impl Api {
    /// The API with this name, among those that can be asked.
    pub fn named(name: &str) -> Result<&'static Api, String> {
        let can_be_asked = || ALL.iter().copied().filter(|api| api.endpoint.is_some());
        can_be_asked()
            .find(|api| api.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| words::unknown("API", name, can_be_asked().map(|api| api.name)))
    }

    /// The API that a logged body's shape points to. There is none if the value is not a request.
    pub fn of_body(body: &Value) -> Option<&'static Api> {
        ALL.iter().copied().find(|api| (api.recognises)(body))
    }

    /// The API that a request to this path is for, among those that can be asked.
    pub fn of_path(path: &str) -> Option<&'static Api> {
        let is_its = |endpoint: &Endpoint| endpoint.path_ends.iter().any(|end| path.ends_with(end));
        ALL.iter()
            .copied()
            .find(|api| api.endpoint.as_ref().is_some_and(is_its))
    }

    /// Reads a logged body. An error says where in the body the fault is.
    pub fn read(&self, body: &Value) -> Result<Request, String> {
        let mut reading = BodyReader::new(body);
        (self.read_body)(body, &mut reading)?;
        Ok(reading.finish(body))
    }
}

/// Reads a reply's `usage` object. Gateways answer in another shape than they were asked in, so every API is tried.
pub fn read_usage(usage: &Value) -> Option<Usage> {
    let usage = ALL.iter().find_map(|api| (api.read_usage)(usage))?;
    // No request has no tokens, so a server that says 0 has not counted.
    (usage.total != Some(0)).then_some(usage)
}

impl PartialEq for Api {
    fn eq(&self, other: &Api) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Api {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name)
    }
}
