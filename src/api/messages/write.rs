//! Writes a body for the Messages API.

use serde_json::{Value, json};

use crate::api::writing::{arguments_object, function, with_marker};
use crate::api::{Content, Dialect, Element, Request, Thinking};

pub fn body(request: &Request, dialect: &Dialect) -> Value {
    let blocks = |elements: &[Element]| elements.iter().map(block).collect::<Value>();
    // Roles must alternate, so each run of blocks from one side is one message.
    let runs = request
        .messages
        .chunk_by(|one, next| one.content.role() == next.content.role());
    let messages: Value = runs
        .map(|run| json!({ "role": run[0].content.role().to_string(), "content": blocks(run) }))
        .collect();
    let mut body = json!({
        "model": dialect.model_id,
        "max_tokens": dialect.most_reply_tokens(),
        "tools": blocks(&request.tools),
        "system": blocks(&request.system),
        "messages": messages,
    });
    set_thinking(&mut body, dialect);
    body
}

pub fn ask_for_stream(body: &mut Value, _model_id: &str) -> String {
    body["stream"] = json!(true);
    "/v1/messages".to_owned()
}

fn set_thinking(body: &mut Value, dialect: &Dialect) {
    match (dialect.asked_effort(), dialect.thinking) {
        (Some(effort), Thinking::Budget) => {
            body["thinking"] = json!({ "type": "enabled", "budget_tokens": effort.budget() });
        }
        (Some(_), _) => {
            body["thinking"] = json!({ "type": "adaptive" });
            body["output_config"] = json!({ "effort": dialect.effort_word() });
        }
        (None, Thinking::Disabled) => body["thinking"] = json!({ "type": "disabled" }),
        (None, Thinking::BetweenTools) => body["thinking"] = json!({ "type": "between_tools" }),
        (None, Thinking::Low) => body["output_config"] = json!({ "effort": "low" }),
        (None, _) => {}
    }
}

fn block(element: &Element) -> Value {
    let block = match &element.content {
        Content::Tool { .. } => function(element, "input_schema"),
        Content::Text { text, .. } => json!({ "type": "text", "text": text }),
        Content::Call {
            id,
            name,
            arguments,
        } => {
            let input = arguments_object(arguments);
            json!({ "type": "tool_use", "id": id, "name": name, "input": input })
        }
        Content::Result {
            id, text, error, ..
        } => {
            let mut result = json!({ "type": "tool_result", "tool_use_id": id });
            if !text.is_empty() {
                result["content"] = json!(text);
            }
            if *error {
                result["is_error"] = json!(true);
            }
            result
        }
        Content::Opaque { json, .. } => json.clone(),
    };
    with_marker(block, element)
}
