//! A step's request as the provider's API takes it.

use serde_json::{Value, json};

use super::arrange::Arranger;
use super::meter::Meter;
use super::model::Api;
use super::piece::{Form, Piece, Role, Section};
use super::request::Request;
use super::{Layout, Model};
use crate::call::Timeline;

/// Anthropic's API wants a limit on the reply. It has no bearing on the cache.
const REPLY_LIMIT: u32 = 1024;

/// What Gemini takes in place of a signature, on a function call that it did not make itself.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

/// A piece with its continuations joined on.
struct Block<'a> {
    piece: &'a Piece,
    text: String,
    marked: bool,
}

impl Block<'_> {
    /// Definitions and arguments are kept as the JSON text that is counted.
    fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| json!({}))
    }
}

pub fn request_body(timeline: &Timeline, index: usize, model: &Model, layout: Layout) -> Value {
    let request = Arranger::new(
        timeline,
        index,
        layout,
        Meter {
            model,
            counter: None,
        },
    )
    .request(index);
    let blocks = blocks(&request);
    let section = |section| {
        let start = blocks.partition_point(|block| block.piece.section < section);
        &blocks[start..blocks.partition_point(|block| block.piece.section <= section)]
    };
    let [tools, system, messages] =
        [Section::Definitions, Section::System, Section::Messages].map(section);
    let mut body = match model.api {
        Api::Anthropic => json!({
            "model": model.name,
            "max_tokens": REPLY_LIMIT,
            "tools": tools.iter().map(anthropic_block).collect::<Value>(),
            "system": system.iter().map(anthropic_block).collect::<Value>(),
            "messages": turns(messages, "assistant", "content", anthropic_block),
        }),
        Api::OpenAi => json!({
            "model": model.name,
            "tools": tools.iter().map(chat_tool).collect::<Value>(),
            "messages": chat_messages(system.iter().chain(messages)),
        }),
        Api::Gemini => {
            let declarations: Value = tools
                .iter()
                .map(|tool| function(tool, "parametersJsonSchema"))
                .collect();
            let parts: Value = system.iter().map(gemini_part).collect();
            json!({
                "model": format!("models/{}", model.name),
                "tools": (!tools.is_empty()).then(|| json!([{ "functionDeclarations": declarations }])),
                "systemInstruction": (!system.is_empty()).then(|| json!({ "parts": parts })),
                "contents": turns(messages, "model", "parts", gemini_part),
            })
        }
    };
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    body
}

fn blocks(request: &Request) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    for (index, piece) in request.pieces().enumerate() {
        let marked = request.is_marked(index);
        match (&piece.form, blocks.last_mut()) {
            (Form::Hidden, _) => {}
            (Form::Continuation, Some(block)) => {
                block.text.push_str(&piece.text);
                block.marked = marked;
            }
            _ => blocks.push(Block {
                piece,
                text: piece.text.to_string(),
                marked,
            }),
        }
    }
    blocks
}

/// One message for each run of blocks from the same side, so that the roles alternate.
fn turns(blocks: &[Block], models_role: &str, key: &str, write: fn(&Block) -> Value) -> Value {
    let is_input = |block: &Block| block.piece.is_input();
    let turn = |run: &[Block]| {
        let role = if is_input(&run[0]) {
            "user"
        } else {
            models_role
        };
        json!({ "role": role, key: run.iter().map(write).collect::<Value>() })
    };
    blocks
        .chunk_by(|a, b| is_input(a) == is_input(b))
        .map(turn)
        .collect()
}

fn function(tool: &Block, schema_key: &str) -> Value {
    let tool = tool.json();
    let mut function = json!({ "name": tool["name"] });
    if tool["description"] != "" {
        function["description"] = tool["description"].clone();
    }
    function[schema_key] = tool["input_schema"].clone();
    function
}

fn anthropic_block(block: &Block) -> Value {
    let mut written = match &block.piece.form {
        Form::Definition { .. } => function(block, "input_schema"),
        Form::Call { id, name } => {
            json!({ "type": "tool_use", "id": id, "name": name, "input": block.json() })
        }
        Form::Result { id, error, .. } => {
            let mut result = json!({ "type": "tool_result", "tool_use_id": id });
            if !block.text.is_empty() {
                result["content"] = json!(block.text);
            }
            if *error {
                result["is_error"] = json!(true);
            }
            result
        }
        _ => json!({ "type": "text", "text": block.text }),
    };
    if block.marked {
        written["cache_control"] = json!({ "type": "ephemeral" });
    }
    written
}

fn chat_tool(tool: &Block) -> Value {
    json!({ "type": "function", "function": function(tool, "parameters") })
}

fn chat_messages<'a>(blocks: impl Iterator<Item = &'a Block<'a>>) -> Vec<Value> {
    let mut messages: Vec<Value> = Vec::new();
    for block in blocks {
        let content = match block.marked {
            true => {
                json!([{ "type": "text", "text": block.text, "prompt_cache_breakpoint": { "mode": "explicit" } }])
            }
            false => json!(block.text),
        };
        match &block.piece.form {
            Form::Call { id, name } => {
                let calls = json!([{ "id": id, "type": "function", "function": { "name": name, "arguments": block.text } }]);
                match messages
                    .last_mut()
                    .filter(|last| last["role"] == "assistant")
                {
                    Some(reply) => reply["tool_calls"] = calls,
                    None => messages.push(json!({ "role": "assistant", "tool_calls": calls })),
                }
            }
            Form::Result { id, .. } => {
                messages.push(json!({ "role": "tool", "tool_call_id": id, "content": content }))
            }
            _ => {
                let role = block.piece.role().unwrap_or(Role::System);
                messages.push(json!({ "role": role.to_string(), "content": content }));
            }
        }
    }
    messages
}

fn gemini_part(block: &Block) -> Value {
    match &block.piece.form {
        Form::Call { name, .. } => {
            json!({ "functionCall": { "name": name, "args": block.json() }, "thoughtSignature": NO_SIGNATURE })
        }
        Form::Result { name, error, .. } => {
            let key = if *error { "error" } else { "output" };
            json!({ "functionResponse": { "name": name, "response": { key: block.text } } })
        }
        _ => json!({ "text": block.text }),
    }
}
