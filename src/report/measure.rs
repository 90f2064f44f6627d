//! What the page's bars and rankings measure: dollars, as far as the models' prices are known.

use serde::Serialize;

use crate::billing::{Bill, Entry, Ledger, Totals};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Dollars for the prompt and the reply.
    All,
    /// Dollars for the prompt, as no reply has a price or a known length.
    Input,
    /// The prompt's tokens, as nothing has a price.
    Tokens,
}

/// The pieces of a bar, in dollars or in tokens.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Bar {
    read: f64,
    pub written: f64,
    fresh: f64,
    reply: f64,
    /// The log has lost the markers that would tell the other pieces apart.
    unknown: f64,
    pub length: f64,
}

impl Measure {
    pub fn of(ledger: &Ledger) -> Measure {
        let any_has = |cost: fn(&Bill) -> Option<f64>| {
            ledger
                .entries
                .iter()
                .any(|entry| cost(&entry.bill).is_some())
        };
        match (any_has(|bill| bill.cost), any_has(|bill| bill.cost_all)) {
            (false, _) => Measure::Tokens,
            (true, false) => Measure::Input,
            (true, true) => Measure::All,
        }
    }

    /// The figure that the page leads with.
    pub fn cost(self, totals: &Totals) -> Option<f64> {
        match self {
            Measure::All => totals.cost_all,
            Measure::Input => totals.cost,
            Measure::Tokens => None,
        }
    }

    /// The same with no cache.
    pub fn cost_uncached(self, totals: &Totals) -> Option<f64> {
        match self {
            Measure::All => totals.cost_all_uncached(),
            Measure::Input => totals.cost_uncached,
            Measure::Tokens => None,
        }
    }
}

impl Bar {
    /// Among dollars, a request that has no price has no length.
    pub fn of<'e>(entries: impl IntoIterator<Item = &'e Entry>, measure: Measure) -> Bar {
        let mut bar = Bar::default();
        for entry in entries {
            let (bill, model) = (&entry.bill, &entry.model);
            let (read, written, fresh) = (bill.read as f64, bill.written as f64, bill.fresh as f64);
            match model.prices.per_token(bill.total).zip(bill.cost) {
                Some((price, cost)) => {
                    let (read, fresh) = (read * price * model.prices.read, fresh * price);
                    bar.read += read;
                    bar.fresh += fresh;
                    // A write has two prices, by how long it is kept, and the bill has weighed them.
                    if bill.written > 0 {
                        bar.written += cost - read - fresh;
                    }
                    bar.reply += bill.cost_output.unwrap_or(0.0);
                }
                None if measure != Measure::Tokens => {}
                None if entry.exchange.markers_lost => bar.unknown += bill.total as f64,
                None => {
                    bar.read += read;
                    bar.written += written;
                    bar.fresh += fresh;
                }
            }
        }
        bar.length = bar.read + bar.written + bar.fresh + bar.reply + bar.unknown;
        bar
    }
}
