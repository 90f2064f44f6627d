//! Times, as loggers write them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::values::number;
use crate::base::words::clip;

/// As seconds this would be past the year 5000, so a larger number counts a smaller unit.
const TOO_LATE: f64 = 1e11;

/// The time in the first of these fields that the record has, in seconds since 1970.
pub fn in_field(record: &Value, keys: &[&str]) -> Result<Option<f64>, String> {
    let is_given = |key: &&&str| !record[key].is_null() && record[key] != "";
    let Some(key) = keys.iter().find(is_given) else {
        return Ok(None);
    };
    match seconds(&record[key]) {
        Some(seconds) => Ok(Some(seconds)),
        None => Err(format!(
            "`{key}` must be epoch seconds or RFC 3339, such as 2026-03-03T12:00:00Z, and is {}",
            clip(&record[key].to_string(), 40)
        )),
    }
}

pub fn seconds(time: &Value) -> Option<f64> {
    if let Some(mut epoch) = number(time) {
        while epoch >= TOO_LATE {
            epoch /= 1000.0;
        }
        return Some(epoch);
    }
    Some(
        timestamp(time.as_str()?.trim())?
            .as_duration()
            .as_secs_f64(),
    )
}

fn timestamp(text: &str) -> Option<Timestamp> {
    if let Ok(timestamp) = text.parse() {
        return Some(timestamp);
    }
    // Only the time between requests matters, so any one zone does for times that name none.
    if let Ok(civil) = text.trim_end_matches(" UTC").parse::<DateTime>() {
        return TimeZone::UTC.to_timestamp(civil).ok();
    }
    // The form of HTTP's `Date` header.
    Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp())
}
