//! Writes a body for the Chat API.

use serde_json::{Value, json};

use crate::api::writing::{function, string_or_marked_part, with_echo};
use crate::api::{Content, Dialect, Element, Request, Role, Thinking};

pub fn body(request: &Request, dialect: &Dialect) -> Value {
    let tools: Value = request
        .tools
        .iter()
        .map(|tool| json!({ "type": "function", "function": function(tool, "parameters") }))
        .collect();
    let mut messages = Vec::new();
    for element in request.system.iter().chain(&request.messages) {
        add(element, &mut messages);
    }
    let mut body = json!({ "model": dialect.model_id, "tools": tools, "messages": messages });
    // OpenAI has renamed the limit, and other servers know only its old name.
    let limit_field = if dialect.one_system_message {
        "max_tokens"
    } else {
        "max_completion_tokens"
    };
    body[limit_field] = json!(dialect.most_reply_tokens());
    body["reasoning_effort"] = json!(dialect.effort_word());
    if dialect.thinking == Thinking::Disabled && dialect.effort.is_none() {
        body["thinking"] = json!({ "type": "disabled" });
    }
    if dialect.thinking == Thinking::Disabled && dialect.effort.is_some() {
        add_missing_reasoning(&mut body["messages"]);
    }
    body
}

pub fn ask_for_stream(body: &mut Value, _model_id: &str) -> String {
    body["stream"] = json!(true);
    body["stream_options"] = json!({ "include_usage": true });
    "/chat/completions".to_owned()
}

fn add(element: &Element, messages: &mut Vec<Value>) {
    match &element.content {
        Content::Text { role, opens, text } => match messages.last_mut() {
            Some(message) if !opens => add_part(text, message),
            _ => {
                let content = string_or_marked_part(text, "text", element);
                let message = json!({ "role": role.to_string(), "content": content });
                messages.push(message);
            }
        },
        Content::Call {
            id,
            name,
            arguments,
        } => {
            let function = json!({ "name": name, "arguments": arguments });
            let call = json!({ "id": id, "type": "function", "function": function });
            let calls = &mut assistants_message(messages)["tool_calls"];
            match calls {
                Value::Array(earlier) => earlier.push(with_echo(call, element)),
                _ => *calls = json!([with_echo(call, element)]),
            }
        }
        Content::Result { id, text, .. } => {
            let content = string_or_marked_part(text, "text", element);
            messages.push(json!({ "role": "tool", "tool_call_id": id, "content": content }));
        }
        // Chat has no blocks for reasoning: it is fields of the message that the calls are in.
        Content::Opaque { json, .. } => {
            let message = assistants_message(messages);
            for (field, value) in json.as_object().into_iter().flatten() {
                message[field] = value.clone();
            }
        }
        Content::Tool { .. } => {}
    }
}

fn add_part(text: &str, message: &mut Value) {
    let mut parts = match message["content"].take() {
        Value::Array(parts) => parts,
        first => vec![json!({ "type": "text", "text": first })],
    };
    parts.push(json!({ "type": "text", "text": text }));
    message["content"] = parts.into();
}

/// The last message, which is opened first if it is not the assistant's.
fn assistants_message(messages: &mut Vec<Value>) -> &mut Value {
    let role = Role::Assistant.to_string();
    if messages.last().is_none_or(|last| last["role"] != role) {
        messages.push(json!({ "role": role }));
    }
    let last = messages.len() - 1;
    &mut messages[last]
}

/// While it thinks, DeepSeek refuses a tool call that has no reasoning with it, as a scripted one has none.
fn add_missing_reasoning(messages: &mut Value) {
    for message in messages.as_array_mut().into_iter().flatten() {
        if message["role"] == "assistant" && message.get("reasoning_content").is_none() {
            message["reasoning_content"] = json!("");
        }
    }
}
