//! What a whole log comes to, in figures and in the words that the command and the screen share.

use serde::Serialize;

use super::Log;
use super::reader::passed_over_in_words;
use crate::base::words::counted;
use crate::billing::{Bill, Cause, Entry, Ledger, Totals, dollars, tidy};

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

/// Shares are compared, as the predicted count may be off.
fn has_recorded_loss(entry: &Entry) -> bool {
    let counts = entry.usage().and_then(|usage| usage.read.zip(usage.total));
    let share = counts.map(|(read, total)| read as f64 / total.max(1) as f64);
    share.is_some_and(|share| share < entry.bill.read_share() / 2.0)
}

impl Log {
    pub fn totals(&self) -> LogTotals {
        LogTotals::of(&self.ledger)
    }

    /// What to say in place of findings. It is no all-clear over a loss that the log shows.
    pub fn without_findings(&self) -> String {
        let sent = self.ledger.sent().enumerate();
        let lost = Vec::from_iter(
            sent.filter_map(|(index, entry)| has_recorded_loss(entry).then_some(index)),
        );
        if !lost.is_empty() {
            let lines = self.lines_in_words(lost.into_iter());
            return format!(
                "No remedy was found, but the provider read less from its cache than the bodies allow: {lines}."
            );
        }
        let was_read_anyway = |entry: &Entry| entry.bill.read == 0 && entry.surprise().is_some();
        if self.ledger.sent().any(was_read_anyway) {
            return "No remedy was found: the provider read more from its cache than this log explains.".to_owned();
        }
        let totals = self.totals().predicted;
        let extra = totals
            .cost
            .zip(totals.cost_uncached)
            .map(|(cost, uncached)| tidy(cost - uncached));
        if let Some(extra) = extra.filter(|extra| *extra > 0.0) {
            let (approx, extra) = (self.ledger.approx, dollars(extra));
            return format!(
                "No remedy was found, but caching cost {approx}{extra} more than none: too little was read again."
            );
        }
        let is_a_loss = |entry: &Entry| entry.cause().is_some_and(|cause| cause != Cause::Cold);
        match self.ledger.sent().any(is_a_loss) {
            true => "No findings: no remedy for this log's misses would pay.".to_owned(),
            false => "No findings: nothing that this log shows is losing the cache.".to_owned(),
        }
    }

    /// What the provider's own counts come to, where it read less than was predicted and so billed more.
    pub fn recorded_cost_after_losses(&self) -> Option<f64> {
        self.ledger.sent().find(|entry| has_recorded_loss(entry))?;
        let recorded = |entry: &Entry| entry.model.recorded_cost(&entry.usage()?);
        let cost = self.ledger.sent().map(recorded).sum::<Option<f64>>();
        cost.map(tidy)
            .filter(|cost| Some(*cost) > self.totals().predicted.cost_all)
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
