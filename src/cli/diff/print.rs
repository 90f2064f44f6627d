//! `cutline diff` for a terminal, for a pull request's comment, and as annotations.

use std::io::{self, Write};

use super::DiffReport;
use crate::base::{Severity, words};
use crate::cli::format::github::Annotation;
use crate::cli::format::markdown::{self, Comment, code};
use crate::cli::format::terminal::write_change;
use crate::cli::output::{self, BOLD, DIM, MAGENTA, RED};
use crate::diff::changes::{Change, marked_lines};
use crate::diff::{Comparison, Status, summary};

pub fn text(report: &DiffReport) -> io::Result<()> {
    let mut out = output::stdout();
    if let Some(sentence) = merge_base(report) {
        writeln!(out, "{DIM}{}{DIM:#}\n", words::printable(&sentence))?;
    }
    for (index, agent) in report.agents.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        let headline = format!("{}: {}", agent.agent, summary::headline(agent, report.base));
        writeln!(out, "{BOLD}{}{BOLD:#}", words::printable(&headline))?;
        for sentence in summary::traffic(agent, report.calls_a_month) {
            writeln!(out, "  {sentence}")?;
        }
        if let Some(first) = agent.imported_that_differ().first() {
            let command = ["cutline", &words::shown_path(&agent.file), &first.name];
            let command = shell_words::join(command);
            writeln!(
                out,
                "  {DIM}To see one, run `{}` and press D.{DIM:#}",
                words::printable(&command)
            )?;
        }
        for change in &agent.changes {
            let place = place_of(change)
                .map(|place| format!("  {place}"))
                .unwrap_or_default();
            writeln!(
                out,
                "\n  {MAGENTA}{}{MAGENTA:#}{place}",
                change.topic.part()
            )?;
            write_change(&mut out, change, "  ")?;
            writeln!(out, "  {DIM}in {}{DIM:#}", change.steps_in_words())?;
            if change.calls(true).next().is_some() {
                writeln!(out, "  {DIM}   {}{DIM:#}", change.some_calls_in_words(true))?;
            }
        }
        let rows = summary::rows(agent);
        if !rows.is_empty() {
            writeln!(
                out,
                "\n  {DIM}{:28} {:>18} {:>18}{DIM:#}",
                "",
                words::clip(report.base, 18),
                "now"
            )?;
        }
        for row in &rows {
            writeln!(
                out,
                "  {:28} {:>18} {:>18}",
                row.label,
                words::printable(&row.before),
                words::printable(&row.after)
            )?;
        }
        if let Some(terms) = summary::terms(agent) {
            writeln!(out, "  {DIM}{terms}{DIM:#}")?;
        }
        for remark in summary::remarks(agent, report.base) {
            writeln!(out, "  {}", words::printable(&remark))?;
        }
        if let Some(verdict) = summary::past_the_limit(agent, report.max_increase) {
            writeln!(out, "  {RED}{verdict}{RED:#}")?;
        }
    }
    out.flush()
}

