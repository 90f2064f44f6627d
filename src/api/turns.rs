//! Reads the tools, messages and content blocks that the Messages, Chat and Responses APIs have in common.
//!
//! Gateways mix the three shapes, and a short body does not show which it has. So a message is read in any of them.

use serde_json::Value;

use super::json::{list, string, text_of};
use super::{BodyReader, Role};
use crate::base::words::clip;

/// Reads each item of a top-level field that must be a list.
pub fn each_listed(
    body: &Value,
    field: &'static str,
    reading: &mut BodyReader,
    read: fn(&Value, &mut BodyReader) -> Result<(), String>,
) -> Result<(), String> {
    list(&body[field], field)?;
    reading.each(field, &body[field], read)
}

pub fn tool(tool: &Value, reading: &mut BodyReader) -> Result<(), String> {
    // A deferred tool stays out of the prompt until a search finds it.
    if tool["defer_loading"] == true {
        reading
            .deferred
            .insert(string(&tool["name"]).to_owned(), tool.to_string());
        return Ok(());
    }
    let function = tool.get("function").unwrap_or(tool);
    let schema = function.get("input_schema").or(function.get("parameters"));
    let is_function = schema.is_some() || matches!(string(&tool["type"]), "" | "function");
    match function["name"].as_str() {
        Some(name) if is_function => {
            let description = string(&function["description"]);
            reading.tool(name, description, schema.unwrap_or(&Value::Null));
        }
        _ => reading.built_in_tool(tool),
    }
    reading.mark_from(function);
    reading.mark_from(tool);
    Ok(())
}

/// Reads a top-level field that holds the system text, as one text or as a list of blocks.
pub fn system_text(
    body: &Value,
    field: &'static str,
    reading: &mut BodyReader,
) -> Result<(), String> {
    blocks(&body[field]).map_err(|cause| format!("in `{field}`, {cause}"))?;
    let mut opens = true;
    reading.each(field, &body[field], |item, reading| {
        block(Role::System, item, &mut opens, reading)
    })
}

/// Reads `messages`, without the system messages that a later user's message has cleared.
pub fn messages(body: &Value, reading: &mut BodyReader) -> Result<(), String> {
    let all = list(&body["messages"], "messages")?;
    let mut users_to_come = all.iter().filter(|item| item["role"] == "user").count();
    reading.each("messages", &body["messages"], |item, reading| {
        users_to_come -= usize::from(item["role"] == "user");
        let is_cleared = item["clear_at"] == "next_user_message" && users_to_come > 0;
        if is_cleared {
            Ok(())
        } else {
            message(item, reading)
        }
    })
}

pub fn message(message: &Value, reading: &mut BodyReader) -> Result<(), String> {
    let role = match string(&message["role"]) {
        "system" | "developer" => Role::System,
        "user" => Role::User,
        "assistant" => Role::Assistant,
        "tool" | "function" => return result(message, "tool_call_id", "content", reading),
        "" => return Err("a message must be an object with a `role`".to_owned()),
        other => return Err(format!("`{}` is not a role", clip(other, 40))),
    };
    let mut opens = true;
    // Open models read their own earlier reasoning again.
    if message["reasoning_content"].is_string() {
        block(role, &message["reasoning_content"], &mut opens, reading)?;
    }
    for item in blocks(&message["content"])? {
        block(role, item, &mut opens, reading)?;
    }
    let calls = list(&message["tool_calls"], "tool_calls")?;
    for call in calls.iter().chain(message.get("function_call")) {
        let function = call.get("function").unwrap_or(call);
        // Tracing tools keep LangChain's name for them.
        let arguments = function.get("args").unwrap_or(&function["arguments"]);
        match function["name"].as_str() {
            Some(name) => reading.call(string(&call["id"]), name, &text_of(arguments)),
            None if call.is_null() => {}
            None => reading.opaque(role, "tool call", call),
        }
    }
    reading.mark_from(message);
    Ok(())
}

/// `opens` stays true until the message has had its first text.
fn block(
    role: Role,
    block: &Value,
    opens: &mut bool,
    reading: &mut BodyReader,
) -> Result<(), String> {
    match (text_in(block), string(&block["type"])) {
        (Some(""), _) => {}
        (Some(text), _) => {
            reading.text(role, *opens, text);
            *opens = false;
        }
        (None, "tool_use") => {
            let arguments = text_of(&block["input"]);
            reading.call(string(&block["id"]), string(&block["name"]), &arguments);
        }
        (None, "tool_result") => result(block, "tool_use_id", "content", reading)?,
        (None, kind) => reading.opaque(role, kind, block),
    }
    reading.mark_from(block);
    Ok(())
}

pub fn result(
    result: &Value,
    id_field: &str,
    content_field: &str,
    reading: &mut BodyReader,
) -> Result<(), String> {
    let blocks = blocks(&result[content_field])?;
    let texts: Vec<_> = blocks.iter().filter_map(text_in).collect();
    reading.result(
        string(&result[id_field]),
        result["name"].as_str(),
        &texts.join("\n"),
        result["is_error"] == true,
    );
    for block in blocks.iter().filter(|block| text_in(block).is_none()) {
        // The provider writes a found tool's definition in the place of the reference to it.
        match reading
            .deferred
            .get(string(&block["tool_name"]))
            .filter(|_| block["type"] == "tool_reference")
            .cloned()
        {
            Some(definition) => reading.text(Role::User, false, &definition),
            None => reading.opaque(Role::User, string(&block["type"]), block),
        }
    }
    for holder in blocks.iter().chain([result]) {
        reading.mark_from(holder);
    }
    Ok(())
}

pub fn blocks(content: &Value) -> Result<&[Value], String> {
    match content {
        Value::Null => Ok(&[]),
        Value::Array(blocks) => Ok(blocks),
        Value::String(_) | Value::Object(_) => Ok(std::slice::from_ref(content)),
        _ => Err("the content must be text or a list of parts".to_owned()),
    }
}

fn text_in(block: &Value) -> Option<&str> {
    match string(&block["type"]) {
        "" | "text" | "input_text" | "output_text" => block.as_str().or(block["text"].as_str()),
        _ => None,
    }
}
