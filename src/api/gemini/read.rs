//! Reads a logged body of `generateContent`.

use serde_json::{Value, json};

use crate::api::json::{either, items, list, string, text_of};
use crate::api::{BodyReader, Content, Image, Role};

/// SDKs make up a shorter signature for a call that the model did not think about.
const LONGEST_PLACEHOLDER: usize = 64;

pub fn recognises(body: &Value) -> bool {
    !body["contents"].is_null()
}

/// Gemini takes a single item wherever it takes a list.
pub fn body(body: &Value, reading: &mut BodyReader) -> Result<(), String> {
    // Google's SDKs keep the tools and the system text under `config`.
    let config = match &body["config"] {
        config @ Value::Object(_) => config,
        _ => body,
    };
    reading.each("tools", &config["tools"], tool)?;
    let system = either(config, "systemInstruction");
    reading.each("systemInstruction", parts_of(system), |item, reading| {
        part(Role::System, item, reading);
        Ok(())
    })?;
    reading.each("contents", &body["contents"], content)?;
    let generation = body
        .get("config")
        .unwrap_or(either(body, "generationConfig"));
    set_resolution(either(generation, "mediaResolution"), reading);
    Ok(())
}

/// The request's resolution holds for each image that has none of its own.
fn set_resolution(level: &Value, reading: &mut BodyReader) {
    if level.is_null() {
        return;
    }
    for element in &mut reading.request.messages {
        if let Content::Opaque { json: part, .. } = &mut element.content
            && Image::of(part).is_some_and(|image| image.detail.is_empty())
        {
            part["mediaResolution"] = json!({ "level": level });
        }
    }
}

fn tool(tool: &Value, reading: &mut BodyReader) -> Result<(), String> {
    let functions = list(either(tool, "functionDeclarations"), "functionDeclarations")?;
    for function in functions {
        let schema = match &function["parameters"] {
            Value::Null => either(function, "parametersJsonSchema"),
            schema => schema,
        };
        let description = string(&function["description"]);
        reading.tool(string(&function["name"]), description, schema);
    }
    if functions.is_empty() {
        reading.built_in_tool(tool);
    }
    Ok(())
}

fn content(content: &Value, reading: &mut BodyReader) -> Result<(), String> {
    if !content.is_object() && !content.is_string() {
        return Err("a turn must be text or an object with `parts`".to_owned());
    }
    let role = if content["role"] == "model" {
        Role::Assistant
    } else {
        Role::User
    };
    let parts = parts_of(content);
    for item in list(parts, "parts").unwrap_or(std::slice::from_ref(parts)) {
        part(role, item, reading);
    }
    Ok(())
}

fn parts_of(content: &Value) -> &Value {
    content.get("parts").unwrap_or(content)
}

/// Calls and results are paired by name and order, so their ids are not read.
fn part(role: Role, part: &Value, reading: &mut BodyReader) {
    // A signature stands for the model's earlier thinking, which is billed again as input.
    let signature = string(either(part, "thoughtSignature"));
    reading.request.settings.has_unseen_text |= signature.len() > LONGEST_PLACEHOLDER;
    let call = either(part, "functionCall");
    let result = either(part, "functionResponse");
    if let Some(text) = part.as_str().or(part["text"].as_str()) {
        reading.text(role, true, text);
    } else if call.is_object() {
        reading.call("", string(&call["name"]), &text_of(&call["args"]));
    } else if result.is_object() {
        let response = &result["response"];
        let text = text_of(unwrapped(response));
        let failed = response.get("error").is_some();
        reading.result("", result["name"].as_str(), &text, failed);
        for media in items(&result["parts"]) {
            reading.opaque(role, "data", media);
        }
    } else {
        reading.opaque(role, "data", part);
    }
}

/// A response must be an object, so SDKs wrap any other result in one field.
fn unwrapped(response: &Value) -> &Value {
    let Some(fields) = response.as_object().filter(|fields| fields.len() == 1) else {
        return response;
    };
    let wrappers = ["output", "result", "error"];
    let wrapped = wrappers.iter().find_map(|field| fields.get(*field));
    wrapped.unwrap_or(response)
}
