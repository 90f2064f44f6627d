//! Addresses are checked as values. Nothing here connects to one.

use super::*;
use crate::api::Api;
use crate::billing::{BillingTerms, Overrides};
use crate::files::config::Config;

/// Where a request would go and the variable that its key would come from, or else the refusal.
fn target(model: &str, api: Option<&str>, flag: Option<&str>, set: &[(&str, &str)]) -> String {
    let overrides = Overrides {
        model: Some(model.to_owned()),
        api: api.map(|name| Api::named(name).unwrap()),
        any_model: true,
        ..Overrides::default()
    };
    let model = BillingTerms::new(&overrides, &Config::default())
        .unwrap()
        .model;
    let env = |name: &str| Some(set.iter().find(|(known, _)| *known == name)?.1.to_owned());
    let ask_for_stream = model.dialect.endpoint().ask_for_stream;
    let path = ask_for_stream(&mut serde_json::json!({}), &model.dialect.model_id);
    let flags = ClientOptions {
        base_url: flag.map(str::to_owned),
        is_api_named: api.is_some(),
        ..ClientOptions::default()
    };
    match Address::of(&model, &flags, &env) {
        Ok(address) => {
            let variable = address.credentials.variable.unwrap_or("no key");
            format!("{} {variable}", address.url(&path))
        }
        Err(problem) => problem.message,
    }
}

const KEYS: [(&str, &str); 4] = [
    ("ANTHROPIC_API_KEY", "one"),
    ("OPENAI_API_KEY", "two"),
    ("GEMINI_API_KEY", "three"),
    ("DEEPSEEK_API_KEY", "four"),
];

#[test]
fn each_model_goes_to_its_own_provider_with_that_providers_key() {
    for (model, wanted) in [
        (
            "claude-sonnet-5-5",
            "https://api.anthropic.com/v1/messages ANTHROPIC_API_KEY",
        ),
        (
            "gpt-6-sol",
            "https://api.openai.com/v1/chat/completions OPENAI_API_KEY",
        ),
        (
            "gpt-6.2-sol",
            "https://api.openai.com/v1/responses OPENAI_API_KEY",
        ),
        (
            "gemini-3.1-pro-preview",
            "https://generativelanguage.googleapis.com/v1beta/models/gemini-3.1-pro-preview:streamGenerateContent?alt=sse GEMINI_API_KEY",
        ),
        (
            "deepseek-flash",
            "https://api.deepseek.com/chat/completions DEEPSEEK_API_KEY",
        ),
        ("qwen3:8b", "it is not known where `qwen3:8b` is served"),
        (
            "gpt-5",
            "`gpt-5` is retired, so its provider no longer serves it",
        ),
    ] {
        assert_eq!(target(model, None, None, &KEYS), wanted);
    }
}

#[test]
fn a_missing_key_is_named_and_no_other_stands_in_for_it() {
    assert_eq!(
        target("gemini-3.8-flash", None, None, &[]),
        "there is no key for generativelanguage.googleapis.com: set GOOGLE_API_KEY or GEMINI_API_KEY"
    );
    let openrouter = Some("https://openrouter.ai/api/v1");
    assert_eq!(
        target(
            "anthropic/claude-sonnet-5.5",
            Some("openai"),
            openrouter,
            &KEYS
        ),
        "there is no key for openrouter.ai: set OPENROUTER_API_KEY"
    );
}

#[test]
fn a_flag_beats_a_variable_and_a_local_server_needs_no_key() {
    let set = [("ANTHROPIC_BASE_URL", "http://localhost:1/v1/")];
    assert_eq!(
        target("claude-opus-5-5", None, None, &set),
        "http://localhost:1/v1/messages no key"
    );
    assert_eq!(
        target(
            "claude-opus-5-5",
            None,
            Some("http://[::1]:2/gate?team=7"),
            &set
        ),
        "http://[::1]:2/gate/v1/messages?team=7 no key"
    );
    let set = [("OLLAMA_BASE_URL", "http://box.test:11434/v1"), KEYS[1]];
    assert_eq!(
        target("qwen3:8b", None, None, &set),
        "http://box.test:11434/v1/chat/completions no key"
    );
}

#[test]
fn openais_key_goes_with_another_makers_model_only_where_the_user_sends_it() {
    let elsewhere = Some("https://box.test/v1");
    for (model, api, flag, key) in [
        ("llama.cpp", None, None, "no key"),
        ("llama.cpp", None, elsewhere, "no key"),
        ("qwen3:8b", None, elsewhere, "no key"),
        ("deepseek-flash", None, elsewhere, "set DEEPSEEK_API_KEY"),
        ("qwen3:8b", Some("openai"), elsewhere, "OPENAI_API_KEY"),
        (
            "ft:mine",
            None,
            Some("https://api.openai.com/v1"),
            "OPENAI_API_KEY",
        ),
    ] {
        let found = target(model, api, flag, &[KEYS[1]]);
        assert!(found.ends_with(key), "{model}: {found}");
    }
}

#[test]
fn a_bad_address_is_refused_without_being_quoted() {
    assert_eq!(
        target("vllm", None, Some("localhost:8000/v1"), &[]),
        "--base-url must be a URL that starts with http:// or https://"
    );
    assert_eq!(
        target("vllm", None, Some("http://me:secret@localhost/v1"), &[]),
        "--base-url must not hold a name or a password"
    );
}
