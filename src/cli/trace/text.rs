//! A trace for people: what it cost, the findings, the table of requests, and what to know before trusting them.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use super::table;
use crate::base::words::{self, counted, grouped, whole_percent};
use crate::billing::dollars;
use crate::cli::output::{self, BOLD, DIM, GREEN, RED, YELLOW};
use crate::trace::log::Loss;
use crate::trace::{Finding, Trace};

const MOST_FINDINGS_SHOWN: usize = 6;
const WIDEST_QUOTE: usize = 74;

pub fn print(log: &Path, trace: &Trace, shows_all: bool) -> io::Result<()> {
    let mut out = output::stdout();
    writeln!(out, "{BOLD}{}{BOLD:#}", words::shown_path(log))?;
    print_findings(&mut out, trace, shows_all)?;
    table::print(&mut out, trace, shows_all)?;
    print_footnotes(&mut out, trace)?;
    out.flush()
}

/// The totals and the findings, which `record` prints too.
pub fn print_findings(out: &mut impl Write, trace: &Trace, shows_all: bool) -> io::Result<()> {
    print_totals(out, trace)?;
    let findings = &trace.findings.list;
    let shown = if shows_all {
        findings.len()
    } else {
        MOST_FINDINGS_SHOWN
    };
    for (index, finding) in findings.iter().enumerate().take(shown) {
        print_finding(out, trace, index + 1, finding)?;
    }
    if findings.is_empty() {
        writeln!(
            out,
            "\nNo findings: nothing that this log shows is losing the cache."
        )?;
    } else if findings.len() > shown {
        writeln!(
            out,
            "\n{}, which --all shows.",
            counted(findings.len() - shown, "more finding")
        )?;
    }
    if let Some(saving) = trace.findings.saving_together {
        writeln!(
            out,
            "\n{BOLD}Together the remedies save {}{}.{BOLD:#}",
            trace.approx(),
            dollars(saving)
        )?;
    }
    writeln!(out)
}

fn print_totals(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    let totals = trace.totals();
    let (predicted, approx) = (&totals.predicted, trace.approx());
    let mut shares = Vec::new();
    if !trace.lost.contains(&Loss::Markers) {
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
    match predicted.cost_all.zip(predicted.cost_output) {
        Some((all, output)) => write!(
            out,
            "{BOLD}{approx}{}{BOLD:#} in all: {input}, output {}",
            dollars(all),
            dollars(output)
        )?,
        None => write!(out, "{input}")?,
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

fn print_finding(
    out: &mut impl Write,
    trace: &Trace,
    number: usize,
    finding: &Finding,
) -> io::Result<()> {
    let worth = if finding.pays() { GREEN } else { DIM };
    writeln!(
        out,
        "\n{BOLD}{number}.{BOLD:#} {YELLOW}{}{YELLOW:#} at {} · {} · {worth}{}{worth:#}",
        finding.kind,
        words::printable(&finding.place),
        trace.lines_in_words(finding.requests()),
        trace.verdict(finding),
    )?;
    writeln!(out, "   {}", words::printable(&finding.full_sentence()))?;
    if let Some(difference) = &finding.sightings[0].difference {
        for (sign, text, colour) in [
            ('-', &difference.before, RED),
            ('+', &difference.after, GREEN),
        ] {
            if !text.is_empty() {
                // A line break is shown, since it may be the whole difference.
                writeln!(
                    out,
                    "   {colour}{sign} {}{colour:#}",
                    words::clip(&text.replace('\n', "↵"), WIDEST_QUOTE)
                )?;
            }
        }
    }
    writeln!(
        out,
        "   {BOLD}Remedy:{BOLD:#} {}.",
        words::printable(&finding.remedy)
    )
}

fn print_footnotes(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    let mut causes = BTreeMap::new();
    for cause in trace.requests.iter().filter_map(|traced| traced.cause()) {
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
    for caveat in trace.caveats() {
        writeln!(out, "{caveat}")?;
    }
    write!(out, "{DIM}")?;
    if trace.requests.iter().any(|traced| traced.partial) {
        writeln!(
            out,
            "+ marks a partial count: images and text that the provider keeps are left out"
        )?;
    }
    let models: BTreeMap<_, _> = trace
        .requests
        .iter()
        .map(|traced| (&traced.model.name, &traced.model))
        .collect();
    for model in models.values() {
        let prices = match model.prices.input {
            Some(_) => model.price_label(),
            None => format!("{}, no price", model.name),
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
