//! Whether a failed request is sent again, and after how long. The rules are those of Anthropic's and OpenAI's SDKs.

use std::time::Duration;

use hyper::HeaderMap;
use serde_json::Value;

use crate::api::json::{items, string};

const MOST_RETRIES: u32 = 2;
const FIRST_PAUSE_SECONDS: f64 = 0.5;
/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE_SECONDS: f64 = 120.0;

/// These come with status 429, and do not pass by themselves.
const OUT_OF_MONEY: [&str; 2] = ["insufficient_quota", "enforced_spend_limit_reached"];

/// An answer whose status was not 200.
pub struct ErrorResponse {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

/// The pause after a request that did not reach the server, unless it has been tried enough.
pub fn pause_after_no_answer(retries_made: u32) -> Option<Duration> {
    // Clients that failed together should not come back together.
    let jitter = 1.0 - 0.25 * fastrand::f64();
    let seconds = FIRST_PAUSE_SECONDS * 2f64.powi(retries_made as i32) * jitter;
    (retries_made < MOST_RETRIES).then(|| Duration::from_secs_f64(seconds))
}

impl ErrorResponse {
    /// The pause before the request is sent again, if it is to be.
    pub fn pause(&self, retries_made: u32) -> Option<Duration> {
        let may_pass = match self.header("x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ if OUT_OF_MONEY.iter().any(|code| self.body.contains(code)) => false,
            _ => matches!(self.status, 408 | 409 | 429 | 500..),
        };
        let usual = pause_after_no_answer(retries_made).filter(|_| may_pass)?;
        match self.seconds_asked_for() {
            Some(seconds) if seconds > LONGEST_PAUSE_SECONDS => None,
            Some(seconds) if seconds >= 0.0 => Some(Duration::from_secs_f64(seconds)),
            _ => Some(usual),
        }
    }

    fn seconds_asked_for(&self) -> Option<f64> {
        let number = |name| self.header(name)?.parse::<f64>().ok();
        if let Some(milliseconds) = number("retry-after-ms") {
            return Some(milliseconds / 1000.0);
        }
        number("retry-after")
            .or_else(|| self.seconds_until_date())
            .or_else(|| self.seconds_in_body())
    }

    fn seconds_until_date(&self) -> Option<f64> {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        let date = parser.parse_timestamp(self.header("retry-after")?).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64())
    }

    /// Gemini says it among the error's details, as `"retryDelay": "7s"`.
    fn seconds_in_body(&self) -> Option<f64> {
        let body: Value = serde_json::from_str(&self.body).ok()?;
        let mut details = items(&body.get(0).unwrap_or(&body)["error"]["details"]).iter();
        details.find_map(|detail| {
            string(&detail["retryDelay"])
                .strip_suffix('s')?
                .parse()
                .ok()
        })
    }

    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }
}
