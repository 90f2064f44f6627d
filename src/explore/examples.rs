//! Values that a person can read, picked by a field's name.

use heck::ToSnakeCase;
use jiff::civil::Date;
use serde_json::{Value, json};

use crate::review::CHECK_DATE;

/// The day after the one that `check` plays on.
pub const DATE: &str = "2026-01-06";
pub const DATE_AND_TIME: &str = "2026-01-06T10:30:00Z";
pub const TIME: &str = "10:30:00";
pub const PHONE: &str = "+15550100";

/// By the last word of a name that has a row.
const TEXTS: [(&str, &str); 16] = [
    (
        "name holder recipient customer caller guest patient owner driver",
        "Ana Ruiz",
    ),
    ("phone mobile", PHONE),
    ("email", "ana@example.com"),
    ("url link", "https://example.com/page"),
    ("day weekday", "Tuesday"),
    ("date from start since arrival born birthday", DATE),
    ("to end until departure due deadline", "2026-01-09"),
    ("at timestamp", DATE_AND_TIME),
    ("time hour", "10:30"),
    ("hours", "9 to 12"),
    ("when slot visit appointment", "Tuesday at 10:30"),
    ("id code ref reference number", "A1234"),
    ("address street", "12 Mill Row"),
    ("postcode zip", "90210"),
    ("currency", "USD"),
    ("language locale", "en"),
];

const NUMBERS: [(&str, u32); 3] = [
    (
        "price cost fee amount total balance credit rate cents sum duty deposit estimate",
        40,
    ),
    ("age", 34),
    (
        "count nights days guests seats quantity qty attempts tries score rating points",
        2,
    ),
];

pub fn text_by_name(name: &str) -> Option<Value> {
    by_name(name, &TEXTS).map(Value::from)
}

pub fn number_by_name(name: &str) -> Option<Value> {
    by_name(name, &NUMBERS).map(Value::from)
}

/// For a name that says nothing of its values: `safe_place` gets "example safe place".
pub fn any_text(name: &str) -> Value {
    json!(format!(
        "example {}",
        name.to_snake_case().replace('_', " ")
    ))
}

/// Each day of one week, and the days around any date among the constants.
pub fn dates(constants: &[Value]) -> Vec<Value> {
    let a_week = std::iter::successors(Some(CHECK_DATE), |day| day.tomorrow().ok()).take(7);
    let named = constants
        .iter()
        .filter_map(|constant| constant.as_str()?.parse::<Date>().ok());
    let around = named.flat_map(|day| [Ok(day), day.tomorrow(), day.yesterday()]);
    a_week
        .chain(around.flatten())
        .map(|day| json!(day))
        .collect()
}

pub fn is_any_text(text: &str) -> bool {
    text.starts_with("example ")
}

/// Such as `is_member`, `hasVisit` and `verified`.
pub fn sounds_like_a_flag(name: &str) -> bool {
    let name = name.to_snake_case();
    let starts = ["is_", "has_", "can_", "needs_", "wants_"];
    starts.iter().any(|start| name.starts_with(start))
        || ["ready", "paid", "done", "verified", "confirmed"].contains(&name.as_str())
}

fn by_name<T: Copy>(name: &str, rows: &[(&str, T)]) -> Option<T> {
    let name = name.to_snake_case();
    let last = name.rsplit('_').next()?;
    let row = rows
        .iter()
        .find(|(words, _)| words.split(' ').any(|word| word == last));
    row.map(|(_, value)| *value)
}
