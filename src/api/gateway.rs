//! What the Vercel AI SDK sends to Vercel's gateway: the SDK's own call options, from which the gateway builds the
//! provider's request. They are read as the Chat body with the same text, markers and settings.

use serde_json::{Value, json};

use super::json::{items, string, text_of};
use super::{Reply, Response};

/// How the path of a request to it ends.
pub const PATH_END: &str = "/language-model";

/// Fields of the call options, each with its name in Chat.
const SETTINGS: [(&str, &str); 11] = [
    ("/maxOutputTokens", "max_completion_tokens"),
    ("/temperature", "temperature"),
    ("/topP", "top_p"),
    ("/stopSequences", "stop"),
    ("/seed", "seed"),
    (
        "/providerOptions/openai/parallelToolCalls",
        "parallel_tool_calls",
    ),
    (
        "/providerOptions/openai/promptCacheOptions",
        "prompt_cache_options",
    ),
    ("/providerOptions/openai/promptCacheKey", "prompt_cache_key"),
    (
        "/providerOptions/openai/promptCacheRetention",
        "prompt_cache_retention",
    ),
    (
        "/providerOptions/openai/reasoningEffort",
        "reasoning_effort",
    ),
    ("/providerOptions/openai/textVerbosity", "verbosity"),
];

/// The model and whether to stream travel in headers.
pub fn as_chat(options: &Value, model: &str, is_streamed: bool) -> Value {
    let vendor = model.split('/').next().unwrap_or_default();
    let writer = ChatWriter { vendor };
    let messages = items(&options["prompt"]).iter();
    let messages = Vec::from_iter(messages.flat_map(|message| writer.messages(message)));
    let mut body = json!({ "model": model, "messages": messages });
    let tools = Vec::from_iter(
        items(&options["tools"])
            .iter()
            .map(|tool| writer.tool(tool)),
    );
    if !tools.is_empty() {
        body["tools"] = tools.into();
        body["tool_choice"] = writer.tool_choice(&options["toolChoice"]);
    }
    writer.add_settings(options, &mut body);
    if is_streamed {
        body["stream"] = true.into();
    }
    writer.marked(body, options)
}

/// Only the options for the model's own vendor reach its provider.
struct ChatWriter<'m> {
    vendor: &'m str,
}

impl ChatWriter<'_> {
    fn messages(&self, message: &Value) -> Vec<Value> {
        let (mut content, mut calls, mut results) = (Vec::new(), Vec::new(), Vec::new());
        if let Some(text) = message["content"].as_str() {
            content.push(json!({ "type": "text", "text": text }));
        }
        for part in items(&message["content"]) {
            match string(&part["type"]) {
                "text" => {
                    let text = json!({ "type": "text", "text": part["text"] });
                    content.push(self.marked(text, part));
                }
                "tool-call" => {
                    let arguments = text_of(&part["input"]);
                    let function = json!({ "name": part["toolName"], "arguments": arguments });
                    calls.push(json!({ "id": part["toolCallId"], "type": "function", "function": function }));
                }
                "tool-result" => {
                    let result = json!({ "role": "tool", "tool_call_id": part["toolCallId"], "content": output(&part["output"]) });
                    results.push(self.marked(result, part));
                }
                "tool-approval-response" => {}
                _ => content.push(part.clone()),
            }
        }
        let mut written = Vec::new();
        if !content.is_empty() || !calls.is_empty() {
            let content = Some(content).filter(|content| !content.is_empty());
            let mut own = json!({ "role": message["role"], "content": content });
            if !calls.is_empty() {
                own["tool_calls"] = calls.into();
            }
            written.push(own);
        }
        written.extend(results);
        if let Some(last) = written.last_mut() {
            *last = self.marked(last.take(), message);
        }
        written
    }

    fn tool(&self, tool: &Value) -> Value {
        if tool["type"] != "function" {
            return json!({ "type": tool["id"], "name": tool["name"] });
        }
        let function = json!({ "name": tool["name"], "description": string(&tool["description"]), "parameters": tool["inputSchema"] });
        self.marked(json!({ "type": "function", "function": function }), tool)
    }

    /// Anthropic's cache depends on it, and is read in Anthropic's words.
    fn tool_choice(&self, choice: &Value) -> Value {
        let name = &choice["toolName"];
        match (self.vendor, choice["type"].as_str().unwrap_or("auto")) {
            ("anthropic", "tool") => json!({ "type": "tool", "name": name }),
            ("anthropic", "required") => json!({ "type": "any" }),
            ("anthropic", kind) => json!({ "type": kind }),
            (_, "tool") => json!({ "type": "function", "function": { "name": name } }),
            (_, kind) => kind.into(),
        }
    }

    fn add_settings(&self, options: &Value, body: &mut Value) {
        let effort = options["reasoning"].as_str();
        if let Some(effort) = effort.filter(|effort| *effort != "provider-default") {
            body["reasoning_effort"] = effort.into();
        }
        for (pointer, name) in SETTINGS {
            let applies = self.vendor == "openai" || !pointer.starts_with("/providerOptions");
            if let Some(value) = options.pointer(pointer).filter(|_| applies) {
                body[name] = value.clone();
            }
        }
        let format = &options["responseFormat"];
        if format["schema"].is_object() {
            let name = format["name"].as_str().unwrap_or("response");
            body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": name, "schema": format["schema"] } });
        }
        if self.vendor != "anthropic" {
            return;
        }
        let for_providers = &options["providerOptions"];
        if let Some(thinking) = for_providers["anthropic"].get("thinking") {
            body["thinking"] = json!({ "type": thinking["type"] });
            if let Some(budget) = thinking.get("budgetTokens") {
                body["thinking"]["budget_tokens"] = budget.clone();
            }
        }
        if for_providers["gateway"]["caching"] == "auto" {
            body["cache_control"] = json!({ "type": "ephemeral" });
        }
    }

    /// `written`, with the cache marker that `source` has.
    fn marked(&self, mut written: Value, source: &Value) -> Value {
        let own = &source["providerOptions"][self.vendor];
        let (marker, field) = match self.vendor {
            "anthropic" => (
                own.get("cacheControl").or(own.get("cache_control")),
                "cache_control",
            ),
            _ => (own.get("promptCacheBreakpoint"), "prompt_cache_breakpoint"),
        };
        if let Some(marker) = marker {
            written[field] = marker.clone();
        }
        written
    }
}

