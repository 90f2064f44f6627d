//! Findings as `run`, `trace` and `record` print them. The fields of the JSON are a promise.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::output::{BOLD, DIM, GREEN, RED, YELLOW};
use crate::base::Rule;
use crate::base::words::{self, counted};
use crate::billing::dollars;
use crate::review::findings::{Finding, Findings};

const MOST_SHOWN: usize = 6;
const WIDEST_QUOTE: usize = 74;

/// The fields that findings add to a command's JSON.
#[derive(Serialize)]
pub struct FindingsJson<'f> {
    findings: Vec<FindingJson<'f>>,
    saving_together: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings_of_the_first: Option<usize>,
}

#[derive(Serialize)]
struct FindingJson<'f> {
    kind: Rule,
    requests: Vec<usize>,
    #[serde(rename = "where")]
    place: &'f str,
    file: Option<&'f Path>,
    line: Option<u32>,
    sentence: &'f str,
    remedy: &'f str,
    saving: Option<f64>,
    saving_with_others: Option<f64>,
    tokens_saved: Option<i64>,
    before: Option<&'f str>,
    after: Option<&'f str>,
}

pub fn as_json(findings: &Findings) -> FindingsJson<'_> {
    FindingsJson {
        findings: findings.list.iter().map(finding_as_json).collect(),
        saving_together: findings.saving_together,
        findings_of_the_first: findings.of_the_first,
    }
}

fn finding_as_json(finding: &Finding) -> FindingJson<'_> {
    let difference = finding.occurrences[0].difference.as_ref();
    FindingJson {
        kind: finding.rule,
        requests: finding.requests().collect(),
        place: &finding.place,
        file: finding.source.as_ref().map(|source| &*source.file),
        line: finding.source.as_ref().map(|source| source.line),
        sentence: &finding.sentence,
        remedy: &finding.remedy,
        saving: finding.saving,
        saving_with_others: finding.saving_with_others,
        tokens_saved: finding.tokens_saved,
        before: difference.map(|difference| &*difference.before),
        after: difference.map(|difference| &*difference.after),
    }
}

/// `seen_in` names the requests that show a finding.
pub fn print(
    out: &mut impl Write,
    findings: &Findings,
    shows_all: bool,
    seen_in: impl Fn(&Finding) -> String,
) -> io::Result<()> {
    let list = &findings.list;
    let shown = if shows_all { list.len() } else { MOST_SHOWN };
    for (index, finding) in list.iter().enumerate().take(shown) {
        print_one(out, index + 1, finding, &seen_in(finding))?;
    }
    if list.len() > shown {
        let rest = counted(list.len() - shown, "more finding");
        writeln!(out, "\n{rest}, which --all shows.")?;
    }
    if let Some(saving) = findings.saving_together {
        let (approx, saving) = (list[0].approx, dollars(saving));
        writeln!(
            out,
            "\n{BOLD}Together the remedies save {approx}{saving}.{BOLD:#}"
        )?;
    }
    if let Some(first) = findings.of_the_first {
        writeln!(
            out,
            "\n{DIM}Findings were looked for, and priced, in the first {first} requests.{DIM:#}"
        )?;
    }
    Ok(())
}

fn print_one(
    out: &mut impl Write,
    number: usize,
    finding: &Finding,
    seen_in: &str,
) -> io::Result<()> {
    let worth = if finding.pays() { GREEN } else { DIM };
    writeln!(
        out,
        "\n{BOLD}{number}.{BOLD:#} {YELLOW}{}{YELLOW:#} at {} · {seen_in} · {worth}{}{worth:#}",
        finding.rule,
        words::printable(&finding.place_and_source()),
        finding.verdict(),
    )?;
    writeln!(out, "   {}", words::printable(&finding.full_sentence()))?;
    if let Some(difference) = &finding.occurrences[0].difference {
        let sides = [
            ('-', &difference.before, RED),
            ('+', &difference.after, GREEN),
        ];
        for (sign, text, colour) in sides.into_iter().filter(|(_, text, _)| !text.is_empty()) {
            // A line break is shown, since it may be the whole difference.
            let quote = words::clip(&text.replace('\n', "↵"), WIDEST_QUOTE);
            writeln!(out, "   {colour}{sign} {quote}{colour:#}")?;
        }
    }
    writeln!(
        out,
        "   {BOLD}Remedy:{BOLD:#} {}.",
        words::printable(&finding.remedy)
    )
}
