//! The `http` entries of a call or a step, which answer a TSX agent's `fetch`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// In the order in which they are written, as the first that matches answers.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[schemars(with = "BTreeMap<String, HttpAnswer>")]
pub struct Http(pub Vec<HttpEntry>);

/// A request that an agent may make, and the answer that it gets.
#[derive(Clone, Debug, PartialEq)]
pub struct HttpEntry {
    /// A method and an address, as in `GET https://api.example/drivers*`.
    pub request: String,
    pub answer: HttpAnswer,
}

/// A scripted HTTP response.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HttpAnswer {
    /// The default is 200.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 200, max = 599))]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// The body, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub json: Option<Value>,
    /// The body, as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Http {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Http {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|entry| (&entry.request, &entry.answer)))
    }
}

impl HttpEntry {
    /// With no method written, any method matches.
    pub fn method_and_address(&self) -> (&str, &str) {
        let request = self.request.trim();
        match request.split_once(char::is_whitespace) {
            Some((method, address)) if !method.contains([':', '/']) => (method, address.trim()),
            _ => ("*", request),
        }
    }
}
