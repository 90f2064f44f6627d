//! The table of a trace's requests, one row each: the prediction, beside what the provider recorded.

use std::io::{self, Write};

use crate::base::words::{self, counted, grouped};
use crate::cli::output::{DIM, YELLOW};
use crate::trace::{Trace, Traced};

/// More would push the findings off the screen.
const MOST_ROWS_SHOWN: usize = 20;
const WIDEST_MODEL: usize = 28;

struct Columns {
    model_width: usize,
    has_usage: bool,
}

pub fn print(out: &mut impl Write, trace: &Trace, shows_all: bool) -> io::Result<()> {
    let requests = &trace.requests;
    let shown = &requests[..if shows_all {
        requests.len()
    } else {
        requests.len().min(MOST_ROWS_SHOWN)
    }];
    let longest_name = shown.iter().map(|traced| traced.model.name.len()).max();
    let columns = Columns {
        model_width: longest_name.unwrap_or(0).clamp("model".len(), WIDEST_MODEL),
        has_usage: shown.iter().any(|traced| traced.recorded.is_some()),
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
    for traced in shown {
        let row = columns.request(traced);
        match miss_of(traced, trace) {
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
    fn request(&self, traced: &Traced) -> String {
        let (bill, model) = (&traced.predicted, &traced.model);
        let total = model.tokens(bill.total) + if traced.partial { "+" } else { "" };
        let predicted = match traced.markers_lost {
            true => [total, "?".to_owned(), "?".to_owned(), "?".to_owned()],
            false => [
                total,
                grouped(bill.read),
                grouped(bill.written),
                model.cost(bill.cost),
            ],
        };
        let recorded = match traced.recorded {
            Some(usage) => {
                [usage.total, usage.read, usage.written, usage.output].map(words::grouped_if_known)
            }
            None => Default::default(),
        };
        self.row(&traced.line.to_string(), &model.name, predicted, recorded)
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

/// The findings explain the misses, so a row only names its own.
fn miss_of(traced: &Traced, trace: &Trace) -> Option<String> {
    let miss = traced.predicted.miss.as_ref()?;
    Some(match miss.at.zip(traced.compared_with) {
        Some((at, earlier)) => format!(
            "{} at {at} since line {}",
            miss.cause, trace.requests[earlier].line
        ),
        None => miss.cause.to_string(),
    })
}
