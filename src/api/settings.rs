//! The fields of a logged body that bear on the cache or the price, and are not its text.
//!
//! Gateways pass one provider's fields in another's body, so all of them are read. `billing` picks those that the
//! model heeds.

use serde_json::Value;

use super::Tiers;
use super::json::text_of;

/// What a body sets, besides its text, that can lose or divide the cache, or change the price.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// Anthropic's settings that differ from their defaults, each as `name: value`. They lie ahead of the messages.
    pub anthropic: Vec<String>,
    /// OpenAI's, which lie ahead of everything.
    pub openai: Vec<String>,
    /// Before GPT-5.6 `prompt_cache_key` only helps to route a request. From then on it divides the cache.
    pub partition: Vec<String>,
    pub forces_tool: bool,
    pub responses_api: bool,
    pub has_image: bool,
    /// It has a tool that the provider runs itself, such as a web search.
    pub has_server_tool: bool,
    /// The JSON Schema that the reply must fit.
    pub output_schema: Option<String>,
    /// The body stands for text that the provider keeps or writes, and leaves it out.
    pub has_unseen_text: bool,
    /// Turns off the breakpoint that OpenAI would place by itself.
    pub explicit_only: bool,
    pub long_lifetime: bool,
    /// `prompt_cache_retention` asks for a day.
    pub long_retention: bool,
    pub short_lifetime: bool,
    /// llama.cpp's `cache_prompt` is false.
    pub skips_cache: bool,
    /// The name of a cache that Gemini was told to keep, and that stands for the start of the prompt.
    pub stored_cache: Option<String>,
    /// The id of the reply that the body goes on from. The provider keeps all that led up to it.
    pub continues: Option<String>,
    pub tiers: Tiers,
}

/// Each is a JSON pointer, with the value that leaving it out stands for.
type Fields = &'static [(&'static str, &'static str)];

const ANTHROPIC: Fields = &[
    ("/tool_choice/type", "auto"),
    ("/tool_choice/name", ""),
    ("/tool_choice/disable_parallel_tool_use", "false"),
    ("/toolConfig/toolChoice", r#"{"auto":{}}"#),
    ("/additionalModelRequestFields/thinking", ""),
    // Its default depends on the model.
    ("/thinking/type", ""),
    ("/thinking/budget_tokens", ""),
    ("/output_config/effort", ""),
    ("/output_config/format", ""),
];
const OPENAI: Fields = &[
    ("/parallel_tool_calls", "true"),
    ("/response_format", r#"{"type":"text"}"#),
    ("/text/format", r#"{"type":"text"}"#),
    ("/reasoning_effort", ""),
    ("/reasoning/effort", ""),
    ("/verbosity", "medium"),
    ("/text/verbosity", "medium"),
];
const PARTITION: Fields = &[("/prompt_cache_key", "")];

const OUTPUT_SCHEMAS: &[&str] = &["/response_format/json_schema/schema", "/text/format/schema"];
const UNSEEN_TEXT: &[&str] = &[
    "/conversation",
    "/mcp_servers/0",
    "/prompt",
    "/output_config/format",
];
/// Google's SDKs keep it under `config`, in either case.
const STORED_CACHES: &[&str] = &[
    "/cachedContent",
    "/cached_content",
    "/config/cachedContent",
    "/config/cached_content",
];
const EARLIER_REPLIES: &[&str] = &["/previous_response_id", "/previous_interaction_id"];
const FORCED_TOOLS: &[&str] = &["/toolConfig/toolChoice/any", "/toolConfig/toolChoice/tool"];

impl Settings {
    /// The reader of the body fills in `responses_api`, `has_image` and `has_server_tool`.
    pub(super) fn of(body: &Value) -> Settings {
        let options = &body["prompt_cache_options"];
        let retention = &body["prompt_cache_retention"];
        let stored_cache = first_set(body, STORED_CACHES).map(|name| text_of(name).into_owned());
        // In this mode the provider asks the model several times, and bills the input of each.
        let asks_repeatedly = body["reasoning"]["mode"] == "pro";
        Settings {
            anthropic: set_in(body, ANTHROPIC),
            openai: set_in(body, OPENAI),
            partition: set_in(body, PARTITION),
            forces_tool: matches!(body["tool_choice"]["type"].as_str(), Some("any" | "tool"))
                || first_set(body, FORCED_TOOLS).is_some(),
            responses_api: false,
            has_image: false,
            has_server_tool: false,
            output_schema: first_set(body, OUTPUT_SCHEMAS).map(Value::to_string),
            has_unseen_text: first_set(body, UNSEEN_TEXT).is_some()
                || stored_cache.is_some()
                || asks_repeatedly,
            explicit_only: options["mode"] == "explicit",
            long_lifetime: is_long(&options["ttl"]),
            long_retention: is_long(retention),
            skips_cache: body["cache_prompt"] == false,
            stored_cache,
            continues: first_set(body, EARLIER_REPLIES).map(|id| text_of(id).into_owned()),
            tiers: Tiers::of(body).or(Tiers::of(&body["config"])),
            short_lifetime: retention == "in_memory" || retention == "in-memory",
        }
    }
}

fn set_in(body: &Value, fields: Fields) -> Vec<String> {
    let mut set = Vec::new();
    for (pointer, default) in fields {
        let value = body.pointer(pointer).map(text_of).unwrap_or_default();
        if !value.is_empty() && value != *default {
            set.push(format!("{}: {value}", pointer[1..].replace('/', ".")));
        }
    }
    set
}

fn first_set<'a>(body: &'a Value, pointers: &[&str]) -> Option<&'a Value> {
    let mut values = pointers.iter().filter_map(|pointer| body.pointer(pointer));
    values.find(|value| !value.is_null())
}

/// Every provider's longer lifetime is named in hours, and its shorter one is not.
pub(super) fn is_long(lifetime: &Value) -> bool {
    lifetime.as_str().is_some_and(|name| name.ends_with('h'))
}
