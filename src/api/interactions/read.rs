//! Reads a logged body of the Interactions API, and its usage. Its `input` holds steps, turns, or one user's content.

use serde_json::Value;

use crate::api::json::{count, items, string, text_of};
use crate::api::{BodyReader, Role, Usage, turns};

const OWN_FIELDS: [&str; 3] = [
    "system_instruction",
    "previous_interaction_id",
    "generation_config",
];
const CONTENT_TYPES: [&str; 5] = ["text", "image", "audio", "video", "document"];
const STEP_TYPES: [&str; 4] = ["user_input", "model_output", "function_result", "thought"];

/// A body with none of these signs is taken for one of the Responses API, whose reader makes the same of it.
pub fn recognises(body: &Value) -> bool {
    let is_own = |item: &Value| {
        let kind = string(&item["type"]);
        CONTENT_TYPES.contains(&kind)
            || STEP_TYPES.contains(&kind)
            || item["role"] == "model"
            || (kind == "function_call" && item["call_id"].is_null())
    };
    let input = &body["input"];
    let has_sign = OWN_FIELDS.iter().any(|field| !body[field].is_null())
        || items(input).iter().chain([input]).any(is_own);
    body["messages"].is_null() && !input.is_null() && has_sign
}

pub fn body(body: &Value, reading: &mut BodyReader) -> Result<(), String> {
    turns::each_listed(body, "tools", reading, turns::tool)?;
    turns::system_text(body, "system_instruction", reading)?;
    reading.each("input", &body["input"], |item, reading| {
        step(Role::User, item, reading)
    })
}

/// Turns hold the same items that may stand as steps by themselves.
fn step(role: Role, item: &Value, reading: &mut BodyReader) -> Result<(), String> {
    if let Some(text) = item.as_str().or(item["text"].as_str()) {
        reading.text(role, true, text);
        return Ok(());
    }
    let speaker = match (string(&item["type"]), string(&item["role"])) {
        ("user_input", _) | ("", "user") => Role::User,
        ("model_output", _) | ("", "model") => Role::Assistant,
        ("system_input", _) => Role::System,
        ("function_result", _) if item["result"].is_object() => {
            let (text, failed) = (text_of(&item["result"]), item["is_error"] == true);
            reading.result(
                string(&item["call_id"]),
                item["name"].as_str(),
                &text,
                failed,
            );
            return Ok(());
        }
        ("function_result", _) => return turns::result(item, "call_id", "result", reading),
        ("function_call", _) => {
            reading.call(
                string(&item["id"]),
                string(&item["name"]),
                &text_of(&item["arguments"]),
            );
            return Ok(());
        }
        ("", _) => return Err("a step must be text or an object with a `type`".to_owned()),
        (kind, _) => {
            let is_content = CONTENT_TYPES.contains(&kind);
            reading.opaque(if is_content { role } else { Role::Assistant }, kind, item);
            return Ok(());
        }
    };
    let mut content = turns::blocks(&item["content"])?.iter();
    content.try_for_each(|item| step(speaker, item, reading))
}

pub fn usage(usage: &Value) -> Option<Usage> {
    let outputs = ["total_output_tokens", "total_thought_tokens"].map(|name| count(&usage[name]));
    Some(Usage {
        total: Some(count(&usage["total_input_tokens"])?),
        // Gemini leaves the count out on a miss.
        read: count(&usage["total_cached_tokens"]).or(Some(0)),
        written: None,
        output: outputs.into_iter().flatten().reduce(u64::saturating_add),
    })
}
