//! What the page knows of one request to the model.

use serde::Serialize;

use super::mask::Mask;
use super::measure::{Bar, Measure};
use super::recorded::BilledBesidePredicted;
use crate::base::words::percent;
use crate::billing::{Bill, Cause, Model, Totals};
use crate::script::BlockName;
use crate::timeline::Part;

const PARTS: [Part; 6] = [
    Part::Definitions,
    Part::Block(BlockName::Identity),
    Part::Block(BlockName::Knowledge),
    Part::Block(BlockName::Tools),
    Part::History,
    Part::Block(BlockName::View),
];

#[derive(Serialize)]
pub struct RequestOnPage {
    number: usize,
    total: u64,
    read: u64,
    written: u64,
    fresh: u64,
    output: Option<u64>,
    cost: Option<f64>,
    cost_uncached: Option<f64>,
    cost_all: Option<f64>,
    /// The cost that the page leads with, and the same with no cache, as every command prints them.
    shown_costs: Option<[String; 2]>,
    pub bar: Bar,
    /// Each part's name, and its tokens read, written and at the full price.
    parts: Vec<(&'static str, u64, u64, u64)>,
    miss: Option<MissOnPage>,
    /// Why the request costs more than it would with no cache, if it does.
    premium: Option<String>,
    /// What the provider billed beside what was predicted, if a real model answered.
    pub recorded: Option<BilledBesidePredicted>,
}

#[derive(Serialize)]
struct MissOnPage {
    cause: Cause,
    sentence: String,
    before: Option<String>,
    after: Option<String>,
}

impl RequestOnPage {
    pub fn new(number: usize, bill: &Bill, model: &Model, mask: &Mask) -> RequestOnPage {
        let (measure, totals) = (Measure::of(model), Totals::of([bill]));
        let costs = [measure.cost(&totals), measure.cost_uncached(&totals)];
        let shares = PARTS.into_iter().map(|part| bill.share(part));
        RequestOnPage {
            number,
            total: bill.total,
            read: bill.read,
            written: bill.written,
            fresh: bill.fresh,
            output: bill.output,
            cost: bill.cost,
            cost_uncached: bill.cost_uncached,
            cost_all: bill.cost_all,
            shown_costs: costs[0].map(|_| costs.map(|cost| model.cost(cost))),
            bar: Bar::of([bill], model),
            parts: shares
                .filter(|share| share.total() > 0)
                .map(|share| (share.part.name(), share.read, share.written, share.fresh))
                .collect(),
            miss: bill.miss.as_ref().map(|miss| MissOnPage {
                cause: miss.cause,
                sentence: miss.sentence(),
                before: mask.aside(miss.before.as_deref()),
                after: mask.aside(miss.after.as_deref()),
            }),
            premium: premium(bill, model),
            recorded: None,
        }
    }
}

fn premium(bill: &Bill, model: &Model) -> Option<String> {
    if bill.cost? <= bill.cost_uncached? {
        return None;
    }
    let bar = Bar::of([bill], model);
    let full_price = bill.written as f64 * model.prices.per_token(bill.total)?;
    Some(format!(
        "It costs more than it would with no cache, as writing to the cache costs {} of the full price. \
         That pays off when later requests read the same text, at {}.",
        percent(bar.written / full_price),
        percent(model.prices.read),
    ))
}
