//! Makes a body of a tracing tool's copy of a prompt.
//!
//! A tool calls every API's turns `messages`, and keeps the system text and the tools wherever the call had them.

use serde_json::{Value, json};

use crate::api::json::{either, items, string};
use crate::log::records::values::{first, take, text, unwrapped, unwrapped_whole};

/// From what the tool calls a model's input: the call's arguments, only its messages, or only a prompt. The `settings`
/// are those that it logs apart from the input, whose own fields win.
pub fn body(input: Value, settings: Value) -> Result<Value, String> {
    let mut body = match unwrapped_whole(input)? {
        Value::Array(messages) => json!({ "messages": messages }),
        Value::String(prompt) => json!({ "messages": [{ "role": "user", "content": prompt }] }),
        message if message.get("role").is_some() => json!({ "messages": [message] }),
        Value::Object(arguments) => arguments.into(),
        _ => json!({}),
    };
    if let Value::Object(settings) = unwrapped(settings) {
        for (key, value) in settings {
            if body[&key].is_null() {
                body[key] = unwrapped(value);
            }
        }
    }
    let messages = body.get_mut("messages").and_then(Value::as_array_mut);
    for message in messages.into_iter().flatten() {
        if message["content"].is_null() && message["parts"].is_array() {
            *message = message_of_parts(message);
        }
    }
    drop_repeated_system_text(&mut body);
    let is_item = |message: &Value| message["role"].is_null() && message["type"].is_string();
    if !body["instructions"].is_null() || items(&body["messages"]).iter().any(is_item) {
        to_responses(&mut body);
    } else if is_for_gemini(&body) {
        to_gemini(&mut body);
    }
    Ok(body)
}

pub fn has_prompt(body: &Value) -> bool {
    !first(body, &["messages", "input", "contents"]).is_null()
}

/// A tool may copy the system text into the messages, and keep the argument too.
fn drop_repeated_system_text(body: &mut Value) {
    let opening = &body["messages"][0];
    let own = first(body, &["instructions", "system"]);
    if opening["role"] == "system" && !own.is_null() && opening["content"] == *own {
        body["messages"] = items(&body["messages"])[1..].into();
    }
}

pub fn to_responses(body: &mut Value) {
    if let Some(messages) = body
        .as_object_mut()
        .and_then(|body| body.shift_remove("messages"))
    {
        body["input"] = messages;
    }
}

fn is_for_gemini(body: &Value) -> bool {
    let config = body.get("config").unwrap_or(body);
    let has_own_tools = !either(&config["tools"][0], "functionDeclarations").is_null();
    body["messages"].is_array() && (has_own_tools || !either(config, "systemInstruction").is_null())
}

fn to_gemini(body: &mut Value) {
    let part = |block: &Value| match string(&block["type"]) {
        "function_call" => {
            let call = &block["function_call"];
            json!({ "functionCall": { "name": call["name"], "args": call["arguments"] } })
        }
        _ => block.clone(),
    };
    let content = |message: &Value| {
        let parts = match &message["content"] {
            Value::Array(blocks) => blocks.iter().map(part).collect(),
            other => other.clone(),
        };
        let is_reply = message["role"] == "assistant" || message["role"] == "model";
        json!({ "role": if is_reply { "model" } else { "user" }, "parts": parts })
    };
    body["contents"] = items(&take(body, "/messages"))
        .iter()
        .map(content)
        .collect();
}

/// A message of OpenTelemetry's GenAI conventions, as one with blocks.
pub fn message_of_parts(message: &Value) -> Value {
    let role = match string(&message["role"]) {
        "tool" => "user",
        "model" => "assistant",
        role => role,
    };
    let content = match first(message, &["parts", "content"]) {
        Value::Array(parts) => parts.iter().map(block_of).collect(),
        other => other.clone(),
    };
    json!({ "role": role, "content": content })
}

fn block_of(part: &Value) -> Value {
    match string(&part["type"]) {
        "text" => json!({ "type": "text", "text": first(part, &["content", "text"]) }),
        "tool_call" => {
            json!({ "type": "tool_use", "id": part["id"], "name": part["name"], "input": part["arguments"] })
        }
        "tool_call_response" => {
            let content = match first(part, &["response", "result"]) {
                Value::Array(parts) if parts.iter().any(|part| part["type"] == "text") => {
                    parts.iter().map(block_of).collect()
                }
                result => Value::from(text(result).unwrap_or_else(|| result.to_string())),
            };
            json!({ "type": "tool_result", "tool_use_id": part["id"], "content": content })
        }
        _ => part.clone(),
    }
}
