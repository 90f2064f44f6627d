//! The APIs and formats that hold a model's requests and are not read. Each is known well enough to be named.

use serde::Serialize;
use serde_json::Value;

use crate::api::json::{either, string};

/// An API or a format that is not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Unread {
    #[strum(to_string = "a realtime session")]
    Realtime,
    #[strum(to_string = "a text completion API")]
    TextCompletion,
    #[strum(to_string = "OpenAI's Assistants API")]
    Assistants,
    #[strum(to_string = "Mistral's Conversations API")]
    MistralConversations,
    #[strum(to_string = "Cohere's first Chat API")]
    CohereChat,
    #[strum(to_string = "Bedrock's invocation log")]
    BedrockInvocationLog,
    #[strum(to_string = "a Claude Code transcript")]
    ClaudeCodeTranscript,
    #[strum(to_string = "the OpenAI Agents SDK's tracing")]
    AgentsTracing,
    #[strum(to_string = "the Vercel AI SDK's own span attributes")]
    VercelSpans,
    #[strum(to_string = "spans with an attribute for each message")]
    FlattenedSpans,
}

const GEMINI_LIVE_KEYS: [&str; 6] = [
    "setup",
    "setupComplete",
    "clientContent",
    "realtimeInput",
    "serverContent",
    "toolResponse",
];
const REALTIME_EVENTS: [&str; 4] = [
    "session.",
    "conversation.",
    "input_audio_buffer.",
    "rate_limits.",
];

impl Unread {
    /// For a request whose body holds no prompt that can be read.
    pub fn at_path(path: &str, body: &Value) -> Option<Unread> {
        let ends_in = |ends: &[&str]| ends.iter().any(|end| path.ends_with(end));
        let is_completion = ends_in(&[
            "/completions",
            "/completion",
            "/v1/complete",
            "/api/generate",
        ]) || (path.ends_with("/invoke") && body["prompt"].is_string());
        if path.contains("/realtime") || path.contains("BidiGenerateContent") {
            Some(Unread::Realtime)
        } else if is_completion {
            Some(Unread::TextCompletion)
        } else if path.contains("/threads/") && ends_in(&["/runs", "/submit_tool_outputs"]) {
            Some(Unread::Assistants)
        } else if path.contains("/v1/conversations") && !body["inputs"].is_null() {
            Some(Unread::MistralConversations)
        } else {
            path.ends_with("/v1/chat").then_some(Unread::CohereChat)
        }
    }

    /// For a record that no format reads.
    pub fn of_record(record: &Value) -> Option<Unread> {
        let body = record.get("request").unwrap_or(record);
        let kind = string(&body["type"]);
        let is_realtime = GEMINI_LIVE_KEYS
            .iter()
            .any(|key| either(body, key).is_object())
            || REALTIME_EVENTS.iter().any(|start| kind.starts_with(start))
            || (kind.starts_with("response.") && body["sequence_number"].is_null());
        if is_realtime {
            Some(Unread::Realtime)
        } else if body["model"].is_string() && body["prompt"].is_string() {
            Some(Unread::TextCompletion)
        } else if record["schemaType"] == "ModelInvocationLog" {
            Some(Unread::BedrockInvocationLog)
        } else if record["sessionId"].is_string() && record["type"].is_string() {
            Some(Unread::ClaudeCodeTranscript)
        } else {
            matches!(string(&record["object"]), "trace" | "trace.span")
                .then_some(Unread::AgentsTracing)
        }
    }

    /// For a model's span that has its prompt under none of the attributes that are read.
    pub fn of_span(attributes: &Value) -> Option<Unread> {
        let has = |start: &str| {
            let mut keys = attributes
                .as_object()
                .into_iter()
                .flat_map(|all| all.keys());
            keys.any(|key| key.starts_with(start))
        };
        if has("ai.prompt") {
            Some(Unread::VercelSpans)
        } else {
            (has("gen_ai.prompt.0") || has("llm.input_messages.")).then_some(Unread::FlattenedSpans)
        }
    }
}
