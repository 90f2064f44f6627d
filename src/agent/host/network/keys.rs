//! Made-up keys for an agent that has no network.

use std::process::Command;

/// The guards know it too: they keep a variable that has it from being set anew.
const MADE_UP: &str = "made-up-by-cutline";

/// Set even where the user has none, since a `.env` loader fills in what is not set.
const PROVIDERS: [&str; 19] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_API_KEY",
    "CEREBRAS_API_KEY",
    "DEEPSEEK_API_KEY",
    "FIREWORKS_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "LLAMA_API_KEY",
    "MISTRAL_API_KEY",
    "OLLAMA_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "PINECALL_API_KEY",
    "VLLM_API_KEY",
    "XAI_API_KEY",
];

/// Any other service's key is of no use without a network either.
const ENDINGS: [&str; 7] = [
    "_API_KEY",
    "_API_SECRET",
    "_API_TOKEN",
    "_AUTH_TOKEN",
    "_ADMIN_KEY",
    "_SECRET_ACCESS_KEY",
    "_SESSION_TOKEN",
];

/// A gateway's key often travels in these.
const HEADERS: [&str; 2] = ["ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"];

pub fn make_up(command: &mut Command) {
    let set = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let others = set.filter(|name| ENDINGS.iter().any(|ending| name.ends_with(ending)));
    for name in others.chain(PROVIDERS.map(str::to_owned)) {
        command.env(name, MADE_UP);
    }
    for name in HEADERS {
        command.env_remove(name);
    }
}
