//! Writes a body for the Responses API.

use serde_json::{Value, json};

use crate::api::writing::{function, string_or_marked_part, with_echo};
use crate::api::{Content, Dialect, Element, Request};

pub fn body(request: &Request, dialect: &Dialect) -> Value {
    // From GPT-6.2 `instructions` is read after the input and never cached, so the system text leads the input.
    let input: Value = request
        .system
        .iter()
        .chain(&request.messages)
        .map(item)
        .collect();
    let mut body = json!({
        "model": dialect.model_id,
        "tools": request.tools.iter().map(item).collect::<Value>(),
        "input": input,
        "store": false,
        "max_output_tokens": dialect.most_reply_tokens(),
    });
    if let Some(effort) = dialect.effort_word() {
        body["reasoning"] = json!({ "effort": effort });
        // Nothing is stored, so reasoning can go back only in its encrypted form.
        if effort != "none" {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
    }
    body
}

pub fn ask_for_stream(body: &mut Value, _model_id: &str) -> String {
    body["stream"] = json!(true);
    "/responses".to_owned()
}

fn item(element: &Element) -> Value {
    let item = match &element.content {
        Content::Tool { .. } => {
            let mut tool = function(element, "parameters");
            tool["type"] = json!("function");
            // The default is strict, which refuses a schema with an optional field.
            tool["strict"] = json!(false);
            tool
        }
        // A message that the provider wrote goes back in the shape in which it came.
        Content::Text { role, text, .. } if element.echoed_fields.contains_key("id") => {
            let part = json!({ "type": "output_text", "text": text, "annotations": [] });
            json!({ "type": "message", "role": role.to_string(), "status": "completed", "content": [part] })
        }
        Content::Text { role, text, .. } => {
            let content = string_or_marked_part(text, "input_text", element);
            json!({ "type": "message", "role": role.to_string(), "content": content })
        }
        Content::Call {
            id,
            name,
            arguments,
        } => {
            json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments })
        }
        Content::Result { id, text, .. } => {
            let output = string_or_marked_part(text, "input_text", element);
            json!({ "type": "function_call_output", "call_id": id, "output": output })
        }
        Content::Opaque { json, .. } => json.clone(),
    };
    with_echo(item, element)
}
