//! What one request comes to, and what many do.

use std::ops::Range;

use serde::Serialize;

use super::cache::Quote;
use super::weighed::WeighedRequest;
use super::{Miss, Model};
use crate::api::Usage;
use crate::base::words::grouped;
use crate::timeline::Part;

/// How the tokens of one part of a request are billed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub part: Part,
    pub read: u64,
    pub written: u64,
    pub fresh: u64,
}

impl Share {
    pub fn total(&self) -> u64 {
        self.read + self.written + self.fresh
    }

    fn add(&mut self, other: &Share) {
        self.read += other.read;
        self.written += other.written;
        self.fresh += other.fresh;
    }
}

/// One request's tokens, as read, written and fresh, and their cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Bill {
    pub total: u64,
    pub read: u64,
    pub written: u64,
    /// Tokens at the full price.
    pub fresh: u64,
    /// The input, in US dollars, if the model has a price.
    pub cost: Option<f64>,
    pub cost_uncached: Option<f64>,
    /// The tokens of the reply. They are unknown for a logged request that has no usage.
    pub output: Option<u64>,
    pub cost_output: Option<f64>,
    /// The input and the reply together.
    pub cost_all: Option<f64>,
    pub miss: Option<Miss>,
    #[serde(skip)]
    shares: Box<[Share]>,
}

impl Bill {
    pub fn new(model: &Model, request: &WeighedRequest, quote: &Quote, miss: Option<Miss>) -> Bill {
        let (total, read, written) = (request.total(), quote.read, quote.written);
        let fresh = total - read - written;
        let prices = &model.prices;
        let at_full_price = fresh as f64
            + read as f64 * prices.read
            + (written - quote.written_long) as f64 * prices.write
            + quote.written_long as f64 * prices.long_write;
        let cost_of = |tokens: f64| Some(tidy(tokens * prices.per_token(total)?));
        let mut bill = Bill {
            total,
            read,
            written,
            fresh,
            cost: cost_of(at_full_price),
            cost_uncached: cost_of(total as f64),
            miss,
            ..Bill::default()
        };
        bill.shares = bill.share_out(request);
        bill
    }

    /// Bills the reply to this request.
    pub fn set_output(&mut self, model: &Model, output: Option<u64>) {
        self.output = output;
        self.cost_output = output.and_then(|tokens| model.output_cost(self.total, tokens));
        self.cost_all = plus(self.cost, self.cost_output);
    }

    /// The request from its first token to its last. A part may come more than once.
    pub fn shares(&self) -> impl Iterator<Item = &Share> {
        self.shares.iter()
    }

    pub fn share(&self, part: Part) -> Share {
        let mut sum = Share {
            part,
            read: 0,
            written: 0,
            fresh: 0,
        };
        for share in self.shares().filter(|share| share.part == part) {
            sum.add(share);
        }
        sum
    }

    /// From 0 to 1.
    pub fn read_share(&self) -> f64 {
        self.read as f64 / self.total.max(1) as f64
    }

    /// How a range of the request's tokens is billed: what is read comes first, then what is written, then the rest.
    pub fn share_of(&self, part: Part, tokens: Range<u64>) -> Share {
        let below = |limit: u64| limit.clamp(tokens.start, tokens.end) - tokens.start;
        let (read, cached) = (below(self.read), below(self.read + self.written));
        Share {
            part,
            read,
            written: cached - read,
            fresh: tokens.end - tokens.start - cached,
        }
    }

    /// Counts the tokens from here to the end as the tail's, and no longer as the history's.
    pub fn split_off_tail(&mut self, start: u64) {
        let mut shares = self.shares.to_vec();
        let last = shares.pop_if(|last| last.part == Part::History);
        if let Some(history) = last {
            let from = self.total - history.total();
            shares.push(self.share_of(Part::History, from..start.max(from)));
            shares.push(self.share_of(Part::Tail, start.max(from)..self.total));
        }
        self.shares = shares.into();
    }

