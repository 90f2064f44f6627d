//! A whole call's requests, billed in order.

use std::sync::Arc;

use imbl::Vector;

use super::{Bill, Biller, Counter, Layout, Model, Standing, Terms, Totals};
use crate::call::Timeline;
use crate::script::Recorded;

/// Cloning shares the entries, so a [`Biller`] can hand one out and go on.
#[derive(Clone, Debug)]
pub struct Ledger {
    pub model: Arc<Model>,
    pub layout: Layout,
    /// Other calls are taken to keep the static region cached, as far as they share it.
    pub warm: bool,
    pub totals: Totals,
    /// The call has no replies in it, so a real one would cost more.
    pub lower_bound: bool,
    /// Why the layout does not apply to this call, if it does not. Its figures are then those of `regions`.
    pub idle_layout: Option<&'static str>,
    /// One for each frame.
    pub steps: Vector<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Without a `number`, a forecast: what a request would come to if one were sent now.
    pub bill: Bill,
    /// The number, from 1, of the request that belongs to this step.
    pub number: Option<usize>,
    /// What was measured, if a real model answered this step's request.
    pub recorded: Option<Recorded>,
    /// This step is part of a real model's reply, and the prompt that it answered has changed since.
    pub outdated: bool,
    /// The definitions and the system text, which must reach the model's minimum to be cached by themselves.
    pub static_tokens: u64,
    pub standing: Standing,
}

impl Entry {
    pub fn request(&self) -> Option<&Bill> {
        self.number.map(|_| &self.bill)
    }
}

impl Ledger {
    /// Bills a call once. Keep a [`Biller`] for a call that will go on.
    pub fn of(
        timeline: &Timeline,
        model: &Arc<Model>,
        layout: Layout,
        warm: bool,
        counter: &mut Counter,
    ) -> Ledger {
        let terms = Terms {
            model: model.clone(),
            layout,
            warm,
        };
        Biller::default().bill(timeline, &terms, counter)
    }

    /// The sum of all these calls' requests.
    pub fn sum<'l>(ledgers: impl IntoIterator<Item = &'l Ledger>) -> Totals {
        let entries = ledgers.into_iter().flat_map(|ledger| &ledger.steps);
        Totals::of(entries.filter_map(Entry::request))
    }

    /// The line that goes under a table of this ledger's figures.
    pub fn terms_in_words(&self) -> String {
        let mut terms = vec![self.model.price_label()];
        terms.push(match self.idle_layout {
            Some(why) => format!("{} layout, which changes nothing: {why}", self.layout),
            None => format!("{} layout", self.layout),
        });
        terms.push(format!("{} start", if self.warm { "warm" } else { "cold" }));
        terms.push(self.model.what_costs_cover().to_owned());
        if self.lower_bound {
            terms.push("a lower bound, as a golden has no replies".to_owned());
        }
        terms.join(" · ")
    }
}
