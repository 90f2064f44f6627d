//! Writes a reply of the Responses API.

use serde_json::{Value, json};

use crate::api::Reply;
use crate::api::response::{Response, ResponseHead, with_fields};

pub fn response(reply: &Reply, head: &ResponseHead) -> Response {
    let output = output(reply, head);
    let usage = json!({ "input_tokens": 0, "output_tokens": 0, "total_tokens": 0,
                        "input_tokens_details": { "cached_tokens": 0, "cache_write_tokens": 0 },
                        "output_tokens_details": { "reasoning_tokens": 0 } });
    let response = |status: &str, output: &[Value]| {
        json!({ "id": format!("resp_{}", head.id), "object": "response", "created_at": 1, "model": head.model,
                "status": status, "output": output, "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
                "usage": usage })
    };

    let mut events =
        vec![json!({ "type": "response.created", "response": response("in_progress", &[]) })];
    for (index, item) in output.iter().enumerate() {
        for mut event in events_of(item) {
            event["output_index"] = json!(index);
            event["item_id"] = item["id"].clone();
            events.push(event);
        }
    }
    let whole = response("completed", &output);
    events.push(json!({ "type": "response.completed", "response": whole }));
    for (number, event) in events.iter_mut().enumerate() {
        event["sequence_number"] = json!(number);
    }
    Response { whole, events }
}

fn output(reply: &Reply, head: &ResponseHead) -> Vec<Value> {
    let mut output = reply.echo.ahead.clone();
    if !reply.words.is_empty() || reply.calls.is_empty() {
        let content = json!([{ "type": "output_text", "text": reply.words, "annotations": [] }]);
        let message = json!({ "type": "message", "id": format!("msg_{}", head.id), "role": "assistant",
                              "status": "completed", "content": content });
        output.push(with_fields(message, &reply.echo));
    }
    for (index, call) in reply.calls.iter().enumerate() {
        output.extend_from_slice(&call.echo.ahead);
        let item = json!({ "type": "function_call", "id": format!("fc_{}_{index}", head.id), "call_id": call.id,
                           "name": call.name, "arguments": call.arguments, "status": "completed" });
        output.push(with_fields(item, &call.echo));
    }
    output
}

/// An item starts empty, gets its text in one delta, and is then sent whole.
fn events_of(item: &Value) -> Vec<Value> {
    let mut empty = item.clone();
    let mut events = Vec::new();
    if item["type"] == "message" {
        empty["content"] = json!([]);
        let part = &item["content"][0];
        let no_text = json!({ "type": "output_text", "text": "", "annotations": [] });
        events.extend([
            json!({ "type": "response.content_part.added", "content_index": 0, "part": no_text }),
            json!({ "type": "response.output_text.delta", "content_index": 0, "delta": part["text"], "logprobs": [] }),
            json!({ "type": "response.output_text.done", "content_index": 0, "text": part["text"], "logprobs": [] }),
            json!({ "type": "response.content_part.done", "content_index": 0, "part": part }),
        ]);
    } else if item["type"] == "function_call" {
        empty["arguments"] = json!("");
        events.extend([
            json!({ "type": "response.function_call_arguments.delta", "delta": item["arguments"] }),
            json!({ "type": "response.function_call_arguments.done", "name": item["name"], "arguments": item["arguments"] }),
        ]);
    }
    events.insert(
        0,
        json!({ "type": "response.output_item.added", "item": empty }),
    );
    events.push(json!({ "type": "response.output_item.done", "item": item }));
    events
}
