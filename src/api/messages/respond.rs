//! Writes a reply of the Messages API.

use serde_json::{Value, json};

use crate::api::Reply;
use crate::api::response::{Response, ResponseHead};
use crate::api::writing::arguments_object;

pub fn response(reply: &Reply, head: &ResponseHead) -> Response {
    let mut blocks = reply.echo.ahead.clone();
    if !reply.words.is_empty() {
        blocks.push(json!({ "type": "text", "text": reply.words }));
    }
    for call in &reply.calls {
        blocks.extend_from_slice(&call.echo.ahead);
        let input = arguments_object(&call.arguments);
        blocks
            .push(json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": input }));
    }
    let stop_reason = if reply.calls.is_empty() {
        "end_turn"
    } else {
        "tool_use"
    };
    let usage = json!({ "input_tokens": 0, "output_tokens": 0 });
    let message = |content: &[Value], stop_reason: Option<&str>| {
        json!({ "id": format!("msg_{}", head.id), "type": "message", "role": "assistant", "model": head.model,
                "content": content, "stop_reason": stop_reason, "stop_sequence": null, "usage": usage })
    };

    let mut events = vec![json!({ "type": "message_start", "message": message(&[], None) })];
    for (index, block) in blocks.iter().enumerate() {
        let mut empty = block.clone();
        let delta = match block["type"].as_str() {
            Some("text") => {
                empty["text"] = json!("");
                Some(json!({ "type": "text_delta", "text": block["text"] }))
            }
            Some("tool_use") => {
                empty["input"] = json!({});
                Some(
                    json!({ "type": "input_json_delta", "partial_json": block["input"].to_string() }),
                )
            }
            _ => None,
        };
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": empty }));
        events.extend(
            delta.map(
                |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            ),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let end = json!({ "stop_reason": stop_reason, "stop_sequence": null });
    events.push(json!({ "type": "message_delta", "delta": end, "usage": usage }));
    events.push(json!({ "type": "message_stop" }));
    Response {
        whole: message(&blocks, Some(stop_reason)),
        events,
    }
}
