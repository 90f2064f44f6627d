//! What each provider refuses with a 400, by its documentation and its SDK.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::streams::{SIGNED, THOUGHT};
use super::{Api, Asked};

type Checked = Result<(), String>;

pub fn check(asked: &Asked) -> Checked {
    let body = &asked.body;
    require(
        asked.api == Api::Gemini || body["stream"] == true,
        "only streams are served",
    )?;
    require(body["tools"] != json!([]), "tools must not be empty")?;
    match asked.api {
        Api::Messages => {
            require(
                asked.headers.contains_key("anthropic-version"),
                "anthropic-version is required",
            )?;
            messages(body)
        }
        Api::Chat => chat(body),
        Api::Responses => responses(body),
        Api::Gemini => gemini(body),
    }
}

fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn model_is(body: &Value, starts: &[&str]) -> bool {
    let model = body["model"].as_str().unwrap_or_default();
    starts.iter().any(|start| model.starts_with(start))
}

fn tool_names<'a>(names: impl Iterator<Item = &'a Value>) -> Checked {
    let mut seen = HashSet::new();
    for name in names.map(|name| name.as_str().unwrap_or_default()) {
        let is_plain = name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
        let starts_well =
            name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        require(
            is_plain && starts_well && name.len() <= 64,
            "a tool's name is not valid",
        )?;
        require(seen.insert(name), "tool names must be unique")?;
    }
    Ok(())
}

/// From the 5.5 models on, a signature covers everything before the message with this index.
pub fn thinking_signature(body: &Value, message: usize) -> String {
    if !model_is(
        body,
        &["claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-5-5"],
    ) {
        return SIGNED.to_owned();
    }
    let before: Vec<_> = list(&body["messages"]).iter().take(message).collect();
    let prefix = json!([body["tools"], body["system"], before]).to_string();
    let mut hasher = DefaultHasher::new();
    prefix
        .replace(r#","cache_control":{"type":"ephemeral"}"#, "")
        .hash(&mut hasher);
    format!("{SIGNED}-{:x}", hasher.finish())
}

fn messages(body: &Value) -> Checked {
    let limit = body["max_tokens"]
        .as_u64()
        .ok_or("max_tokens is required")?;
    let thinking = &body["thinking"];
    require(
        thinking["budget_tokens"].as_u64() < Some(limit),
        "max_tokens must exceed the budget",
    )?;
    let always_thinks = model_is(
        body,
        &["claude-sonnet-5-5", "claude-opus-5-5", "claude-fable"],
    );
    require(
        !always_thinks || thinking["type"] != "disabled",
        "thinking cannot be disabled",
    )?;
    require(
        body.to_string().matches("\"cache_control\"").count() <= 4,
        "at most 4 cache markers",
    )?;
    tool_names(list(&body["tools"]).iter().map(|tool| &tool["name"]))?;

    let messages = list(&body["messages"]);
    require(
        messages.len() % 2 == 1,
        "the first and the last message must be the user's",
    )?;
    let mut ids = HashSet::new();
    let mut awaited: Vec<&Value> = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        require(
            message["role"] == ["user", "assistant"][index % 2],
            "roles must alternate",
        )?;
        let blocks = list(&message["content"]);
        let answered: Vec<_> = blocks
            .iter()
            .map_while(|block| block.get("tool_use_id"))
            .collect();
        require(
            answered == awaited,
            "each tool_use needs its tool_result at the start of the next message",
        )?;
        awaited = blocks.iter().filter_map(|block| block.get("id")).collect();
        require(
            awaited.iter().all(|id| ids.insert(*id)),
            "tool_use ids must be unique",
        )?;
        for block in blocks {
            let is_blank = block["text"]
                .as_str()
                .is_some_and(|text| text.trim().is_empty());
            require(!is_blank, "a text block must not be blank")?;
            if block["type"] == "thinking" {
                let signature = thinking_signature(body, index);
                let as_given =
                    json!({ "type": "thinking", "thinking": THOUGHT, "signature": signature });
                require(
                    *block == as_given,
                    "the thinking block is bound to a different conversation",
                )?;
            }
        }
        let is_in_tool_rounds = index + 2 == messages.len() && !awaited.is_empty();
        let is_own = awaited
            .iter()
            .all(|id| id.as_str().unwrap().starts_with("made_"));
        if is_in_tool_rounds && is_own && thinking["type"] == "enabled" {
            require(
                blocks[0]["type"] == "thinking",
                "the last assistant's turn must start with its thinking",
            )?;
        }
    }
    Ok(())
}

