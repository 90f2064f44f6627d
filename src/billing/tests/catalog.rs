//! Finding models, and adding one's own.

use std::path::Path;

use super::{catalog, model};
use crate::base::Problem;
use crate::billing::{AgainstMinimum, Catalog, DEFAULT_MODEL, Model};
use crate::files::config::Config;
use crate::timeline::Layout;

fn configured(text: &str) -> Result<Catalog, Problem> {
    Catalog::new(&Config::parse(Path::new("cutline.toml"), text)?)
}

#[test]
fn dated_and_prefixed_ids_find_their_model() {
    for (id, name) in [
        ("Claude-Sonnet-4-5-20250929", "claude-sonnet-4-5"),
        ("claude-sonnet-4-20250514", "claude-sonnet-4"),
        (
            "us.anthropic.claude-haiku-4-5-20251001-v1:0",
            "claude-haiku-4-5",
        ),
        ("anthropic/claude-sonnet-4.6", "claude-sonnet-4-6"),
        ("gpt-4o-mini-2024-07-18", "gpt-4o-mini"),
        ("openai/gpt-4o-2024-05-13", "gpt-4o-2024-05-13"),
        ("models/gemini-2.5-flash", "gemini-2.5-flash"),
        ("deepseek/DeepSeek-V4-Pro-0813", "deepseek-v4-pro"),
        ("gemini-2.5-flash-preview-09-2025", "gemini-2.5-flash"),
        ("gemini-flash-latest", "gemini-flash-latest"),
        ("google/gemma-4-31b-it", "gemma-4-31b-it"),
        ("Qwen3-1.7B-Q4_K_M.gguf", "qwen3-1.7b-q4_k_m"),
    ] {
        assert_eq!(model(id).name, name);
    }
}

#[test]
fn unknown_names_get_the_nearest() {
    let message = catalog().find("claude-sonet-5-5").unwrap_err().message;
    assert_eq!(
        message,
        "unknown model `claude-sonet-5-5`; the nearest is `claude-sonnet-5-5`"
    );
    assert_eq!(
        Layout::named("oneprompt").unwrap_err().message,
        "unknown layout `oneprompt`; the nearest is `one-prompt`"
    );
}

#[test]
fn the_default_model_describes_itself() {
    let model = model(DEFAULT_MODEL);
    assert_eq!(model.summary(), "$2.00/M · minimum 512 · 5 min");
    assert!(
        model.assumptions()[1]
            .ends_with("$2.00 per million input tokens, $0.10 read from the cache, $2.50 written, and $10.00 per million output tokens.")
    );
    assert_eq!(
        [460, 461, 563, 564].map(|tokens| model.against_minimum(tokens)),
        {
            [
                AgainstMinimum::Under,
                AgainstMinimum::TooClose,
                AgainstMinimum::TooClose,
                AgainstMinimum::Over,
            ]
        }
    );
}

#[test]
fn a_table_adds_a_model_or_changes_one() {
    let own = "[models.desk]\nlike = 'gpt-4.1'\nminimum = 64\n\n[models.gpt-4o]\ninput = 2\nprice_date = 2027-01-05";
    let catalog = configured(own).unwrap();
    assert_eq!(
        catalog.find("DESK").unwrap().summary(),
        "$2.00/M · minimum 64 · 30 min"
    );
    let prices = catalog
        .find("gpt-4o-2024-08-06")
        .unwrap()
        .assumptions()
        .remove(1);
    assert!(
        prices.ends_with("of 2027-01-05: $2.00 per million input tokens, $1.00 read from the cache, and $8.00 per million output tokens."),
        "{prices}"
    );
}

