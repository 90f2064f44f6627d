//! Writes a body for `generateContent`.

use serde_json::{Value, json};

use crate::api::writing::{arguments_object, function, with_echo};
use crate::api::{Content, Dialect, Element, Request, Role, Thinking};

const SIGNATURE: &str = "thoughtSignature";

/// What Gemini takes in place of a signature, on a function call that it did not make itself.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

/// The smallest budget of a model that cannot stop thinking.
const LEAST_BUDGET: u64 = 128;

pub fn body(request: &Request, dialect: &Dialect) -> Value {
    let parts = |elements: &[Element]| elements.iter().map(part).collect::<Value>();
    let mut body = json!({ "model": model_path(&dialect.model_id) });
    if !request.tools.is_empty() {
        body["tools"] = json!([{ "functionDeclarations": parts(&request.tools) }]);
    }
    if !request.system.is_empty() {
        body["systemInstruction"] = json!({ "parts": parts(&request.system) });
    }
    let runs = request.messages.chunk_by(share_a_content);
    body["contents"] = runs.map(content).collect();
    body["generationConfig"] = json!({ "maxOutputTokens": dialect.most_reply_tokens() });
    if let Some(thinking) = thinking_config(dialect) {
        body["generationConfig"]["thinkingConfig"] = thinking;
    }
    body
}

/// Gemini is asked for a stream by the path alone.
pub fn ask_for_stream(_body: &mut Value, model_id: &str) -> String {
    let model = model_path(model_id);
    format!("/v1beta/{model}:streamGenerateContent?alt=sse")
}

fn model_path(model_id: &str) -> String {
    if model_id.starts_with("models/") || model_id.starts_with("tunedModels/") {
        model_id.to_owned()
    } else {
        format!("models/{model_id}")
    }
}

fn thinking_config(dialect: &Dialect) -> Option<Value> {
    let budget = match (dialect.asked_effort(), dialect.thinking) {
        (Some(effort), Thinking::Budget | Thinking::LeastBudget) => effort.budget(),
        (None, Thinking::Budget) => 0,
        (None, Thinking::LeastBudget) => LEAST_BUDGET,
        _ => return Some(json!({ "thinkingLevel": dialect.effort_word()?.to_uppercase() })),
    };
    Some(json!({ "thinkingBudget": budget }))
}

/// A content that has both function responses and text is refused, so the text gets one of its own.
fn share_a_content(one: &Element, next: &Element) -> bool {
    let is_result = |element: &Element| matches!(element.content, Content::Result { .. });
    one.content.role() == next.content.role() && is_result(one) == is_result(next)
}

fn content(elements: &[Element]) -> Value {
    let mut parts: Vec<Value> = elements.iter().map(part).collect();
    // Of parallel calls, only the first is signed.
    let first_call = parts
        .iter_mut()
        .find(|part| part["functionCall"].is_object());
    if let Some(call) = first_call.filter(|call| call[SIGNATURE].is_null()) {
        call[SIGNATURE] = json!(NO_SIGNATURE);
    }
    let role = match elements[0].content.role() {
        Role::Assistant => "model",
        Role::System | Role::User => "user",
    };
    json!({ "role": role, "parts": parts })
}

fn part(element: &Element) -> Value {
    let part = match &element.content {
        Content::Tool { .. } => function(element, "parametersJsonSchema"),
        Content::Text { text, .. } => json!({ "text": text }),
        Content::Call {
            id,
            name,
            arguments,
        } => {
            json!({ "functionCall": { "id": id, "name": name, "args": arguments_object(arguments) } })
        }
        Content::Result {
            id,
            name,
            text,
            error,
        } => {
            let field = if *error { "error" } else { "output" };
            json!({ "functionResponse": { "id": id, "name": name, "response": { field: text } } })
        }
        Content::Opaque { json, .. } => json.clone(),
    };
    with_echo(part, element)
}
