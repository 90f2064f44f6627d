//! The numbers that are worth trying, given those in the source.

use serde_json::{Value, json};

/// A view that counts to more than this is not followed there.
const LONGEST_LIST: usize = 50;

/// A number and those on either side of it, one of which passes any comparison with it.
pub fn neighbours(constant: &Value) -> Vec<Value> {
    if let Some(whole) = constant.as_i64() {
        vec![
            json!(whole),
            json!(whole.saturating_add(1)),
            json!(whole.saturating_sub(1)),
        ]
    } else if let Some(number) = constant.as_f64() {
        let nudged = |by: f64| json!(((number + by) * 1000.0).round() / 1000.0);
        vec![constant.clone(), nudged(0.1), nudged(-0.1)]
    } else {
        Vec::new()
    }
}

pub fn lengths_near(constants: &[Value]) -> Vec<usize> {
    let lengths = constants
        .iter()
        .flat_map(neighbours)
        .filter_map(|length| length.as_u64());
    lengths
        .map(|length| length as usize)
        .filter(|length| *length <= LONGEST_LIST)
        .collect()
}

pub fn is_in_bounds(value: &Value, schema: &Value) -> bool {
    let number = value.as_f64().unwrap_or_default();
    let bound = |name: &str| schema[name].as_f64();
    (schema["type"] != "integer" || value.is_i64())
        && bound("minimum").is_none_or(|least| number >= least)
        && bound("maximum").is_none_or(|most| number <= most)
        && bound("exclusiveMinimum").is_none_or(|below| number > below)
        && bound("exclusiveMaximum").is_none_or(|above| number < above)
}
