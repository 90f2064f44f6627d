//! What the page's bars and rankings measure: dollars, as far as the model's prices are known.

use serde::Serialize;

use crate::billing::{Bill, Model, Totals};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Dollars for the prompt and the reply.
    All,
    /// Dollars for the prompt, as the reply has no price.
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
    pub length: f64,
}

impl Measure {
    pub fn of(model: &Model) -> Measure {
        match (model.prices.input, model.prices.output) {
            (None, _) => Measure::Tokens,
            (Some(_), None) => Measure::Input,
            (Some(_), Some(_)) => Measure::All,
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
    pub fn of<'b>(bills: impl IntoIterator<Item = &'b Bill>, model: &Model) -> Bar {
        let mut bar = Bar::default();
        for bill in bills {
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
                None => {
                    bar.read += read;
                    bar.written += written;
                    bar.fresh += fresh;
                }
            }
        }
        bar.length = bar.read + bar.written + bar.fresh + bar.reply;
        bar
    }
}
