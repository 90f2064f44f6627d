//! A trace for people: what it cost, the findings, the table of requests, and what to know before trusting them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use super::table;
use crate::base::words::{self, counted, grouped, whole_percent};
use crate::billing::dollars;
use crate::cli::findings;
use crate::cli::output::{BOLD, DIM};
use crate::log::is_miscounted;
use crate::log::records::Loss;
use crate::review::findings::Finding;
use crate::simulate::Trace;

pub fn print(out: &mut impl Write, log: &Path, trace: &Trace, shows_all: bool) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", words::shown_path(log))?;
    print_findings(out, trace, shows_all)?;
    table::print(out, trace, shows_all)?;
    print_footnotes(out, trace)?;
    out.flush()
}

/// The totals and the findings, which `record` prints too.
pub fn print_findings(out: &mut impl Write, trace: &Trace, shows_all: bool) -> io::Result<()> {
    print_totals(out, trace)?;
    let lines = |finding: &Finding| trace.log.lines_in_words(finding.requests());
    findings::print(out, &trace.findings, shows_all, lines)?;
    if trace.log.ledger.sent().any(is_miscounted) {
        writeln!(
            out,
            "\nRequests whose count is far from the provider's were not searched for findings."
        )?;
    } else if trace.findings.list.is_empty() {
        writeln!(out, "\n{}", trace.log.without_findings())?;
    }
    writeln!(out)
}

fn print_totals(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    let totals = trace.log.totals();
    let (predicted, approx) = (&totals.predicted, trace.log.ledger.approx);
    let mut shares = Vec::new();
    if !trace.log.lost.contains(&Loss::Markers) {
        let share = whole_percent(predicted.read, predicted.total);
        shares.push(format!("{share} predicted"));
    }
    if let Some(recorded) = &totals.recorded {
        let share = whole_percent(recorded.read, recorded.total);
        let of_some = (recorded.requests < predicted.requests)
            .then(|| format!(" on {} of them", grouped(recorded.requests as u64)));
        shares.push(format!("{share} recorded{}", of_some.unwrap_or_default()));
    }
    write!(out, "{}", counted(predicted.requests, "request"))?;
    if !shares.is_empty() {
        write!(out, " · tokens read from the cache: {}", shares.join(", "))?;
    }
    writeln!(out)?;

    let Some((cost, uncached)) = predicted.cost.zip(predicted.cost_uncached) else {
        return Ok(());
    };
    let input = format!(
        "input {approx}{} (uncached {approx}{})",
        dollars(cost),
        dollars(uncached)
    );
    let recorded = trace.log.recorded_cost_after_losses();
    match (predicted.cost_all.zip(predicted.cost_output), recorded) {
        (Some((_, output)), Some(recorded)) => write!(
            out,
            "{BOLD}{}{BOLD:#} in all as recorded · predicted: {input}, output {}",
            dollars(recorded),
            dollars(output)
        )?,
        (Some((all, output)), None) => write!(
            out,
            "{BOLD}{approx}{}{BOLD:#} in all: {input}, output {}",
            dollars(all),
            dollars(output)
        )?,
        (None, _) => write!(out, "{input}")?,
    }
    if predicted.cost_all.is_some() && totals.unknown_replies > 0 {
        let requests = counted(totals.unknown_replies, "request");
        write!(
            out,
            " · without the output of {requests}, which the log lacks"
        )?;
    }
    if totals.unpriced > 0 {
        write!(
            out,
            " · without {} that cannot be priced",
            counted(totals.unpriced, "request")
        )?;
    }
    writeln!(out)
}

fn print_footnotes(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    let mut causes = BTreeMap::new();
    for cause in trace.log.ledger.sent().filter_map(|entry| entry.cause()) {
        *causes.entry(cause).or_insert(0) += 1;
    }
    let causes: Vec<_> = causes
        .iter()
        .map(|(cause, count)| format!("{} {cause}", grouped(*count)))
        .collect();
    writeln!(
        out,
        "\nmisses: {}",
        if causes.is_empty() {
            "none".to_owned()
        } else {
            causes.join(", ")
        }
    )?;
    for caveat in trace.log.caveats() {
        writeln!(out, "{caveat}")?;
    }
    write!(out, "{DIM}")?;
    if trace
        .log
        .ledger
        .sent()
        .any(|entry| entry.exchange.is_partial)
    {
        writeln!(
            out,
            "+ marks a partial count: some media, thinking, or text that the provider keeps is left out"
        )?;
    }
    for model in trace.log.ledger.models() {
        let prices = match model.prices.input {
            Some(_) => model.price_label(),
            None => format!("{}, no price", model.name_and_tiers()),
        };
        let caveat = model.caveat().map(|caveat| format!(" · {caveat}"));
        writeln!(
            out,
            "{}",
            words::printable(&(prices + &caveat.unwrap_or_default()))
        )?;
    }
    write!(out, "{DIM:#}")
}
