//! Reads a logged body of the Responses API.

use serde_json::Value;

use crate::api::json::{items, string, text_of};
use crate::api::{BodyReader, Role, turns};

pub fn recognises(body: &Value) -> bool {
    body["messages"].is_null() && !body["input"].is_null()
}

pub fn body(body: &Value, reading: &mut BodyReader) -> Result<(), String> {
    reading.request.settings.responses_api = true;
    turns::each_listed(body, "tools", reading, turns::tool)?;
    turns::system_text(body, "instructions", reading)?;
    match &body["input"] {
        Value::String(text) if text.is_empty() => Ok(()),
        text @ Value::String(_) => reading.each("input", text, |text, reading| {
            reading.text(Role::User, true, string(text));
            Ok(())
        }),
        _ => turns::each_listed(body, "input", reading, item),
    }
}

fn item(item: &Value, reading: &mut BodyReader) -> Result<(), String> {
    if !string(&item["role"]).is_empty() {
        return turns::message(item, reading);
    }
    match string(&item["type"]) {
        "" | "message" => turns::message(item, reading)?,
        "function_call_output" => turns::result(item, "call_id", "output", reading)?,
        "function_call" => {
            let arguments = text_of(&item["arguments"]);
            reading.call(string(&item["call_id"]), string(&item["name"]), &arguments);
        }
        // OpenAI's reasoning is encrypted. That of open models is text, which they read again.
        "reasoning" if item["content"][0]["text"].is_string() => {
            for (index, part) in items(&item["content"]).iter().enumerate() {
                reading.text(Role::Assistant, index == 0, string(&part["text"]));
            }
        }
        kind => reading.opaque(Role::Assistant, kind, item),
    }
    Ok(())
}
