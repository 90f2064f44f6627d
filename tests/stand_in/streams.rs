//! A turn as each API streams it.

use serde_json::{Value, json};

use super::rules::thinking_signature;
use super::{Api, Asked, INPUT, OUTPUT, READ, Turn};

pub const THOUGHT: &str = "The caller wants help.";
pub const SIGNED: &str = "signed-by-the-stand-in";

/// The events up to the end of the words, and the rest. `number` counts the server's requests, and makes ids.
pub fn of(asked: &Asked, turn: &Turn, number: usize) -> [String; 2] {
    let ids: Vec<_> = (0..turn.calls.len())
        .map(|call| format!("made_{number}_{call}"))
        .collect();
    let halves = match asked.api {
        Api::Messages => messages(asked, turn, &ids),
        Api::Chat => chat(turn, &ids),
        Api::Responses => responses(turn, &ids, number),
        Api::Gemini => gemini(turn, &ids),
    };
    let [opening, mut ending] = halves.map(|events| framed(asked.api, &events));
    if asked.api == Api::Chat {
        ending += "data: [DONE]\n\n";
    }
    [format!(": a comment\n\n{opening}"), ending]
}

pub fn error(api: Api, message: &str) -> String {
    let event = match api {
        Api::Messages => {
            json!({ "type": "error", "error": { "type": "overloaded_error", "message": message } })
        }
        Api::Responses => {
            json!({ "type": "response.failed", "response": { "error": { "message": message } } })
        }
        Api::Chat | Api::Gemini => json!({ "error": { "code": 503, "message": message } }),
    };
    framed(api, &[event])
}

fn framed(api: Api, events: &[Value]) -> String {
    let frame = |event: &Value| match (api, event["type"].as_str()) {
        (Api::Gemini, _) => format!("data: {event}\r\n\r\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        (_, None) => format!("data: {event}\n\n"),
    };
    events.iter().map(frame).collect()
}

/// A text in fragments of a few characters.
fn fragments(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    characters.chunks(5).map(String::from_iter).collect()
}

fn messages(asked: &Asked, turn: &Turn, ids: &[String]) -> [Vec<Value>; 2] {
    let mut index = 0;
    let mut block = |start: Value, deltas: Vec<Value>| {
        let mut events =
            vec![json!({ "type": "content_block_start", "index": index, "content_block": start })];
        for delta in deltas {
            events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        }
        events.push(json!({ "type": "content_block_stop", "index": index }));
        index += 1;
        events
    };
    let deltas = |kind: &str, field: &str, text: &str| -> Vec<Value> {
        let delta = |part| json!({ "type": kind, field: part });
        fragments(text).into_iter().map(delta).collect()
    };
    let usage = |usage: Value| (!turn.has_no_usage).then_some(usage);

    let first = json!({ "input_tokens": INPUT - READ, "cache_read_input_tokens": READ, "output_tokens": 1 });
    let start = json!({ "type": "message_start", "message": { "usage": usage(first) } });
    let mut opening = vec![start, json!({ "type": "ping" })];
    if turn.thinks {
        let signature = thinking_signature(&asked.body, usize::MAX);
        let mut thinking = deltas("thinking_delta", "thinking", THOUGHT);
        thinking.push(json!({ "type": "signature_delta", "signature": signature }));
        opening.extend(block(
            json!({ "type": "thinking", "thinking": "", "signature": "" }),
            thinking,
        ));
    }
    if !turn.words.is_empty() {
        opening.extend(block(
            json!({ "type": "text", "text": "" }),
            deltas("text_delta", "text", &turn.words),
        ));
    }
    let mut ending = Vec::new();
    for ((name, arguments), id) in turn.calls.iter().zip(ids) {
        let start = json!({ "type": "tool_use", "id": id, "name": name, "input": {} });
        ending.extend(block(
            start,
            deltas("input_json_delta", "partial_json", arguments),
        ));
    }
    let reason = reason(turn, ["max_tokens", "tool_use", "end_turn"]);
    let last = usage(json!({ "input_tokens": null, "output_tokens": OUTPUT }));
    ending.push(
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": last }),
    );
    ending.push(json!({ "type": "message_stop" }));
    [opening, ending]
}

fn chat(turn: &Turn, ids: &[String]) -> [Vec<Value>; 2] {
    let chunk = |delta: Value| json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] });
    let mut opening = vec![chunk(json!({ "role": "assistant", "content": null }))];
    if turn.thinks {
        opening.push(chunk(json!({ "reasoning_content": THOUGHT })));
    }
    for part in fragments(&turn.words) {
        opening.push(chunk(json!({ "content": part })));
    }
    // Every call is opened before any has its arguments, so that their fragments must be grouped by index.
    let mut ending = Vec::new();
    for (index, ((name, _), id)) in turn.calls.iter().zip(ids).enumerate() {
        let function = json!({ "name": name, "arguments": "" });
        ending.push(chunk(
            json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] }),
        ));
    }
    for (index, (_, arguments)) in turn.calls.iter().enumerate() {
        for part in fragments(arguments) {
            ending.push(chunk(
                json!({ "tool_calls": [{ "index": index, "function": { "arguments": part } }] }),
            ));
        }
    }
    let reason = reason(turn, ["length", "tool_calls", "stop"]);
    ending.push(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] }));
    if !turn.has_no_usage {
        let details = json!({ "cached_tokens": READ });
        let usage = json!({ "prompt_tokens": INPUT, "completion_tokens": OUTPUT, "prompt_tokens_details": details });
        ending.push(json!({ "choices": [], "usage": usage }));
    }
    [opening, ending]
}

