//! Calls that are laid out and billed, with no agent behind them.

mod ledger;
mod logs;
mod properties;

use fastrand::Rng;

use super::bill_again;
use crate::agent::testing::{Call, random_call};
use crate::billing::tests::{MODELS, model};
use crate::billing::{Bill, Counter, Ledger};
use crate::timeline::Layout;

impl Call {
    pub fn ledger(&self, name: &str, layout: Layout) -> Ledger {
        bill_again(
            &self.0,
            &model(name),
            layout,
            false,
            &mut Counter::default(),
        )
    }

    pub fn bills(&self, name: &str, layout: Layout) -> Vec<Bill> {
        self.ledger(name, layout)
            .sent()
            .map(|entry| entry.bill.clone())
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
            let ledger = bill_again(&call.0, model, layout, false, &mut counter);
            check(
                &call,
                &ledger,
                &format!("seed {seed}, {}, {layout}", model.name),
            );
        }
    }
}
