//! Reads a logged body of the Messages API.

use serde_json::Value;

use crate::api::{BodyReader, turns};

/// A body with none of these signs is taken for Chat's, whose reader makes the same of it.
pub fn recognises(body: &Value) -> bool {
    let has = |field| !body[field].is_null();
    let has_own_tools = body["tools"][0].get("input_schema").is_some();
    has("messages") && (has("system") || has("anthropic_version") || has_own_tools)
}

pub fn body(body: &Value, reading: &mut BodyReader) -> Result<(), String> {
    turns::each_listed(body, "tools", reading, turns::tool)?;
    turns::system_text(body, "system", reading)?;
    turns::messages(body, reading)
}