pub fn markdown(report: &DiffReport) -> io::Result<()> {
    let mut comment = Comment::default();
    let (changed, same): (Vec<_>, Vec<_>) = report.agents.iter().partition(|agent| is_news(agent));
    // Every headline comes first, so that none is lost to a long list of changes.
    for agent in &changed {
        let headline = markdown::escaped(&summary::headline(agent, report.base));
        comment.add(&format!("### {}: {headline}", code(&agent.agent)));
        if let Some(verdict) = summary::past_the_limit(agent, report.max_increase) {
            comment.add(&format!("**{verdict}**"));
        }
        let traffic = summary::traffic(agent, report.calls_a_month);
        let remarks = [traffic, summary::remarks(agent, report.base)]
            .concat()
            .join(" ");
        if !remarks.is_empty() {
            comment.add(&markdown::escaped(&words::clip(&remarks, 1000)));
        }
    }
    match (changed.len(), same.len()) {
        (0, _) => comment.add(&format!(
            "### No prompt has changed since {}",
            code(report.base)
        )),
        (_, 0) => {}
        (_, count) => comment.add(&format!(
            "No change in {}.",
            words::counted(count, "other agent")
        )),
    }
    if let Some(sentence) = merge_base(report) {
        comment.add(&markdown::escaped(&sentence));
    }
    for agent in changed.iter().filter(|agent| agent.before.is_some()) {
        let changes = agent.shareable.iter().map(|change| {
            let place = place_of(change)
                .map(|place| format!(" at {}", code(&place)))
                .unwrap_or_default();
            let steps = markdown::escaped(&change.steps_in_words());
            format!(
                "**{}**{place}, in {steps}\n\n{}",
                change.topic.part(),
                markdown::quoted_change(change)
            )
        });
        let summary = format!(
            "{}: the figures and {}",
            code(&agent.agent),
            words::counted(agent.shareable.len(), "change")
        );
        comment.add_folded(
            &summary,
            table(agent, report.base).into_iter().chain(changes),
        );
    }
    writeln!(output::plain_stdout(), "{}", comment.finish("cutline diff"))
}

pub fn github(report: &DiffReport) -> io::Result<()> {
    let mut out = output::plain_stdout();
    for agent in report.agents.iter().filter(|agent| is_news(agent)) {
        let verdict = summary::past_the_limit(agent, report.max_increase);
        let mut lines = vec![summary::headline(agent, report.base)];
        lines.extend(summary::traffic(agent, report.calls_a_month));
        lines.extend(summary::remarks(agent, report.base));
        lines.extend(verdict.clone());
        let severity = match verdict {
            Some(_) => Severity::Error,
            None if !agent.is_complete() => Severity::Warning,
            None => Severity::Note,
        };
        let file = Some(agent.file.clone());
        writeln!(
            out,
            "{}",
            Annotation {
                severity,
                file,
                line: None,
                title: agent.agent.clone(),
                message: lines.join("\n")
            }
        )?;

        for change in &agent.shareable {
            let marked = marked_lines(change);
            let mut lines: Vec<_> = marked
                .iter()
                .map(|line| format!("{} {}", line.sign(), line.text()))
                .collect();
            lines.push(format!("in {}", change.steps_in_words()));
            let annotation = Annotation {
                severity: Severity::Note,
                file: Some(
                    change
                        .source
                        .as_ref()
                        .map_or(agent.file.clone(), |place| place.file.to_path_buf()),
                ),
                line: change.source.as_ref().map(|place| place.line),
                title: format!("{}: a change in {}", agent.agent, change.topic.part()),
                message: lines.join("\n"),
            };
            writeln!(out, "{annotation}")?;
        }
    }
    Ok(())
}

fn merge_base(report: &DiffReport) -> Option<String> {
    let (commit, base) = (report.merge_base?, report.base);
    Some(format!(
        "The base is {commit:.10}, where this branch left {base}."
    ))
}

fn is_news(agent: &Comparison) -> bool {
    let is_same =
        agent.changes.is_empty() && !agent.static_cache_lost && summary::rows(agent).is_empty();
    agent.status != Status::Compared || !is_same || !summary::caveats(agent).is_empty()
}

fn table(agent: &Comparison, base: &str) -> Option<String> {
    let rows = summary::rows(agent);
    if rows.is_empty() {
        return None;
    }
    let mut table = format!("| | {} | now |\n|---|--:|--:|\n", code(base));
    for row in rows {
        table += &format!(
            "| {} | {} | {} |\n",
            row.label,
            markdown::escaped(&row.before),
            markdown::escaped(&row.after)
        );
    }
    Some(format!(
        "{table}\n<sub>{}</sub>",
        markdown::escaped(&summary::terms(agent)?)
    ))
}

fn place_of(change: &Change) -> Option<String> {
    let place = change.source.as_ref()?;
    Some(format!("{}:{}", words::shown_path(&place.file), place.line))
}