fn output(output: &Value) -> Value {
    match string(&output["type"]) {
        "content" => output["value"].clone(),
        "execution-denied" => output["reason"].as_str().unwrap_or("Denied.").into(),
        "json" | "error-json" => output["value"].to_string().into(),
        _ => string(&output["value"]).into(),
    }
}

/// The gateway's usage object, as Chat's. Version 5's gives no counts, as its input may or may not include the cached part.
pub fn usage_as_chat(usage: &Value) -> Value {
    let input = &usage["inputTokens"];
    let details =
        json!({ "cached_tokens": input["cacheRead"], "cache_write_tokens": input["cacheWrite"] });
    json!({ "prompt_tokens": input["total"], "completion_tokens": usage["outputTokens"]["total"], "prompt_tokens_details": details })
}

/// Writes a reply as the gateway would send it, to a client of this version of the SDK's interface for models.
pub fn response(reply: &Reply, version: &str) -> Response {
    let mut content = Vec::new();
    let mut events = vec![json!({ "type": "stream-start", "warnings": [] })];
    if !reply.words.is_empty() {
        content.push(json!({ "type": "text", "text": reply.words }));
        events.extend([
            json!({ "type": "text-start", "id": "0" }),
            json!({ "type": "text-delta", "id": "0", "delta": reply.words }),
            json!({ "type": "text-end", "id": "0" }),
        ]);
    }
    for call in &reply.calls {
        let part = json!({ "type": "tool-call", "toolCallId": call.id, "toolName": call.name, "input": call.arguments });
        events.push(part.clone());
        content.push(part);
    }
    let reason = if reply.calls.is_empty() {
        "stop"
    } else {
        "tool-calls"
    };
    let (reason, tokens) = match version {
        "2" => (json!(reason), json!(0)),
        _ => (
            json!({ "unified": reason, "raw": reason }),
            json!({ "total": 0 }),
        ),
    };
    let usage = json!({ "inputTokens": tokens, "outputTokens": tokens });
    events.push(json!({ "type": "finish", "finishReason": reason, "usage": usage }));
    let whole =
        json!({ "content": content, "finishReason": reason, "usage": usage, "warnings": [] });
    Response { whole, events }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options() -> Value {
        let marker = json!({ "anthropic": { "cacheControl": { "type": "ephemeral" } } });
        json!({
            "prompt": [
                { "role": "system", "content": "Be brief.", "providerOptions": marker },
                { "role": "user", "content": [{ "type": "text", "text": "Hello" }] },
                { "role": "assistant", "content": [{ "type": "tool-call", "toolCallId": "c1", "toolName": "look", "input": { "at": 1 } }] },
                { "role": "tool", "content": [{ "type": "tool-result", "toolCallId": "c1", "output": { "type": "json", "value": { "seen": true } } }] },
            ],
            "tools": [{ "type": "function", "name": "look", "description": "Looks.", "inputSchema": { "type": "object" } }],
            "toolChoice": { "type": "required" },
            "providerOptions": { "gateway": { "caching": "auto" }, "openai": { "promptCacheKey": "desk" } },
        })
    }

    #[test]
    fn the_options_become_a_chat_body_with_the_same_text() {
        let call = json!({ "id": "c1", "type": "function", "function": { "name": "look", "arguments": "{\"at\":1}" } });
        let expected = json!({
            "model": "openai/gpt-5.4",
            "messages": [
                { "role": "system", "content": [{ "type": "text", "text": "Be brief." }] },
                { "role": "user", "content": [{ "type": "text", "text": "Hello" }] },
                { "role": "assistant", "content": null, "tool_calls": [call] },
                { "role": "tool", "tool_call_id": "c1", "content": "{\"seen\":true}" },
            ],
            "tools": [{ "type": "function", "function": { "name": "look", "description": "Looks.", "parameters": { "type": "object" } } }],
            "tool_choice": "required",
            "prompt_cache_key": "desk",
            "stream": true,
        });
        assert_eq!(as_chat(&options(), "openai/gpt-5.4", true), expected);
    }

    #[test]
    fn a_model_of_anthropics_gets_its_own_markers_and_settings() {
        let body = as_chat(&options(), "anthropic/claude-sonnet-4.5", false);
        let request = crate::api::chat::API.read(&body).unwrap();
        let has_marker = |element: &crate::api::Element| element.marker.is_some();
        let marked = Vec::from_iter(
            request
                .system
                .iter()
                .chain(&request.messages)
                .map(has_marker),
        );
        assert_eq!(marked, [true, false, false, true]);
        assert!(request.settings.forces_tool && request.settings.partition.is_empty());
    }
}