    fn share_out(&self, request: &WeighedRequest) -> Box<[Share]> {
        let mut shares: Vec<Share> = Vec::new();
        let mut start = 0;
        let mut parts = request.part_ends().peekable();
        while let Some((part, end)) = parts.next() {
            // The few tokens that open the reply go with whatever is last.
            let end = if parts.peek().is_some() {
                end
            } else {
                self.total
            };
            let share = self.share_of(part, start..end);
            match shares.last_mut() {
                Some(last) if last.part == part => last.add(&share),
                _ => shares.push(share),
            }
            start = end;
        }
        shares.into()
    }
}

/// The sum of many bills.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub requests: usize,
    pub total: u64,
    pub read: u64,
    pub written: u64,
    pub fresh: u64,
    /// This and the figures below are unknown if any request's is.
    pub cost: Option<f64>,
    pub cost_uncached: Option<f64>,
    pub output: Option<u64>,
    pub cost_output: Option<f64>,
    pub cost_all: Option<f64>,
}

impl Totals {
    /// What no request at all comes to.
    pub fn none() -> Totals {
        Totals {
            cost: Some(0.0),
            cost_uncached: Some(0.0),
            output: Some(0),
            cost_output: Some(0.0),
            cost_all: Some(0.0),
            ..Totals::default()
        }
    }

    pub fn of<'a>(bills: impl IntoIterator<Item = &'a Bill>) -> Totals {
        let mut totals = Totals::none();
        for bill in bills {
            totals.add(bill);
        }
        totals
    }

    pub fn add(&mut self, bill: &Bill) {
        self.requests += 1;
        self.total += bill.total;
        self.read += bill.read;
        self.written += bill.written;
        self.fresh += bill.fresh;
        self.cost = plus(self.cost, bill.cost);
        self.cost_uncached = plus(self.cost_uncached, bill.cost_uncached);
        self.output = match (self.output, bill.output) {
            (Some(sum), Some(more)) => Some(sum.saturating_add(more)),
            _ => None,
        };
        self.cost_output = plus(self.cost_output, bill.cost_output);
        self.cost_all = plus(self.cost_all, bill.cost_all);
    }

    /// The input with no cache, and the replies, which cost the same either way.
    pub fn cost_all_uncached(&self) -> Option<f64> {
        plus(self.cost_uncached, self.cost_output)
    }
}

impl Model {
    /// What the provider's own counts come to, input and reply together. What it did not say was cached is taken to be
    /// at the full price.
    pub fn recorded_cost(&self, usage: &Usage) -> Option<f64> {
        let total = usage.total?;
        let read = usage.read.unwrap_or(0).min(total);
        let written = usage.written.unwrap_or(0).min(total - read);
        let at_full_price = (total - read - written) as f64
            + read as f64 * self.prices.read
            + written as f64 * self.prices.write;
        let input = at_full_price * self.prices.per_token(total)?;
        plus(Some(input), self.output_cost(total, usage.output?))
    }

    fn output_cost(&self, input_tokens: u64, output_tokens: u64) -> Option<f64> {
        let price = self.prices.per_output_token(input_tokens)?;
        Some(tidy(output_tokens as f64 * price))
    }
}

/// A sum is unknown if either part is.
fn plus(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    Some(tidy(one? + other?))
}

/// Drops the noise of binary fractions, which JSON would print in full.
pub fn tidy(dollars: f64) -> f64 {
    (dollars * 1e12).round() / 1e12
}

/// `$1,204.50`, `$0.0051`, `$0.000062`: cents from a dollar up, and below that at least two digits that are not zeros.
pub fn dollars(sum: f64) -> String {
    if sum > 0.0 && sum < 0.99995 {
        let decimals = (1.0 - sum.log10().floor()).clamp(4.0, 10.0) as usize;
        return format!("${sum:.decimals$}");
    }
    let cents = (sum * 100.0).round() as u64;
    format!("${}.{:02}", grouped(cents / 100), cents % 100)
}

#[cfg(test)]
mod tests {
    use super::dollars;

    #[test]
    fn small_sums_keep_their_digits() {
        let shown = [0.0, 0.000_062, 0.0051, 0.25, 0.999_99, 1204.5].map(dollars);
        assert_eq!(
            shown,
            [
                "$0.00",
                "$0.000062",
                "$0.0051",
                "$0.2500",
                "$1.00",
                "$1,204.50"
            ]
        );
    }
}
