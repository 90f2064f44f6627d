//! A whole timeline's requests, billed.

use std::sync::Arc;

use imbl::Vector;
use serde_json::Value;

use super::cache::Sent;
use super::meter::Meter;
use super::weighed::tokens;
use super::{AgainstMinimum, Bill, Cause, Counter, Model, Section, Totals};
use crate::api::Usage;
use crate::timeline::{Exchange, Layout, Output};

/// An entry for each exchange, on any number of models. Cloning shares the entries.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// In the order of their steps.
    pub entries: Vector<Entry>,
    /// The indexes of the entries that are no forecasts, in the order in which they were sent.
    pub requests: Vector<usize>,
    pub totals: Totals,
    /// The first entry's. A composed call has no other.
    pub model: Arc<Model>,
    /// `≈` if any of its counts is an estimate.
    pub approx: &'static str,
    /// How the requests were laid out, if cutline composed them.
    pub layout: Option<Layout>,
    /// Why the layout does not apply to this call, if it does not. Its figures are then those of `regions`.
    pub idle_layout: Option<&'static str>,
    /// Other calls are taken to keep the static region cached, as far as they share it.
    pub warm: bool,
    /// The call has no replies in it, so a real one would cost more.
    pub lower_bound: bool,
}

/// One exchange, with what it is predicted to be billed.
#[derive(Clone, Debug)]
pub struct Entry {
    pub exchange: Arc<Exchange>,
    pub model: Arc<Model>,
    /// Its place among the requests, from 1. A forecast has none.
    pub number: Option<usize>,
    pub bill: Bill,
    /// The closest earlier request, which a miss is explained against, as [`Ledger::request`] counts.
    pub compared_with: Option<usize>,
    /// What a hit rests on, where that is not certain.
    pub remark: Option<&'static str>,
    /// The request as the cache saw it.
    pub sent: Sent,
}

impl Entry {
    /// The bill, unless it is a forecast.
    pub fn request(&self) -> Option<&Bill> {
        self.number.map(|_| &self.bill)
    }

    /// The request as its model's API takes it.
    pub fn body(&self) -> Value {
        match &self.exchange.captured {
            Some(captured) => Value::clone(&captured.body),
            None => self.model.dialect.body(&self.exchange.request.to_request()),
        }
    }

    /// Counts the tokens of its last messages as the tail's, and no longer as the history's.
    pub fn split_off_tail(&mut self, messages: usize) {
        if messages > 0 {
            let request = &self.sent.request;
            self.bill
                .split_off_tail(request.tokens_at(request.len() - messages));
        }
    }

    pub fn cause(&self) -> Option<Cause> {
        self.bill.miss.as_ref().map(|miss| miss.cause)
    }

    /// The provider's own counts.
    pub fn usage(&self) -> Option<Usage> {
        Some(self.exchange.recorded?.usage)
    }

    /// The definitions and the system text, which must reach the model's minimum to be cached by themselves.
    pub fn static_tokens(&self) -> u64 {
        let request = &self.sent.request;
        request.tokens_at(request.start_of(Section::Messages))
    }

    pub fn against_minimum(&self) -> AgainstMinimum {
        self.model.against_minimum(self.static_tokens())
    }

    /// What to make of it when the prediction and the record disagree on whether anything was read.
    pub fn surprise(&self) -> Option<&'static str> {
        match (self.bill.read > 0, self.usage()?.read? > 0) {
            _ if self.exchange.markers_lost => None,
            (false, true) => Some(
                "the provider read from its cache all the same: it had text that this log does not show",
            ),
            (true, false) => Some(
                "the provider read nothing, though the bodies allow it: look at times, routing and keys",
            ),
            _ => None,
        }
    }

    /// Takes the exchange as it is now, and bills its reply. A length that was recorded beats one that is counted.
    pub(super) fn set_exchange(&mut self, exchange: &Arc<Exchange>, counter: &mut Counter) {
        self.exchange = exchange.clone();
        let mut meter = Meter {
            model: &self.model,
            counter,
        };
        let counted = || match &exchange.reply {
            Output::Unknown => None,
            Output::Items(items) => Some(tokens(items.iter().map(|item| meter.output(item)).sum())),
            Output::Tokens(count) => Some(*count),
        };
        let output = self.usage().and_then(|usage| usage.output).or_else(counted);
        self.bill.set_output(&self.model, output);
    }
}

impl Ledger {
    /// The request that was sent after this many others.
    pub fn request(&self, index: usize) -> &Entry {
        &self.entries[self.requests[index]]
    }

    /// The requests in the order in which they were sent.
    pub fn sent(&self) -> impl ExactSizeIterator<Item = &Entry> {
        self.requests.iter().map(|index| &self.entries[*index])
    }

    /// The step's own entries.
    pub fn all_at(&self, step: usize) -> impl Iterator<Item = &Entry> {
        (self.entries_before(step)..self.entries_before(step + 1)).map(|index| &self.entries[index])
    }

    /// The entry whose request the step's frame shows: its last, or else the one before it.
    pub fn at(&self, step: usize) -> &Entry {
        &self.entries[self.entries_before(step + 1).saturating_sub(1)]
    }

    /// The last request that follows this step, if any does.
    pub fn request_at(&self, step: usize) -> Option<&Entry> {
        Some(self.at(step)).filter(|entry| entry.number.is_some() && entry.exchange.step == step)
    }

    fn entries_before(&self, step: usize) -> usize {
        // No entry compares as equal, so the search ends at the boundary.
        let order = |entry: &Entry| {
            entry
                .exchange
                .step
                .cmp(&step)
                .then(std::cmp::Ordering::Greater)
        };
        let (Ok(count) | Err(count)) = self.entries.binary_search_by(order);
        count
    }

    /// The sum of all these calls' requests.
    pub fn sum<'l>(ledgers: impl IntoIterator<Item = &'l Ledger>) -> Totals {
        let entries = ledgers.into_iter().flat_map(Ledger::sent);
        Totals::of(entries.map(|entry| &entry.bill))
    }

    /// Each model once for each of its tiers, in the order of their first requests.
    pub fn models(&self) -> Vec<&Arc<Model>> {
        let mut seen = std::collections::HashSet::new();
        let models = self.entries.iter().map(|entry| &entry.model);
        models
            .filter(|model| seen.insert((&model.name, &model.tiers)))
            .collect()
    }

    /// The line that goes under a table of this ledger's figures.
    pub fn terms_in_words(&self) -> String {
        let Some(layout) = self.layout else {
            let labels: Vec<_> = self
                .models()
                .iter()
                .map(|model| model.price_label())
                .collect();
            return labels.join(" · ");
        };
        let mut terms = vec![self.model.price_label()];
        terms.push(match self.idle_layout {
            Some(why) => format!("{layout} layout, which changes nothing: {why}"),
            None => format!("{layout} layout"),
        });
        terms.push(format!("{} start", if self.warm { "warm" } else { "cold" }));
        terms.push(self.model.what_costs_cover().to_owned());
        if self.lower_bound {
            terms.push("a lower bound, as a golden has no replies".to_owned());
        }
        terms.join(" · ")
    }
}
