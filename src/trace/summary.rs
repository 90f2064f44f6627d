//! What a whole trace comes to, in figures and in the words that the command and the screen share.

use serde::Serialize;

use super::findings::FindingKind;
use super::reader::passed_over_in_words;
use super::{Finding, Trace, Traced};
use crate::base::words::{counted, grouped};
use crate::billing::{Bill, Totals, dollars, tidy};

const MOST_LINES_NAMED: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TraceTotals {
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

impl Trace {
    pub fn totals(&self) -> TraceTotals {
        let bills = || self.requests.iter().map(|traced| &traced.predicted);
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
        for usage in self
            .requests
            .iter()
            .filter_map(|traced| traced.recorded)
            .filter(|usage| usage.read.is_some())
        {
            recorded.requests += 1;
            recorded.total = recorded.total.saturating_add(usage.total.unwrap_or(0));
            recorded.read = recorded.read.saturating_add(usage.read.unwrap_or(0));
            recorded.written = recorded.written.saturating_add(usage.written.unwrap_or(0));
        }
        TraceTotals {
            predicted,
            unpriced: bills().filter(|bill| bill.cost.is_none()).count(),
            unknown_replies: bills()
                .filter(|bill| bill.cost.is_some() && bill.output.is_none())
                .count(),
            recorded: (recorded.requests > 0).then_some(recorded),
        }
    }

    /// `≈` if any of the log's counts is an estimate.
    pub fn approx(&self) -> &'static str {
        self.requests
            .iter()
            .map(|traced| traced.model.approx())
            .max()
            .unwrap_or_default()
    }

    /// "line 4", "lines 2, 3 and 7", "40 requests, from line 2"
    pub fn lines_in_words(&self, requests: impl ExactSizeIterator<Item = usize>) -> String {
        let count = requests.len();
        let lines = requests
            .take(MOST_LINES_NAMED)
            .map(|index| self.requests[index].line);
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

    /// What a finding's remedy is worth, as a phrase.
    pub fn verdict(&self, finding: &Finding) -> String {
        let money = |sum: f64| format!("{}{}", self.approx(), dollars(sum.abs()));
        match (
            finding.saving,
            finding.saving_with_others,
            finding.tokens_saved,
        ) {
            (Some(saving), ..) if saving > 0.0 => format!("saves {}", money(saving)),
            (_, Some(added), _) => format!(
                "would not pay alone; saves {} with the other remedies",
                money(added)
            ),
            _ if finding.kind == FindingKind::BadText => {
                "harms the replies, not the bill".to_owned()
            }
            (Some(saving), ..) if saving < 0.0 => {
                format!("the remedy would not pay: it costs {} more", money(saving))
            }
            (Some(_), ..) => "the remedy would not pay: it saves nothing here".to_owned(),
            (None, _, Some(tokens)) if tokens > 0 => format!(
                "no price; {} fewer tokens would miss the cache",
                grouped(tokens as u64)
            ),
            (None, _, Some(_)) => "no price; no fewer tokens would miss the cache".to_owned(),
            (None, _, None) => "the saving cannot be told from this log".to_owned(),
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
        for (index, traced) in self.requests.iter().enumerate() {
            for remark in [Traced::surprise(traced), traced.remark]
                .into_iter()
                .flatten()
            {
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
