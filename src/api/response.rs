//! Writes a reply as a provider would send it, for a model that stands in for one.

use serde_json::Value;

use super::{Echo, Endpoint, Reply};

/// One reply in both of an API's forms.
pub struct Response {
    pub whole: Value,
    pub events: Vec<Value>,
}

/// What a response says of itself.
pub struct ResponseHead<'h> {
    /// Unique in its call. The ids of the response and of its items are made from it.
    pub id: &'h str,
    pub model: &'h str,
}

impl Endpoint {
    pub fn response(&self, reply: &Reply, head: &ResponseHead) -> Response {
        (self.write_response)(reply, head)
    }
}

impl Response {
    /// As server-sent events.
    pub fn stream(&self) -> String {
        let event = |event: &Value| match (event["type"].as_str(), event.as_str()) {
            (Some(name), _) => format!("event: {name}\ndata: {event}\n\n"),
            (_, Some(word)) => format!("data: {word}\n\n"),
            _ => format!("data: {event}\n\n"),
        };
        self.events.iter().map(event).collect()
    }
}

/// The part of a reply with the fields that a real provider had put on it.
pub fn with_fields(mut part: Value, echo: &Echo) -> Value {
    for (field, value) in &echo.fields {
        part[field] = value.clone();
    }
    part
}
