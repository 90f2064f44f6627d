//! Reads bodies of Anthropic's Messages API and of OpenAI's Chat and Responses APIs. Gateways mix the three shapes, so
//! one reader takes them all.

use serde_json::Value;

use super::draft::Draft;
use super::exchange::{list, string, text_of};
use crate::base::words::clip;
use crate::billing::piece::Role;

pub(super) fn read<'a>(body: &'a Value, draft: &mut Draft<'a>) -> Result<(), String> {
    for tool in list(&body["tools"], "tools")?
        .iter()
        .chain(list(&body["functions"], "functions")?)
    {
        definition(tool, draft);
    }
    for key in ["system", "instructions"] {
        content(Role::System, &body[key], draft).map_err(|cause| format!("in `{key}`, {cause}"))?;
    }
    let key = if body["messages"].is_null() {
        "input"
    } else {
        "messages"
    };
    if key == "input" && body[key].is_string() {
        return content(Role::User, &body[key], draft);
    }
    for (index, item) in list(&body[key], key)?.iter().enumerate() {
        message(item, draft).map_err(|cause| format!("in `{key}[{index}]`, {cause}"))?;
    }
    Ok(())
}

fn definition(tool: &Value, draft: &mut Draft) {
    // A deferred tool stays out of the prompt until a search finds it.
    if tool["defer_loading"] == true {
        return;
    }
    let function = tool.get("function").unwrap_or(tool);
    let schema = function.get("input_schema").or(function.get("parameters"));
    match function["name"].as_str() {
        Some(name) if schema.is_some() || matches!(string(&tool["type"]), "" | "function") => {
            draft.definition(
                name,
                string(&function["description"]),
                schema.unwrap_or(&Value::Null),
            );
        }
        _ => draft.built_in_tool(tool),
    }
    draft.mark_from(function);
    draft.mark_from(tool);
}

fn message<'a>(message: &'a Value, draft: &mut Draft<'a>) -> Result<(), String> {
    let role = match (string(&message["role"]), string(&message["type"])) {
        ("system" | "developer", _) => Role::System,
        ("user", _) => Role::User,
        ("assistant", _) => Role::Assistant,
        ("tool" | "function", _) => return result(message, "tool_call_id", "content", draft),
        ("", "function_call_output") => return result(message, "call_id", "output", draft),
        ("", "function_call") => {
            draft.call(
                string(&message["call_id"]),
                string(&message["name"]),
                &text_of(&message["arguments"]),
            );
            return Ok(());
        }
        ("", "" | "message") => return Err("a message must be an object with a `role`".to_owned()),
        ("", kind) => {
            draft.opaque(Role::Assistant, kind, message);
            return Ok(());
        }
        (other, _) => return Err(format!("`{}` is not a role", clip(other, 40))),
    };
    content(role, &message["content"], draft)?;
    for call in list(&message["tool_calls"], "tool_calls")?
        .iter()
        .chain(message.get("function_call"))
    {
        let function = call.get("function").unwrap_or(call);
        match function["name"].as_str() {
            Some(name) => draft.call(string(&call["id"]), name, &text_of(&function["arguments"])),
            None if call.is_null() => {}
            None => draft.opaque(role, "tool call", call),
        }
    }
    draft.mark_from(message);
    Ok(())
}

fn content<'a>(role: Role, content: &'a Value, draft: &mut Draft<'a>) -> Result<(), String> {
    let mut opens = true;
    for block in blocks(content)? {
        match (text_in(block), string(&block["type"])) {
            (Some(""), _) => {}
            (Some(text), _) => draft.text(role, std::mem::take(&mut opens), text),
            (_, "tool_use") => draft.call(
                string(&block["id"]),
                string(&block["name"]),
                &text_of(&block["input"]),
            ),
            (_, "tool_result") => result(block, "tool_use_id", "content", draft)?,
            (_, kind) => draft.opaque(role, kind, block),
        }
        draft.mark_from(block);
    }
    Ok(())
}

fn result(
    result: &Value,
    id_key: &str,
    content_key: &str,
    draft: &mut Draft,
) -> Result<(), String> {
    let blocks = blocks(&result[content_key])?;
    let text: Vec<_> = blocks.iter().filter_map(text_in).collect();
    draft.result(
        string(&result[id_key]),
        result["name"].as_str(),
        &text.join("\n"),
        result["is_error"] == true,
    );
    for block in blocks.iter().filter(|block| text_in(block).is_none()) {
        draft.opaque(Role::User, string(&block["type"]), block);
    }
    blocks
        .iter()
        .chain([result])
        .for_each(|holder| draft.mark_from(holder));
    Ok(())
}

fn blocks(content: &Value) -> Result<&[Value], String> {
    match content {
        Value::Null => Ok(&[]),
        Value::Array(blocks) => Ok(blocks),
        Value::String(_) | Value::Object(_) => Ok(std::slice::from_ref(content)),
        _ => Err("the content must be text or a list of parts".to_owned()),
    }
}

fn text_in(block: &Value) -> Option<&str> {
    match string(&block["type"]) {
        "" | "text" | "input_text" | "output_text" => block.as_str().or(block["text"].as_str()),
        _ => None,
    }
}
