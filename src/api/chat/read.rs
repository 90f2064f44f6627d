//! Reads a logged body of the Chat API.

use serde_json::Value;

use crate::api::{BodyReader, turns};

pub fn recognises(body: &Value) -> bool {
    !body["messages"].is_null()
}

pub fn body(body: &Value, reading: &mut BodyReader) -> Result<(), String> {
    turns::each_listed(body, "tools", reading, turns::tool)?;
    // The older name for `tools`.
    turns::each_listed(body, "functions", reading, turns::tool)?;
    turns::messages(body, reading)
}
