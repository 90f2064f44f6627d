//! Reads a logged body of the Converse API, and its usage. A block has no `type`: its one key says what it is.

use serde_json::Value;

use crate::api::json::{count, items, list, string, text_of};
use crate::api::settings::is_long;
use crate::api::{BodyReader, Marker, MarkerStyle, Role, Usage, turns};
use crate::base::words::clip;

/// A body with nothing but text is taken for one of the Messages API, whose reader makes the same of it.
pub fn recognises(body: &Value) -> bool {
    let has_own_field = ["toolConfig", "inferenceConfig", "modelId"]
        .iter()
        .any(|field| body.get(field).is_some());
    let contents = items(&body["messages"])
        .iter()
        .map(|message| &message["content"]);
    let mut untyped = contents
        .chain([&body["system"]])
        .flat_map(items)
        .filter(|block| block.get("type").is_none());
    let is_own = |block: &Value| {
        ["cachePoint", "toolUse", "toolResult"]
            .iter()
            .any(|key| block.get(key).is_some())
    };
    body["messages"].is_array() && (has_own_field || untyped.any(is_own))
}

pub fn body(body: &Value, reading: &mut BodyReader) -> Result<(), String> {
    reading.each("toolConfig.tools", &body["toolConfig"]["tools"], tool)?;
    reading.each("system", &body["system"], |item, reading| {
        block(Role::System, item, reading)
    })?;
    turns::each_listed(body, "messages", reading, message)
}

fn tool(tool: &Value, reading: &mut BodyReader) -> Result<(), String> {
    let spec = &tool["toolSpec"];
    if spec.is_object() {
        reading.tool(
            string(&spec["name"]),
            string(&spec["description"]),
            &spec["inputSchema"]["json"],
        );
    } else if !read_cache_point(tool, reading) {
        reading.built_in_tool(tool);
    }
    Ok(())
}

fn message(message: &Value, reading: &mut BodyReader) -> Result<(), String> {
    let role = match string(&message["role"]) {
        "user" => Role::User,
        "assistant" => Role::Assistant,
        "system" => Role::System,
        other => return Err(format!("`{}` is not a role", clip(other, 40))),
    };
    for item in list(&message["content"], "content")? {
        block(role, item, reading)?;
    }
    Ok(())
}

fn block(role: Role, block: &Value, reading: &mut BodyReader) -> Result<(), String> {
    let (call, result) = (&block["toolUse"], &block["toolResult"]);
    if let Some(text) = block["text"].as_str() {
        reading.text(role, true, text);
    } else if call.is_object() {
        reading.call(
            string(&call["toolUseId"]),
            string(&call["name"]),
            &text_of(&call["input"]),
        );
    } else if result.is_object() {
        let words =
            |part: &Value| Some(text_of(part.get("text").or(part.get("json"))?).into_owned());
        let parts = list(&result["content"], "content")?;
        let text = parts
            .iter()
            .filter_map(words)
            .collect::<Vec<_>>()
            .join("\n");
        reading.result(
            string(&result["toolUseId"]),
            None,
            &text,
            result["status"] == "error",
        );
        for part in parts.iter().filter(|part| words(part).is_none()) {
            reading.opaque(role, kind_of(part), part);
        }
    } else if !read_cache_point(block, reading) {
        reading.opaque(role, kind_of(block), block);
    }
    Ok(())
}

fn kind_of(block: &Value) -> &str {
    block
        .as_object()
        .and_then(|fields| fields.keys().next())
        .map_or("", String::as_str)
}

/// A marker is a block of its own, after the one that it covers. False for any other block.
fn read_cache_point(block: &Value, reading: &mut BodyReader) -> bool {
    let Some(point) = block.get("cachePoint") else {
        return false;
    };
    reading.mark(Marker {
        style: MarkerStyle::CacheControl,
        long: is_long(&point["ttl"]),
    });
    true
}

/// `inputTokens` leaves out what was read and written.
pub fn usage(usage: &Value) -> Option<Usage> {
    let fresh = count(&usage["inputTokens"])?;
    let (read, written) = (
        count(&usage["cacheReadInputTokens"]),
        count(&usage["cacheWriteInputTokens"]),
    );
    let cached = read.unwrap_or(0).saturating_add(written.unwrap_or(0));
    Some(Usage {
        total: Some(fresh.saturating_add(cached)),
        read,
        written,
        output: count(&usage["outputTokens"]),
    })
}
