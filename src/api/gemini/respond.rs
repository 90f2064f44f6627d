//! Writes a reply of `generateContent`.

use serde_json::json;

use crate::api::Reply;
use crate::api::response::{Response, ResponseHead, with_fields};
use crate::api::writing::arguments_object;

pub fn response(reply: &Reply, head: &ResponseHead) -> Response {
    let mut parts = Vec::new();
    if !reply.words.is_empty() || reply.calls.is_empty() {
        parts.push(with_fields(json!({ "text": reply.words }), &reply.echo));
    }
    for call in &reply.calls {
        let function =
            json!({ "id": call.id, "name": call.name, "args": arguments_object(&call.arguments) });
        parts.push(with_fields(json!({ "functionCall": function }), &call.echo));
    }
    let candidate = json!({ "index": 0, "content": { "role": "model", "parts": parts }, "finishReason": "STOP" });
    let usage = json!({ "promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0 });
    let whole = json!({ "responseId": head.id, "modelVersion": head.model, "candidates": [candidate], "usageMetadata": usage });
    Response {
        events: vec![whole.clone()],
        whole,
    }
}
