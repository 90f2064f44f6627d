//! What the requests cost when they are billed again with some remedies applied.

use std::collections::HashMap;
use std::sync::Arc;

use super::Edit;
use super::draft::Draft;
use crate::billing::cache::Cache;
use crate::billing::meter::Meter;
use crate::billing::{Bill, Counter, Entry};

/// Stand-ins for a model that has no price, in dollars a token and as a share of that. They only decide whether a
/// remedy pays, and are never shown.
const NOMINAL_PRICE: f64 = 1e-6;
const NOMINAL_READ: f64 = 0.1;

/// What requests cost, or what a remedy saves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    /// Of the requests whose cost is known.
    pub dollars: f64,
    /// Of all of them, with a guess for each price and marker that is not known.
    pub worth: f64,
    /// Tokens that are billed in full or written.
    pub tokens: i64,
}

/// Requests, with what each costs as it was sent.
pub struct Replay<'r> {
    requests: &'r [&'r Entry],
    as_sent: Vec<Amount>,
}

impl<'r> Replay<'r> {
    pub fn of(requests: &'r [&'r Entry], counter: &mut Counter) -> Replay<'r> {
        let as_sent = match requests.iter().any(|entry| entry.exchange.markers_lost) {
            true => costs(requests, &[], counter),
            false => {
                let cost = |entry: &&Entry| amount(entry, &Draft::bare(entry), &entry.bill, 0);
                requests.iter().map(cost).collect()
            }
        };
        Replay { requests, as_sent }
    }

    pub fn worth_of(&self, request: usize) -> f64 {
        self.as_sent[request].worth
    }

    pub fn saving(&self, edits: &[&Edit], counter: &mut Counter) -> Amount {
        let mut saving = Amount::default();
        for (before, after) in self
            .as_sent
            .iter()
            .zip(costs(self.requests, edits, counter))
        {
            saving.dollars += before.dollars - after.dollars;
            saving.worth += before.worth - after.worth;
            saving.tokens += before.tokens - after.tokens;
        }
        // Binary fractions leave noise, which would show as a saving.
        for sum in [&mut saving.dollars, &mut saving.worth] {
            *sum = (*sum * 1e9).round() / 1e9 + 0.0;
        }
        saving
    }
}

fn costs(requests: &[&Entry], edits: &[&Edit], counter: &mut Counter) -> Vec<Amount> {
    let mut caches: HashMap<String, Cache> = HashMap::new();
    let cost = |(index, entry): (usize, &&Entry)| {
        let mut draft = Draft::of(entry);
        for edit in edits {
            edit(index, &mut draft, counter);
        }
        if draft.is_dropped {
            return Amount::default();
        }
        if entry.exchange.markers_lost {
            draft.mark_static_end();
            draft.mark_before_last(0);
        }
        let (model, request) = (&draft.model, Arc::new(draft.weighed(&entry.sent.request)));
        let cache = caches
            .entry(model.name.clone())
            .or_insert_with(|| Cache::new(model));
        let quote = cache.quote(&request, draft.time, &mut Meter { model, counter });
        cache.send(&request, draft.time, &quote);
        let mut bill = Bill::new(model, &request, &quote, None);
        bill.set_output(model, entry.bill.output);
        amount(entry, &draft, &bill, quote.cached)
    };
    requests.iter().enumerate().map(cost).collect()
}

/// `cached` is how many of its tokens the request leaves cached. The reply counts, as a remedy may change the model.
fn amount(entry: &Entry, draft: &Draft, bill: &Bill, cached: u64) -> Amount {
    let prices = &draft.model.prices;
    let price = prices.per_token(bill.total);
    let read = match price {
        None if prices.read >= 1.0 => NOMINAL_READ,
        _ => prices.read,
    };
    let refresh = cached as f64 * read + (bill.total - cached) as f64;
    let besides = draft.refreshes as f64 * refresh - draft.regained as f64 * (1.0 - read);
    let cost = bill
        .cost
        .zip(price)
        .map(|(cost, price)| cost + bill.cost_output.unwrap_or(0.0) + besides * price);
    let at_full_price =
        bill.fresh as f64 + bill.read as f64 * read + bill.written as f64 * prices.write;
    let is_known = !entry.exchange.markers_lost;
    Amount {
        dollars: cost.filter(|_| is_known).unwrap_or(0.0),
        worth: cost.unwrap_or((at_full_price + besides) * NOMINAL_PRICE),
        tokens: match is_known {
            true => (bill.total - bill.read) as i64 - draft.regained as i64,
            false => 0,
        },
    }
}
