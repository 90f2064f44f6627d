//! An `http` entry as a host gets it: ready to match, with its body as text.

use std::collections::BTreeMap;

use hyper::StatusCode;
use serde::{Deserialize, Serialize};

use crate::script::{Http, HttpEntry};

/// A scripted response to an agent's `fetch`, with the method and URL that it answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CannedResponse {
    /// In capitals, or `*`.
    method: String,
    url: String,
    status: u16,
    status_text: String,
    headers: BTreeMap<String, String>,
    body: Option<String>,
}

impl CannedResponse {
    pub fn all_of(http: &Http) -> Vec<CannedResponse> {
        http.0.iter().map(CannedResponse::of).collect()
    }

    fn of(entry: &HttpEntry) -> CannedResponse {
        let (method, url) = entry.method_and_address();
        let answer = &entry.answer;
        let mut headers = BTreeMap::new();
        if answer.json.is_some() {
            headers.insert("content-type".to_owned(), "application/json".to_owned());
        }
        for (name, value) in &answer.headers {
            headers.insert(name.to_lowercase(), value.clone());
        }
        let status = answer.status.unwrap_or(200);
        let status_text = StatusCode::from_u16(status)
            .ok()
            .and_then(|code| code.canonical_reason());
        let json = answer.json.as_ref().map(ToString::to_string);
        CannedResponse {
            method: method.to_uppercase(),
            url: url.to_owned(),
            status,
            status_text: status_text.unwrap_or_default().to_owned(),
            headers,
            body: json.or_else(|| answer.text.clone()),
        }
    }
}
