//! One line of a log: a request body, perhaps with its time and what the provider answered.

use serde::Serialize;
use serde_json::Value;

use crate::base::words::clip;
use crate::billing::model::Api;

/// As seconds this would be past the year 5000, so a larger time is in milliseconds.
const FIRST_IN_MILLISECONDS: f64 = 1e11;

/// The input tokens that a provider reported. `total` includes the other two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub total: u64,
    pub read: u64,
    pub written: u64,
}

pub(super) struct Exchange(Value);

impl Exchange {
    pub fn parse(line: &str) -> Result<Exchange, String> {
        let exchange = Exchange(serde_json::from_str(line).map_err(|error| {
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
        })?);
        if !exchange.body().is_object() {
            return Err("a request must be a JSON object (a log has one a line)".to_owned());
        }
        if ["messages", "input", "contents"]
            .iter()
            .all(|key| exchange.body()[key].is_null())
        {
            return Err(
                "this is not a request: it has no `messages`, `input` or `contents`".to_owned(),
            );
        }
        Ok(exchange)
    }

    pub fn body(&self) -> &Value {
        self.0.get("request").unwrap_or(&self.0)
    }

    /// The API that the body's shape points to.
    pub fn api(&self) -> Api {
        let has = |key| !self.body()[key].is_null();
        if has("contents") {
            Api::Gemini
        } else if has("system")
            || has("anthropic_version")
            || self.body()["tools"][0].get("input_schema").is_some()
        {
            Api::Anthropic
        } else {
            Api::OpenAi
        }
    }

    /// The names that the line gives its model, best first. Gemini's bodies have none, and Azure's name a deployment.
    pub fn model_names(&self) -> impl Iterator<Item = &str> {
        let response = &self.0["response"];
        let names = [
            &self.body()["model"],
            &self.0["model"],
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
        let time = &self.0["time"];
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

    pub fn usage(&self) -> Option<Usage> {
        let response = &self.0["response"];
        let usage = [
            &response["usage"],
            either(response, "usageMetadata"),
            &self.0["usage"],
        ];
        let usage = usage.into_iter().find(|usage| usage.is_object())?;
        let first = |counts: &[&Value]| counts.iter().find_map(|value| count(value));
        let details = usage
            .get("prompt_tokens_details")
            .unwrap_or(&usage["input_tokens_details"]);
        let (read_apart, written_apart) = (
            &usage["cache_read_input_tokens"],
            &usage["cache_creation_input_tokens"],
        );
        let cached_content = either(usage, "cachedContentTokenCount");
        let read = first(&[
            read_apart,
            &details["cached_tokens"],
            &usage["prompt_cache_hit_tokens"],
            cached_content,
        ]);
        let written = first(&[written_apart, &details["cache_write_tokens"]]);
        let total =
            first(&[&usage["prompt_tokens"], either(usage, "promptTokenCount")]).or_else(|| {
                // Anthropic alone leaves cached tokens out of `input_tokens`.
                let apart = [read_apart, written_apart].into_iter().filter_map(count);
                Some(apart.fold(count(&usage["input_tokens"])?, u64::saturating_add))
            })?;
        Some(Usage {
            total,
            read: read.unwrap_or(0),
            written: written.unwrap_or(0),
        })
    }
}

/// A log that went through a spreadsheet or a data frame may have 1200 as `1200.0` or `"1200"`.
fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number: &f64| number.is_finite())
}

fn count(value: &Value) -> Option<u64> {
    number(value)
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .map(|number| number as u64)
}

/// A field of Google's, which its SDKs log in camel case or in snake case.
pub(super) fn either<'a>(object: &'a Value, camel_case: &str) -> &'a Value {
    object
        .get(camel_case)
        .unwrap_or_else(|| &object[heck::AsSnakeCase(camel_case).to_string()])
}

/// The items of a field that must be a list if it is there.
pub(super) fn list<'a>(value: &'a Value, name: &str) -> Result<&'a [Value], String> {
    match value {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => Err(format!("`{name}` must be a list")),
    }
}

pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A string as it is, and anything else as JSON.
pub(super) fn text_of(value: &Value) -> std::borrow::Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}
