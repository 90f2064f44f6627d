//! `cutline run` for a terminal: a row for each step, and one for the whole call.

use std::io::{self, Write};

use crate::base::words::{self, grouped};
use crate::billing::{Entry, Ledger, Model, Totals};
use crate::cli::findings;
use crate::cli::output::{self, BOLD, DIM, GREEN, MAGENTA, RED};
use crate::review::Review;
use crate::review::findings::Finding;
use crate::timeline::{Part, Timeline};

/// For a step's kind and gist.
const STEP_WIDTH: usize = 28;

pub fn print(title: &str, timeline: &Timeline, ledger: &Ledger, review: &Review) -> io::Result<()> {
    let mut out = output::stdout();
    let model = &ledger.model;
    let resent: Vec<_> = (0..timeline.frames.len())
        .map(|index| resent_names(timeline, index))
        .collect();
    let resent_width = resent
        .iter()
        .map(String::len)
        .fold("resent".len(), usize::max);

    writeln!(out, "{BOLD}{}{BOLD:#}\n", words::printable(title))?;
    writeln!(
        out,
        "{DIM}step  {:STEP_WIDTH$} {:resent_width$} {:>9} {:>8} {:>10} {:>7} {:>10}{DIM:#}",
        "", "resent", "read", "written", "full price", "output", "cost"
    )?;
    for (index, frame) in timeline.frames.iter().enumerate() {
        let step = timeline.script.step(index);
        let gist = step.map(|step| step.action.gist()).unwrap_or_default();
        let what = words::cell(&format!("{:8} {gist}", frame.kind), STEP_WIDTH);
        let resent = &resent[index];
        write!(
            out,
            "{index:>4}  {what} {MAGENTA}{resent:resent_width$}{MAGENTA:#}"
        )?;
        let bills = Vec::from_iter(ledger.all_at(index).filter_map(Entry::request));
        if !bills.is_empty() {
            write!(
                out,
                " {}",
                figures(&Totals::of(bills.iter().copied()), &ledger.at(index).model)
            )?;
        }
        if let Some(speaker) = timeline.handoff_at(index) {
            write!(out, "  handoff to {}", words::printable(speaker))?;
        }
        if let Some(miss) = bills.iter().find_map(|bill| bill.miss.as_ref()) {
            write!(out, "  miss: {}", words::printable(&miss.sentence()))?;
        }
        if let Some(error) = review.steps[index]
            .iter()
            .find(|problem| problem.is_error())
        {
            write!(out, "  {RED}{}{RED:#}", error.rule)?;
        }
        writeln!(out)?;
    }

    let totals = &ledger.totals;
    let requests = words::counted(totals.requests, "request");
    let label = format!(
        "{requests}, {} uncached",
        model.cost(totals.cost_all_uncached())
    );
    let label = words::cell(&label, STEP_WIDTH + 1 + resent_width);
    writeln!(
        out,
        "{BOLD}      {label}{BOLD:#} {}",
        figures(totals, model)
    )?;
    let terms = ledger.terms_in_words();
    writeln!(out, "\n{DIM}{}{DIM:#}", words::printable(&terms))?;
    let seen_in = |finding: &Finding| words::counted(finding.occurrences.len(), "request");
    findings::print(&mut out, &review.findings, true, seen_in)?;
    let mut listed = review.findings.list.iter();
    if ledger.warm && listed.any(|finding| !finding.is_between_calls()) {
        writeln!(
            out,
            "\n{DIM}A fault within the call is priced from a cold start.{DIM:#}"
        )?;
    }
    out.flush()
}

fn resent_names(timeline: &Timeline, index: usize) -> String {
    Vec::from_iter(timeline.resent(index).map(Part::name)).join(" ")
}

fn figures(totals: &Totals, model: &Model) -> String {
    format!(
        "{GREEN}{:>9}{GREEN:#} {:>8} {:>10} {:>7} {:>10}",
        grouped(totals.read),
        grouped(totals.written),
        grouped(totals.fresh),
        grouped(totals.output.unwrap_or_default()),
        model.cost(totals.cost_all)
    )
}
