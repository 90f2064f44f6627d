//! Writes a reply of the Chat API.

use serde_json::{Value, json};

use crate::api::Reply;
use crate::api::response::{Response, ResponseHead, with_fields};

pub fn response(reply: &Reply, head: &ResponseHead) -> Response {
    let mut message = json!({ "role": "assistant", "content": Some(&reply.words).filter(|words| !words.is_empty() || reply.calls.is_empty()) });
    let mut finish_reason = "stop";
    if !reply.calls.is_empty() {
        finish_reason = "tool_calls";
        let calls = reply.calls.iter().enumerate().map(|(index, call)| {
            let function = json!({ "name": call.name, "arguments": call.arguments });
            with_fields(
                json!({ "index": index, "id": call.id, "type": "function", "function": function }),
                &call.echo,
            )
        });
        message["tool_calls"] = calls.collect();
    }
    let usage = json!({ "prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0 });
    // OpenRouter's clients insist on `provider`.
    let of = |object: &str, choices: Value, usage: &Value| {
        let id = format!("chatcmpl-{}", head.id);
        json!({ "id": id, "object": object, "created": 1, "model": head.model, "choices": choices, "usage": usage, "provider": "cutline" })
    };
    let chunk = |delta: Value, finish_reason: Option<&str>| {
        let choices = json!([{ "index": 0, "delta": delta, "finish_reason": finish_reason }]);
        of("chat.completion.chunk", choices, &Value::Null)
    };
    // Some clients read a chunk's words or its calls, and not both.
    let mut events = vec![chunk(
        json!({ "role": "assistant", "content": reply.words }),
        None,
    )];
    for call in message["tool_calls"].as_array().into_iter().flatten() {
        events.push(chunk(json!({ "tool_calls": [call] }), None));
    }
    events.push(chunk(json!({}), Some(finish_reason)));
    events.push(of("chat.completion.chunk", json!([]), &usage));
    events.push(json!("[DONE]"));
    let choices = json!([{ "index": 0, "message": message, "finish_reason": finish_reason }]);
    Response {
        whole: of("chat.completion", choices, &usage),
        events,
    }
}
