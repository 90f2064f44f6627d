//! The cached tokens among a tracing tool's counts.
//!
//! Each integration has its own names for them, and LangChain's put the tier in front, as in `priority_cache_read`.

use serde_json::Value;

use super::values::count;

const READ: [&str; 3] = ["cache_read", "cache_read_input_tokens", "cached_tokens"];
const WRITTEN: [&str; 5] = [
    "cache_creation",
    "cache_creation_input_tokens",
    "cache_creation_tokens",
    "cache_write",
    "cache_write_tokens",
];
/// Where writes are counted by their lifetime, their sum may be 0 or missing.
const WRITTEN_BY_LIFETIME: [[&str; 2]; 2] =
    [["_5m", "_5m_input_tokens"], ["_1h", "_1h_input_tokens"]];

pub fn read(counts: &Value) -> Option<u64> {
    ending_in(counts, &READ)
}

pub fn written(counts: &Value) -> Option<u64> {
    let by_lifetime = WRITTEN_BY_LIFETIME
        .iter()
        .filter_map(|ends| ending_in(counts, ends));
    ending_in(counts, &WRITTEN).max(by_lifetime.reduce(u64::saturating_add))
}

/// The largest, since one count may be there under two names.
fn ending_in(counts: &Value, ends: &[&str]) -> Option<u64> {
    let all = counts.as_object()?.iter();
    let named = all.filter(|(name, _)| ends.iter().any(|end| name.ends_with(end)));
    named.filter_map(|(_, value)| count(value)).max()
}
