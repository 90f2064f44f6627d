//! The table of a trace's requests, one row each: the prediction, beside what the provider recorded.

use std::io::{self, Write};

use crate::base::words::{self, counted, grouped};
use crate::billing::Entry;
use crate::cli::output::{DIM, YELLOW};
use crate::simulate::Trace;

/// More would push the findings off the screen.
const MOST_ROWS_SHOWN: usize = 20;
const WIDEST_MODEL: usize = 28;

struct Columns {
    model_width: usize,
    has_usage: bool,
}

pub fn print(out: &mut impl Write, trace: &Trace, shows_all: bool) -> io::Result<()> {
    let requests = &trace.log.ledger.requests;
    let most = if shows_all {
        requests.len()
    } else {
        MOST_ROWS_SHOWN
    };
    let shown: Vec<&Entry> = trace.log.ledger.sent().take(most).collect();
    let longest_name = shown.iter().map(|entry| entry.model.name.len()).max();
    let columns = Columns {
        model_width: longest_name.unwrap_or(0).clamp("model".len(), WIDEST_MODEL),
        has_usage: shown.iter().any(|entry| entry.usage().is_some()),
    };
    if columns.has_usage {
        let indent = 6 + columns.model_width;
        writeln!(
            out,
            "{DIM}{:indent$} {:>36}  {:>32}{DIM:#}",
            "", "predicted", "recorded"
        )?;
    }
    let heads = columns.row(
        "line",
        "model",
        ["total", "read", "written", "input"],
        ["total", "read", "written", "output"],
    );
    writeln!(out, "{DIM}{heads}  miss{DIM:#}")?;
    for entry in &shown {
        let row = columns.request(entry);
        match miss_of(entry, trace) {
            Some(miss) => writeln!(out, "{row}  {YELLOW}{miss}{YELLOW:#}")?,
            None => writeln!(out, "{}", row.trim_end())?,
        }
    }
    if shown.len() < requests.len() {
        let rest = counted(requests.len() - shown.len(), "more request");
        writeln!(out, "{DIM}and {rest}, which --all shows{DIM:#}")?;
    }
    Ok(())
}

impl Columns {
    fn request(&self, entry: &Entry) -> String {
        let (bill, model) = (&entry.bill, &entry.model);
        let total = model.tokens(bill.total) + if entry.exchange.is_partial { "+" } else { "" };
        let predicted = match entry.exchange.markers_lost {
            true => [total, "?".to_owned(), "?".to_owned(), "?".to_owned()],
            false => [
                total,
                grouped(bill.read),
                grouped(bill.written),
                model.cost(bill.cost),
            ],
        };
        let recorded = match entry.usage() {
            Some(usage) => {
                [usage.total, usage.read, usage.written, usage.output].map(words::grouped_if_known)
            }
            None => Default::default(),
        };
        self.row(&line_of(entry), &model.name, predicted, recorded)
    }

    fn row<T: std::fmt::Display>(
        &self,
        line: &str,
        model: &str,
        predicted: [T; 4],
        recorded: [T; 4],
    ) -> String {
        let model = words::cell(model, self.model_width);
        let [total, read, written, cost] = predicted;
        let mut row = format!("{line:>4}  {model} {total:>9} {read:>7} {written:>7} {cost:>10}");
        if self.has_usage {
            let [total, read, written, output] = recorded;
            row += &format!("  {total:>8} {read:>7} {written:>7} {output:>7}");
        }
        row
    }
}

fn line_of(entry: &Entry) -> String {
    entry.exchange.line.unwrap_or_default().to_string()
}

/// The findings explain the misses, so a row only names its own.
fn miss_of(entry: &Entry, trace: &Trace) -> Option<String> {
    let miss = entry.bill.miss.as_ref()?;
    Some(match miss.at.zip(entry.compared_with) {
        Some((at, earlier)) => format!(
            "{} at {at} since line {}",
            miss.cause,
            line_of(trace.log.ledger.request(earlier))
        ),
        None => miss.cause.to_string(),
    })
}
