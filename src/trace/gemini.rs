//! Reads bodies of Gemini's `generateContent`.

use serde_json::Value;

use super::draft::Draft;
use super::exchange::{either, list, string, text_of};
use crate::billing::piece::Role;

pub(super) fn read<'a>(body: &'a Value, draft: &mut Draft<'a>) -> Result<(), String> {
    // Google's SDKs keep the tools and the system text under `config`.
    let config = body
        .get("config")
        .filter(|config| config.is_object())
        .unwrap_or(body);
    for tool in one_or_many(&config["tools"]) {
        let functions = list(either(tool, "functionDeclarations"), "functionDeclarations")?;
        for function in functions {
            let schema = function
                .get("parameters")
                .filter(|schema| !schema.is_null());
            let schema = schema.unwrap_or(either(function, "parametersJsonSchema"));
            draft.definition(
                string(&function["name"]),
                string(&function["description"]),
                schema,
            );
        }
        if functions.is_empty() {
            draft.built_in_tool(tool);
        }
    }
    content(Role::System, either(config, "systemInstruction"), draft);
    for (index, turn) in one_or_many(&body["contents"]).iter().enumerate() {
        if !turn.is_object() && !turn.is_string() {
            return Err(format!(
                "`contents[{index}]` must be text or an object with `parts`"
            ));
        }
        content(
            if turn["role"] == "model" {
                Role::Assistant
            } else {
                Role::User
            },
            turn,
            draft,
        );
    }
    Ok(())
}

fn content<'a>(role: Role, content: &'a Value, draft: &mut Draft<'a>) {
    for part in one_or_many(content.get("parts").unwrap_or(content)) {
        let (call, result) = (
            either(part, "functionCall"),
            either(part, "functionResponse"),
        );
        if let Some(text) = part.as_str().or(part["text"].as_str()) {
            draft.text(role, true, text);
        } else if call.is_object() {
            draft.call("", string(&call["name"]), &text_of(&call["args"]));
        } else if result.is_object() {
            let response = &result["response"];
            let only_field = response.as_object().filter(|fields| fields.len() == 1);
            let wrapped = only_field.and_then(|fields| {
                ["output", "result", "error"]
                    .iter()
                    .find_map(|key| fields.get(*key))
            });
            let failed = response.get("error").is_some();
            draft.result(
                "",
                result["name"].as_str(),
                &text_of(wrapped.unwrap_or(response)),
                failed,
            );
        } else {
            draft.opaque(role, "data", part);
        }
    }
}

/// Gemini takes a single item wherever it takes a list.
fn one_or_many(value: &Value) -> &[Value] {
    list(value, "").unwrap_or(std::slice::from_ref(value))
}
