//! Requests whose count is far from the provider's. The log's copy of such a prompt is not what the model read.

use std::path::Path;

use crate::base::words::{counted, grouped};
use crate::base::{Problem, Rule};
use crate::billing::{Entry, Ledger};

/// One count is far from another if it is this many times as much.
const FAR_TIMES: f64 = 1.5;
/// An estimate has more room: a text of rare words can take twice o200k's tokens.
const FAR_TIMES_OF_ESTIMATE: f64 = 2.25;
/// A provider's hidden prompt can be this long, and most of a short request.
const LEAST_GAP: u64 = 500;
/// Mock servers and some gateways report a token or ten for any request, which is no count.
const LEAST_COUNT: u64 = 16;

/// A partial count is known to differ, and is marked so.
pub fn is_miscounted(entry: &Entry) -> bool {
    let Some(recorded) = recorded_total(entry).filter(|_| !entry.exchange.is_partial) else {
        return false;
    };
    let times = match entry.model.scale {
        Some(_) => FAR_TIMES_OF_ESTIMATE,
        None => FAR_TIMES,
    };
    let (less, more) = (
        recorded.min(entry.bill.total),
        recorded.max(entry.bill.total),
    );
    more - less >= LEAST_GAP && more as f64 > less as f64 * times
}

fn recorded_total(entry: &Entry) -> Option<u64> {
    entry.usage()?.total.filter(|total| *total >= LEAST_COUNT)
}

/// One for the counts that are too low, and one for those that are too high, each at its first request.
pub fn problems(path: &Path, ledger: &Ledger) -> Vec<Problem> {
    let miscounted = ledger.sent().filter(|entry| is_miscounted(entry));
    let (low, high): (Vec<&Entry>, Vec<&Entry>) =
        miscounted.partition(|entry| Some(entry.bill.total) < recorded_total(entry));
    let problem = |entries: &[&Entry], hint: &str| {
        let (first, others) = entries.split_first()?;
        let mut message = format!(
            "the prompt counts as {} tokens and the provider recorded {}, so its predicted cost is unsound and it yields no finding",
            first.model.tokens(first.bill.total),
            grouped(recorded_total(first)?),
        );
        if !others.is_empty() {
            message += &format!(
                "; the same goes for {}",
                counted(others.len(), "later request")
            );
        }
        Some(
            Problem::new(Rule::CountDiffers, message)
                .at(path, first.exchange.line)
                .hint(hint),
        )
    };
    let problems = [
        problem(
            &low,
            "the log may lack the system text or the tools; `cutline record` keeps the body as it was sent",
        ),
        problem(
            &high,
            "the usage may leave out the cached tokens, or the server may have shortened the prompt",
        ),
    ];
    problems.into_iter().flatten().collect()
}
