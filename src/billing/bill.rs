//! What one request comes to, and what many do.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::cache::Quote;
use super::request::Request;
use super::{Miss, Model};
use crate::base::words::grouped;
use crate::script::BlockName;

/// Whose tokens these are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// The tools' schemas, and what the provider adds to explain them.
    Definitions,
    Block(BlockName),
    History,
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Part::Definitions => "definitions",
            Part::Block(name) => name.into(),
            Part::History => "history",
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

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

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Bill {
    pub total: u64,
    pub read: u64,
    pub written: u64,
    /// Tokens at the full price.
    pub fresh: u64,
    /// In US dollars, if the model has a price.
    pub cost: Option<f64>,
    pub cost_uncached: Option<f64>,
    pub miss: Option<Miss>,
    #[serde(skip)]
    shares: Box<[Share]>,
}

impl Bill {
    pub fn new(model: &Model, request: &Request, quote: &Quote, miss: Option<Miss>) -> Bill {
        let (total, read, written) = (request.total(), quote.read, quote.written);
        let fresh = total - read - written;
        let prices = &model.prices;
        let at_full_price = fresh as f64
            + read as f64 * prices.read
            + (written - quote.written_long) as f64 * prices.write
            + quote.written_long as f64 * prices.long_write;
        let cost_of = |tokens: f64| Some(tidy(tokens * prices.per_token(total)?));
        let (cost, cost_uncached) = (cost_of(at_full_price), cost_of(total as f64));
        let bill = Bill {
            total,
            read,
            written,
            fresh,
            cost,
            cost_uncached,
            miss,
            shares: Box::default(),
        };
        Bill {
            shares: bill.share_out(request),
            ..bill
        }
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
        self.shares()
            .filter(|share| share.part == part)
            .for_each(|share| sum.add(share));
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

    fn share_out(&self, request: &Request) -> Box<[Share]> {
        let mut shares: Vec<Share> = Vec::new();
        let mut start = 0;
        let mut stretches = request.stretches().peekable();
        while let Some((part, end)) = stretches.next() {
            // The few tokens that open the reply go with whatever is last.
            let end = if stretches.peek().is_some() {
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

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub requests: usize,
    pub total: u64,
    pub read: u64,
    pub written: u64,
    pub fresh: u64,
    /// Unknown if any request's is.
    pub cost: Option<f64>,
    pub cost_uncached: Option<f64>,
}

impl Totals {
    pub fn of<'a>(bills: impl IntoIterator<Item = &'a Bill>) -> Totals {
        let plus = |sum: Option<f64>, cost: Option<f64>| Some(tidy(sum? + cost?));
        let none = Totals {
            cost: Some(0.0),
            cost_uncached: Some(0.0),
            ..Totals::default()
        };
        bills.into_iter().fold(none, |sum, bill| Totals {
            requests: sum.requests + 1,
            total: sum.total + bill.total,
            read: sum.read + bill.read,
            written: sum.written + bill.written,
            fresh: sum.fresh + bill.fresh,
            cost: plus(sum.cost, bill.cost),
            cost_uncached: plus(sum.cost_uncached, bill.cost_uncached),
        })
    }

    /// From 0 to 1.
    pub fn read_share(&self) -> f64 {
        self.read as f64 / self.total.max(1) as f64
    }
}

/// Drops the noise of binary fractions, which JSON would print in full.
fn tidy(dollars: f64) -> f64 {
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
