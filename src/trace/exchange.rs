//! One line of a log: a request body, perhaps with its time and what the provider answered.

use serde::Serialize;
use serde_json::Value;

use crate::api::json::{either, number};
use crate::api::{self, Api};
use crate::base::words::clip;

/// As seconds this would be past the year 5000, so a larger time is in milliseconds.
const FIRST_IN_MILLISECONDS: f64 = 1e11;

/// The input tokens that a provider reported. `total` includes the other two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub total: u64,
    pub read: u64,
    pub written: u64,
}

pub(super) struct Exchange {
    line: Value,
    /// The API that the body's shape points to.
    pub api: &'static Api,
}

impl Exchange {
    pub fn parse(line: &str) -> Result<Exchange, String> {
        let line: Value = serde_json::from_str(line).map_err(|error| {
            let message = error.to_string();
            match message.split(" at line ").next().unwrap_or_default() {
                "recursion limit exceeded" => {
                    "the JSON is nested over the limit of 128 deep".to_owned()
                }
                _ if error.is_eof() => {
                    "the line ends before its JSON does (a log has one whole request a line)"
                        .to_owned()
                }
                cause => format!("this is not JSON: {cause} at column {}", error.column()),
            }
        })?;
        let body = line.get("request").unwrap_or(&line);
        if !body.is_object() {
            return Err("a request must be a JSON object (a log has one a line)".to_owned());
        }
        let api = Api::of_body(body)
            .ok_or("this is not a request: it has no `messages`, `input` or `contents`")?;
        Ok(Exchange { line, api })
    }

    pub fn body(&self) -> &Value {
        self.line.get("request").unwrap_or(&self.line)
    }

    /// The names that the line gives its model, best first. Gemini's bodies have none, and Azure's name a deployment.
    pub fn model_names(&self) -> impl Iterator<Item = &str> {
        let response = &self.line["response"];
        let names = [
            &self.body()["model"],
            &self.line["model"],
            &response["model"],
            either(response, "modelVersion"),
        ];
        names
            .into_iter()
            .filter_map(Value::as_str)
            .filter(|name| !name.trim().is_empty())
    }

    /// In seconds since 1970.
    pub fn time(&self) -> Result<Option<f64>, String> {
        let time = &self.line["time"];
        if time.is_null() {
            return Ok(None);
        }
        let epoch = number(time).map(|epoch| {
            if epoch >= FIRST_IN_MILLISECONDS {
                epoch / 1000.0
            } else {
                epoch
            }
        });
        let dated = || {
            Some(
                time.as_str()?
                    .trim()
                    .parse::<jiff::Timestamp>()
                    .ok()?
                    .as_duration()
                    .as_secs_f64(),
            )
        };
        epoch.or_else(dated).map(Some).ok_or_else(|| {
            let found = clip(&time.to_string(), 40);
            format!("`time` must be epoch seconds or RFC 3339, such as 2026-03-03T12:00:00Z, and is {found}")
        })
    }

    /// What the provider reported, with null for what it did not.
    pub fn counts(&self) -> Option<api::Usage> {
        let response = &self.line["response"];
        let places = [
            &response["usage"],
            either(response, "usageMetadata"),
            &self.line["usage"],
        ];
        api::read_usage(places.into_iter().find(|usage| usage.is_object())?)
    }

    pub fn usage(&self) -> Option<Usage> {
        let counts = self.counts()?;
        Some(Usage {
            total: counts.total?,
            read: counts.read.unwrap_or(0),
            written: counts.written.unwrap_or(0),
        })
    }
}
