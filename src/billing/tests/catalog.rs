//! Finding models, and adding one's own.

use std::path::Path;

use super::{catalog, model};
use crate::base::Problem;
use crate::billing::{Catalog, DEFAULT_MODEL, Layout, Standing};
use crate::files::config::Config;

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
        ("models/gemini-2.5-flash", "gemini-2.5-flash"),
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
            .ends_with("$2.00 per million tokens, $0.10 read from the cache, $2.50 written.")
    );
    assert_eq!([460, 461, 563, 564].map(|tokens| model.standing(tokens)), {
        [
            Standing::Under,
            Standing::TooClose,
            Standing::TooClose,
            Standing::Over,
        ]
    });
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
        prices.ends_with("of 2027-01-05: $2.00 per million tokens, $1.00 read from the cache."),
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
