//! What a whole log comes to, in figures and in the words that the command and the screen share.

use serde::Serialize;

use super::Log;
use super::reader::passed_over_in_words;
use crate::base::words::counted;
use crate::billing::{Bill, Entry, Ledger, Totals, tidy};

const MOST_LINES_NAMED: usize = 6;

/// The sums over a log, predicted and recorded.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LogTotals {
    /// Each cost is that of the requests that have one, and unknown only if none has.
    #[serde(flatten)]
    pub predicted: Totals,
    /// How many requests are left out of the costs.
    pub unpriced: usize,
    /// How many requests have a cost for their input, and no recorded output.
    #[serde(skip)]
    pub unknown_replies: usize,
    pub recorded: Option<RecordedTotals>,
}

/// The usage of the requests whose replies say what was read from the cache.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RecordedTotals {
    pub requests: usize,
    pub total: u64,
    pub read: u64,
    pub written: u64,
}

impl LogTotals {
    pub fn of(ledger: &Ledger) -> LogTotals {
        let bills = || ledger.sent().map(|entry| &entry.bill);
        let sum = |cost: fn(&Bill) -> Option<f64>| {
            bills()
                .filter_map(cost)
                .reduce(|sum, cost| sum + cost)
                .map(tidy)
        };
        let mut predicted = Totals::of(bills());
        predicted.cost = sum(|bill| bill.cost);
        predicted.cost_uncached = sum(|bill| bill.cost.and(bill.cost_uncached));
        predicted.output = bills()
            .filter_map(|bill| bill.output)
            .reduce(u64::saturating_add);
        predicted.cost_output = sum(|bill| bill.cost.and(bill.cost_output));
        predicted.cost_all = predicted
            .cost_output
            .and(sum(|bill| bill.cost_all.or(bill.cost)));

        let mut recorded = RecordedTotals::default();
        for usage in ledger
            .sent()
            .filter_map(Entry::usage)
            .filter(|usage| usage.read.is_some())
        {
            recorded.requests += 1;
            recorded.total = recorded.total.saturating_add(usage.total.unwrap_or(0));
            recorded.read = recorded.read.saturating_add(usage.read.unwrap_or(0));
            recorded.written = recorded.written.saturating_add(usage.written.unwrap_or(0));
        }
        LogTotals {
            predicted,
            unpriced: bills().filter(|bill| bill.cost.is_none()).count(),
            unknown_replies: bills()
                .filter(|bill| bill.cost.is_some() && bill.output.is_none())
                .count(),
            recorded: (recorded.requests > 0).then_some(recorded),
        }
    }
}

impl Log {
    pub fn totals(&self) -> LogTotals {
        LogTotals::of(&self.ledger)
    }

    /// "line 4", "lines 2, 3 and 7", "40 requests, from line 2"
    pub fn lines_in_words(&self, requests: impl ExactSizeIterator<Item = usize>) -> String {
        let count = requests.len();
        let lines = requests
            .take(MOST_LINES_NAMED)
            .filter_map(|index| self.ledger.request(index).exchange.line);
        let mut lines: Vec<String> = lines.map(|line| line.to_string()).collect();
        // An export may have all of its requests on one line.
        lines.dedup();
        match &lines[..] {
            [] => String::new(),
            [first, ..] if lines.len() < count => {
                format!("{}, from line {first}", counted(count, "request"))
            }
            [only] => format!("line {only}"),
            [most @ .., last] => format!("lines {} and {last}", most.join(", ")),
        }
    }

    /// What a reader must know before trusting the figures, a sentence each.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats: Vec<String> = self
            .lost
            .iter()
            .map(|loss| loss.sentence().to_owned())
            .collect();
        if !self.passed_over.is_empty() {
            caveats.push(format!(
                "Passed over: {}.",
                passed_over_in_words(&self.passed_over)
            ));
        }
        let mut remarks = std::collections::BTreeMap::<&str, Vec<usize>>::new();
        for (index, entry) in self.ledger.sent().enumerate() {
            for remark in [entry.surprise(), entry.remark].into_iter().flatten() {
                remarks.entry(remark).or_default().push(index);
            }
        }
        for (remark, requests) in remarks {
            caveats.push(format!(
                "On {}, {remark}.",
                self.lines_in_words(requests.into_iter())
            ));
        }
        caveats
    }
}