#[test]
fn a_bad_table_is_named_with_its_line_and_cause() {
    for (keys, cause) in [
        ("input = 1", "say whose rules it follows"),
        ("like = 'gpt-41'", "the nearest is `gpt-4.1`"),
        (
            "like = 'vllm'\nminimun = 5",
            "unknown key `minimun`; the nearest is `minimum`",
        ),
        (
            "like = 'vllm'\nminimum = 'many'",
            "expected a whole number in `minimum`",
        ),
        ("like = 'vllm'\ninput = -1", "`input` must be from 0"),
        ("like = 'vllm'\nread = 1", "`read` needs an `input` price"),
        (
            "like = 'vllm'\ntiers = { batch = -1 }",
            "`tiers` must be from 0",
        ),
        ("like = 'vllm'\ntiers = { bulk = 1 }", "`bulk`"),
        ("like = 'vllm'\nstep = 0", "`step` must be at least 1"),
        ("like = 'vllm'\nlifetime = nan", "`lifetime` must be"),
    ] {
        let problem = configured(&format!("\n[models.desk]\n{keys}")).unwrap_err();
        assert!(
            problem.line == Some(2) && problem.message.contains(cause),
            "{problem}"
        );
    }
}

/// What a million tokens each way come to, at the rates of a request of this size.
fn rates(model: &Model, size: u64) -> [f64; 3] {
    let prices = &model.prices;
    let input = prices.per_token(size).unwrap();
    let rates = [
        input,
        input * prices.read,
        prices.per_output_token(size).unwrap(),
    ];
    rates.map(|rate| (rate * 1e9).round() / 1e3)
}

#[test]
fn input_read_and_output_have_their_prices_and_long_requests_their_surcharge() {
    for (name, size, wanted) in [
        ("claude-fable-5-2", 1, [8.0, 0.2, 40.0]),
        ("claude-opus-4-7", 1, [5.0, 0.5, 25.0]),
        ("claude-haiku-5-5", 100_001, [0.5, 0.05, 2.5]),
        ("gpt-6.3-astra", 1, [8.0, 0.4, 40.0]),
        ("gpt-6-sol", 272_000, [2.0, 0.2, 10.0]),
        ("gpt-6-sol", 272_001, [4.0, 0.4, 15.0]),
        ("gpt-5.5", 272_001, [10.0, 1.0, 45.0]),
        ("gpt-4o-2024-05-13", 1, [5.0, 5.0, 15.0]),
        ("claude-sonnet-4-5", 200_001, [6.0, 0.6, 22.5]),
        ("gemini-3.1-pro-preview", 200_001, [4.0, 0.4, 18.0]),
        ("gemini-2.5-pro", 200_001, [2.5, 0.25, 15.0]),
        ("gemini-3-flash-preview", 1, [0.5, 0.05, 3.0]),
        ("claude-mythos-5-1", 1, [10.0, 0.25, 50.0]),
        ("openai/gpt-5.2-chat-latest", 1, [1.75, 0.175, 14.0]),
        ("gpt-5.3-codex", 1, [1.75, 0.175, 14.0]),
        ("o3-2025-04-16", 1, [2.0, 0.5, 8.0]),
        ("o4-mini", 1, [1.1, 0.275, 4.4]),
        ("gemini-2.5-flash-lite", 1, [0.1, 0.01, 0.4]),
        ("gemini-pro-latest", 200_001, [4.0, 0.4, 18.0]),
        ("x-ai/grok-4.5", 200_001, [4.0, 0.6, 12.0]),
        ("grok-4.3", 1, [1.25, 0.2, 2.5]),
        ("deepseek-reasoner", 1, [0.28, 0.028, 0.42]),
        ("deepseek-v4-pro", 1, [1.32, 0.044, 3.96]),
    ] {
        assert_eq!(rates(&model(name), size), wanted, "{name}");
    }
    for listed in catalog().models() {
        let prices = &listed.prices;
        assert_eq!(
            prices.input.is_some(),
            prices.output.is_some(),
            "{}",
            listed.name
        );
    }
}

#[test]
fn a_price_changes_and_a_model_retires_on_its_day() {
    for (day, wanted, is_retired) in [
        ("2020-01-01", [2.0, 2.0, 8.0], true),
        ("2999-01-01", [1.0, 1.0, 4.0], false),
    ] {
        let keys = format!(
            "input = 1\noutput = 4\nretired = {day}\nprice_change = {{ from = {day}, times = 2 }}"
        );
        let desk = configured(&format!("[models.desk]\nlike = 'vllm'\n{keys}"))
            .unwrap()
            .find("desk")
            .unwrap();
        assert_eq!((rates(&desk, 1), desk.is_retired()), (wanted, is_retired));
    }
}