fn chat(body: &Value) -> Checked {
    let has_tools = !body["tools"].is_null();
    let effort = &body["reasoning_effort"];
    if model_is(body, &["gpt-5.6", "gpt-6"]) {
        require(
            !has_tools || effort == "none",
            "tools need reasoning_effort none, or the Responses API",
        )?;
        require(body["max_tokens"].is_null(), "use max_completion_tokens")?;
    }
    let always_reasons = model_is(body, &["gpt-6.1-sol", "gpt-6.2", "gpt-6-astra"]);
    require(
        !always_reasons || effort != "none",
        "this model does not take the effort none",
    )?;
    require(
        !model_is(body, &["gpt-4"]) || effort.is_null(),
        "this model takes no reasoning_effort",
    )?;
    tool_names(
        list(&body["tools"])
            .iter()
            .map(|tool| &tool["function"]["name"]),
    )?;

    let is_open_model = !model_is(body, &["gpt"]);
    let needs_reasoning = model_is(body, &["deepseek"]) && body["thinking"]["type"] != "disabled";
    let messages = list(&body["messages"]);
    let mut awaited: Vec<&Value> = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        if message["role"] == "tool" {
            require(
                awaited.first() == Some(&&message["tool_call_id"]),
                "a tool message must answer a call",
            )?;
            awaited.remove(0);
            continue;
        }
        require(awaited.is_empty(), "each tool call needs its tool message")?;
        awaited = list(&message["tool_calls"])
            .iter()
            .map(|call| &call["id"])
            .collect();
        let has_reasoning = message["reasoning_content"].is_string();
        require(
            !needs_reasoning || awaited.is_empty() || has_reasoning,
            "reasoning_content must be passed back",
        )?;
        if is_open_model && index > 0 {
            require(
                message["role"] != "system",
                "the template takes one system message, first",
            )?;
            require(
                message["role"] != messages[index - 1]["role"],
                "the template wants roles to alternate",
            )?;
        }
    }
    require(awaited.is_empty(), "each tool call needs its tool message")
}

/// A closed object that requires each of its properties.
fn is_strict(schema: &Value) -> bool {
    let properties = schema["properties"].as_object().map_or(0, |all| all.len());
    schema["additionalProperties"] == false && list(&schema["required"]).len() == properties
}

fn responses(body: &Value) -> Checked {
    let always_reasons = model_is(body, &["gpt-6.1-sol", "gpt-6.2", "gpt-6-astra"]);
    require(
        !always_reasons || body["reasoning"]["effort"] != "none",
        "this model does not take the effort none",
    )?;
    let tools = list(&body["tools"]);
    require(
        tools.iter().all(|tool| {
            tool["type"] == "function"
                && (tool["strict"] == false || is_strict(&tool["parameters"]))
        }),
        "a schema is not strict",
    )?;
    tool_names(tools.iter().map(|tool| &tool["name"]))?;

    let input = list(&body["input"]);
    let call_ids = |kind: &str| -> Vec<&Value> {
        let items = input.iter().filter(|item| item["type"] == kind);
        items.map(|item| &item["call_id"]).collect()
    };
    require(
        call_ids("function_call") == call_ids("function_call_output"),
        "each function call needs its output",
    )?;
    for (index, item) in input.iter().enumerate() {
        if item["type"] == "reasoning" {
            require(
                item["encrypted_content"] == SIGNED,
                "the encrypted content could not be verified",
            )?;
            let is_followed = input
                .get(index + 1)
                .is_some_and(|next| next["id"].is_string());
            require(
                is_followed,
                "reasoning was given without its following item",
            )?;
        }
    }
    Ok(())
}

fn gemini(body: &Value) -> Checked {
    require(body["stream"].is_null(), "unknown name \"stream\"")?;
    tool_names(
        list(&body["tools"][0]["functionDeclarations"])
            .iter()
            .map(|tool| &tool["name"]),
    )?;
    let contents = list(&body["contents"]);
    let is_users =
        |content: Option<&Value>| content.is_some_and(|content| content["role"] == "user");
    require(
        is_users(contents.first()) && is_users(contents.last()),
        "the first and last turns must be the user's",
    )?;
    let mut awaited = Vec::new();
    for content in contents {
        let parts = list(&content["parts"]);
        let named = |field: &str| -> Vec<[&Value; 2]> {
            let found = parts.iter().filter_map(|part| part.get(field));
            found.map(|one| [&one["id"], &one["name"]]).collect()
        };
        let answered = named("functionResponse");
        require(
            answered == awaited,
            "function responses must match the calls before them",
        )?;
        require(
            answered.is_empty() || answered.len() == parts.len(),
            "text must not follow a function response",
        )?;
        awaited = named("functionCall");
        if let Some(first) = parts.iter().find(|part| part["functionCall"].is_object()) {
            let is_own = first["functionCall"]["id"]
                .as_str()
                .is_some_and(|id| id.starts_with("made_"));
            let wanted = if is_own {
                SIGNED
            } else {
                "skip_thought_signature_validator"
            };
            require(
                first["thoughtSignature"] == wanted,
                "a function call is missing its thought signature",
            )?;
        }
    }
    Ok(())
}