fn responses(turn: &Turn, ids: &[String], number: usize) -> [Vec<Value>; 2] {
    let item = |item: Value, deltas: Vec<Value>| {
        let added =
            json!({ "type": "response.output_item.added", "item": { "type": item["type"] } });
        [
            vec![added],
            deltas,
            vec![json!({ "type": "response.output_item.done", "item": item })],
        ]
        .concat()
    };
    let mut opening = vec![json!({ "type": "response.created", "response": { "error": null } })];
    if turn.thinks {
        let id = format!("rs_{number}");
        let reasoning =
            json!({ "type": "reasoning", "id": id, "summary": [], "encrypted_content": SIGNED });
        opening.extend(item(reasoning, Vec::new()));
    }
    if !turn.words.is_empty() {
        let delta = |part| json!({ "type": "response.output_text.delta", "delta": part });
        let content = json!([{ "type": "output_text", "text": turn.words }]);
        let id = format!("msg_{number}");
        let message =
            json!({ "type": "message", "id": id, "phase": "commentary", "content": content });
        opening.extend(item(
            message,
            fragments(&turn.words).into_iter().map(delta).collect(),
        ));
    }
    let mut ending = Vec::new();
    for ((name, arguments), id) in turn.calls.iter().zip(ids) {
        let own_id = format!("fc_{id}");
        let call = json!({ "type": "function_call", "id": own_id, "call_id": id, "name": name, "arguments": arguments });
        ending.extend(item(call, Vec::new()));
    }
    let details = json!({ "cached_tokens": READ });
    let usage =
        json!({ "input_tokens": INPUT, "output_tokens": OUTPUT, "input_tokens_details": details });
    let response = json!({
        "usage": (!turn.has_no_usage).then_some(usage),
        "incomplete_details": turn.reaches_limit.then(|| json!({ "reason": "max_output_tokens" })),
    });
    let kind = reason(
        turn,
        [
            "response.incomplete",
            "response.completed",
            "response.completed",
        ],
    );
    ending.push(json!({ "type": kind, "response": response }));
    [opening, ending]
}

fn gemini(turn: &Turn, ids: &[String]) -> [Vec<Value>; 2] {
    let chunk = |parts: Vec<Value>| json!({ "candidates": [{ "content": { "role": "model", "parts": parts } }] });
    let mut opening = Vec::new();
    if turn.thinks {
        opening.push(chunk(vec![json!({ "text": THOUGHT, "thought": true })]));
    }
    for part in fragments(&turn.words) {
        opening.push(chunk(vec![json!({ "text": part })]));
    }
    let mut parts = Vec::new();
    for ((name, arguments), id) in turn.calls.iter().zip(ids) {
        let args: Value = serde_json::from_str(arguments).unwrap_or(json!(arguments));
        parts.push(json!({ "functionCall": { "id": id, "name": name, "args": args } }));
    }
    if let Some(first) = parts.first_mut() {
        first["thoughtSignature"] = json!(SIGNED);
    }
    let mut last = chunk(parts);
    last["candidates"][0]["finishReason"] = json!(reason(turn, ["MAX_TOKENS", "STOP", "STOP"]));
    if !turn.has_no_usage {
        last["usageMetadata"] = json!({
            "promptTokenCount": INPUT,
            "cachedContentTokenCount": READ,
            "candidatesTokenCount": OUTPUT - 5,
            "thoughtsTokenCount": 5,
        });
    }
    [opening, vec![last]]
}

/// Picks from an API's words for reaching the limit, calling tools, and having finished.
fn reason(turn: &Turn, [limit, tools, finished]: [&'static str; 3]) -> &'static str {
    match (turn.reaches_limit, turn.calls.is_empty()) {
        (true, _) => limit,
        (false, false) => tools,
        (false, true) => finished,
    }
}
