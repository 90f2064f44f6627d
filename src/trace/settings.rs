//! The fields of a body that bear on the cache and are not its text.

use serde_json::Value;

use super::exchange::text_of;
use crate::billing::Model;
use crate::billing::meter::Settings;
use crate::billing::model::{Api, CacheKind};

/// Each is a JSON pointer, with the value that leaving it out stands for.
type Fields = &'static [(&'static str, &'static str)];

const ANTHROPIC_MESSAGES: Fields = &[
    ("/tool_choice/type", "auto"),
    ("/tool_choice/name", ""),
    ("/tool_choice/disable_parallel_tool_use", "false"),
    ("/thinking/type", "disabled"),
    ("/thinking/budget_tokens", ""),
    ("/output_config/effort", ""),
    ("/output_config/format", ""),
];
const OPENAI_ALL: Fields = &[
    ("/parallel_tool_calls", "true"),
    ("/response_format", r#"{"type":"text"}"#),
    ("/text/format", r#"{"type":"text"}"#),
    ("/reasoning_effort", ""),
    ("/reasoning/effort", ""),
    ("/verbosity", "medium"),
    ("/text/verbosity", "medium"),
];
/// Before GPT-5.6 the key only helps to route a request. From then on it divides the cache.
const PARTITION: Fields = &[("/prompt_cache_key", "")];

pub(super) fn of(body: &Value, model: &Model, has_image: bool) -> Settings {
    let mut ahead_of_all = Vec::new();
    let mut ahead_of_messages = Vec::new();
    match model.api {
        Api::Anthropic => {
            ahead_of_messages.extend(set_in(body, ANTHROPIC_MESSAGES));
            ahead_of_messages.extend(has_image.then(|| "images: present".to_owned()));
        }
        Api::OpenAi if model.framing.tool_listing => ahead_of_all.extend(set_in(body, OPENAI_ALL)),
        Api::OpenAi | Api::Gemini => {}
    }
    if model.cache == CacheKind::Breakpoints {
        ahead_of_all.extend(set_in(body, PARTITION));
    }
    let schemas = ["/response_format/json_schema/schema", "/text/format/schema"];
    Settings {
        forces_tool: matches!(body["tool_choice"]["type"].as_str(), Some("any" | "tool")),
        responses_api: body["messages"].is_null(),
        output_schema: schemas
            .iter()
            .find_map(|pointer| body.pointer(pointer))
            .map(Value::to_string),
        ahead_of_all: ahead_of_all.join("\n"),
        ahead_of_messages: ahead_of_messages.join("\n"),
        ..Settings::default()
    }
}

fn set_in(body: &Value, fields: Fields) -> impl Iterator<Item = String> {
    fields.iter().filter_map(|(pointer, default)| {
        let value = text_of(body.pointer(pointer)?);
        (!value.is_empty() && value != *default)
            .then(|| format!("{}: {value}", pointer[1..].replace('/', ".")))
    })
}

pub(super) fn asks_long_life(body: &Value) -> bool {
    is_long(&body["prompt_cache_options"]["ttl"]) || is_long(&body["prompt_cache_retention"])
}

/// Every provider's longer lifetime is named in hours, and its shorter one is not.
pub(super) fn is_long(lifetime: &Value) -> bool {
    lifetime
        .as_str()
        .is_some_and(|lifetime| lifetime.ends_with('h'))
}
