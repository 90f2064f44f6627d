//! Models and ledgers to test with. The rules of each cache are tested on logs, in `trace`.

mod catalog;
mod ledger;
mod properties;

use std::sync::Arc;

use fastrand::Rng;

use super::{Bill, Catalog, Cause, Counter, Layout, Ledger, Model};
use crate::api::tests::call::{Call, random_call};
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

impl Call {
    pub fn ledger(&self, name: &str, layout: Layout) -> Ledger {
        Ledger::of(
            &self.0,
            &model(name),
            layout,
            false,
            &mut Counter::default(),
        )
    }

    pub fn bills(&self, name: &str, layout: Layout) -> Vec<Bill> {
        self.ledger(name, layout)
            .steps
            .iter()
            .filter_map(|entry| entry.request().cloned())
            .collect()
    }
}

/// Checks random calls on every model in every layout.
pub fn for_random_calls(seeds: std::ops::Range<u64>, check: impl Fn(&Call, &Ledger, &str)) {
    let mut counter = Counter::default();
    let models = MODELS.map(model);
    for seed in seeds {
        let call = random_call(&mut Rng::with_seed(seed));
        for (model, layout) in models
            .iter()
            .flat_map(|model| Layout::ALL.map(|layout| (model, layout)))
        {
            let ledger = Ledger::of(&call.0, model, layout, false, &mut counter);
            check(
                &call,
                &ledger,
                &format!("seed {seed}, {}, {layout}", model.name),
            );
        }
    }
}
