//! Who serves a model, and the variables that belong to each provider.

use super::Environment;
use crate::api::{self, Vendor};
use crate::billing::Model;

pub const DEEPSEEK_KEY: &str = "DEEPSEEK_API_KEY";

/// Services that speak another vendor's API, each with the variable for its own key.
pub const SERVICES: [(&str, &str); 2] = [
    ("api.deepseek.com", DEEPSEEK_KEY),
    ("openrouter.ai", "OPENROUTER_API_KEY"),
];

/// Servers for open models: the variable for the address, and the one for a key, which they seldom want.
pub const OWN_SERVERS: [(&str, &str); 2] = [
    ("VLLM_BASE_URL", "VLLM_API_KEY"),
    ("OLLAMA_BASE_URL", "OLLAMA_API_KEY"),
];

/// Whose model it is, by the built-in catalogue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    Vendor(Vendor),
    DeepSeek,
    /// An open model, which anyone may serve.
    Open,
}

impl Provider {
    pub fn of(model: &Model) -> Provider {
        if model.name.starts_with("deepseek") {
            Provider::DeepSeek
        } else if model.vendor == Vendor::OpenAi && model.dialect.one_system_message {
            Provider::Open
        } else {
            Provider::Vendor(model.vendor)
        }
    }
}

/// Every variable that gives a provider an address or a key, in groups that belong together.
fn variables_by_provider() -> Vec<Vec<&'static str>> {
    let endpoints = api::ALL.iter().filter_map(|api| api.endpoint.as_ref());
    endpoints
        .map(|endpoint| [endpoint.key_variables, &[endpoint.base_url_variable]].concat())
        .chain(SERVICES.map(|(_, key)| vec![key]))
        .chain(OWN_SERVERS.map(|(url, key)| vec![url, key]))
        .collect()
}

/// Whether the environment sets up a provider to which none of these variables belongs.
pub fn has_another_provider(used: &[&str], env: Environment) -> bool {
    variables_by_provider().iter().any(|group| {
        !group.iter().any(|name| used.contains(name))
            && group.iter().any(|name| env(name).is_some())
    })
}
