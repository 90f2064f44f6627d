//! What the page knows of one request to the model.

use serde::Serialize;

use super::mask::Mask;
use super::measure::{Bar, Measure};
use super::part::{ShareOnPage, shares};
use super::recorded::BilledBesidePredicted;
use crate::base::words::percent;
use crate::billing::{Cause, Entry, Miss};
use crate::simulate::Answered;
use crate::timeline::Timeline;

/// One request's bill, in figures and as a bar.
#[derive(Serialize)]
pub struct RequestOnPage {
    number: Option<usize>,
    model: String,
    total: u64,
    read: u64,
    written: u64,
    fresh: u64,
    output: Option<u64>,
    markers_lost: bool,
    cost: Option<f64>,
    cost_uncached: Option<f64>,
    cost_all: Option<f64>,
    /// The cost that the page leads with, and the same with no cache, as every command prints them.
    shown_costs: Option<[String; 2]>,
    pub bar: Bar,
    parts: Vec<ShareOnPage>,
    miss: Option<MissOnPage>,
    /// Why the request costs more than it would with no cache, if it does.
    premium: Option<String>,
    /// What the provider billed beside what was predicted, if a real model answered.
    recorded: Option<BilledBesidePredicted>,
}

#[derive(Serialize)]
struct MissOnPage {
    cause: Cause,
    sentence: String,
    before: Option<String>,
    after: Option<String>,
}

impl RequestOnPage {
    pub fn new(entry: &Entry, timeline: &Timeline, measure: Measure, mask: &Mask) -> Self {
        let (bill, model) = (&entry.bill, &entry.model);
        let reply = bill.cost_output.unwrap_or(0.0);
        let shown = |cost: Option<f64>| model.cost(cost.map(|cost| cost + reply));
        let bar = Bar::of([entry], measure);
        let answered = Answered::of([entry], timeline);
        RequestOnPage {
            number: entry.number,
            model: mask.model_name(&model.name),
            total: bill.total,
            read: bill.read,
            written: bill.written,
            fresh: bill.fresh,
            output: bill.output,
            markers_lost: entry.exchange.markers_lost,
            cost: bill.cost,
            cost_uncached: bill.cost_uncached,
            cost_all: bill.cost_all,
            shown_costs: bill
                .cost
                .map(|_| [bill.cost, bill.cost_uncached].map(shown)),
            bar,
            parts: shares(bill),
            miss: bill.miss.as_ref().map(|miss| MissOnPage {
                cause: miss.cause,
                sentence: sentence(miss, mask),
                before: mask.aside(miss.before.as_deref()),
                after: mask.aside(miss.after.as_deref()),
            }),
            premium: premium(entry, bar),
            recorded: answered.map(|answered| BilledBesidePredicted::new(answered, mask)),
        }
    }
}

fn sentence(miss: &Miss, mask: &Mask) -> String {
    match miss.cause {
        // The only one that has a name from a request in it.
        Cause::ModelChanged if !mask.shows_all() => "the model changed".to_owned(),
        _ => miss.sentence(),
    }
}

fn premium(entry: &Entry, bar: Bar) -> Option<String> {
    let (bill, model) = (&entry.bill, &entry.model);
    if bill.cost? <= bill.cost_uncached? {
        return None;
    }
    let full_price = bill.written as f64 * model.prices.per_token(bill.total)?;
    Some(format!(
        "It costs more than it would with no cache, as writing to the cache costs {} of the full price. \
         That pays off when later requests read the same text, at {}.",
        percent(bar.written / full_price),
        percent(model.prices.read),
    ))
}
