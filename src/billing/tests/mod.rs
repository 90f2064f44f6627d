//! Models and texts to test with. The rules of each cache are tested on logs, in `log`, and calls in `simulate`.

mod catalog;

use std::sync::Arc;

use super::{Bill, Catalog, Cause, Model};
use crate::files::config::Config;

/// One of each API and each kind of cache.
pub const MODELS: [&str; 7] = [
    "claude-sonnet-5-5",
    "gpt-6-sol",
    "gpt-6.2-sol",
    "gpt-4.1",
    "gemini-2.5-flash",
    "deepseek-flash",
    "llama.cpp",
];

pub fn catalog() -> Catalog {
    Catalog::new(&Config::default()).unwrap()
}

pub fn model(name: &str) -> Arc<Model> {
    catalog().find(name).unwrap()
}

pub fn why(bill: &Bill) -> Option<(Cause, &'static str)> {
    bill.miss
        .as_ref()
        .map(|miss| (miss.cause, miss.at.unwrap_or_default()))
}

/// Some 17 tokens for each shelf.
pub fn page(shelves: usize) -> String {
    let paragraph =
        |shelf| format!("Shelf {shelf} holds maps and atlases, which are lent for two weeks.");
    (0..shelves).map(paragraph).collect::<Vec<_>>().join("\n\n")
}
