//! `cutline check` for a terminal, for a pull request's comment, and as annotations.

use std::io::{self, Write};

use super::checked::{CallProblem, Checked};
use crate::base::{Severity, words};
use crate::cli::diagnostic::Printer;
use crate::cli::format::github::Annotation;
use crate::cli::format::markdown::{self, Comment, code};
use crate::cli::output::{self, BOLD, GREEN, RED};

pub fn text(checked: &Checked) -> io::Result<()> {
    let mut out = output::stdout();
    let mut printer = Printer::default();
    for finding in &checked.problems {
        printer.print(&mut out, &finding.problem, finding.context().as_deref())?;
        for line in finding.diff.iter().flat_map(|diff| diff.lines()) {
            let style = match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                _ => anstyle::Style::new(),
            };
            writeln!(out, "        {style}{}{style:#}", words::printable(line))?;
        }
        writeln!(out)?;
    }
    for path in &checked.written {
        writeln!(out, "wrote {}", words::shown_path(path))?;
    }
    for agent in &checked.agents {
        writeln!(
            out,
            "{BOLD}{}{BOLD:#}: {}",
            words::printable(&agent.agent),
            agent.in_words()
        )?;
    }
    for line in checked.live_lines(true) {
        writeln!(out, "{}", words::clip(&line, usize::MAX))?;
    }
    writeln!(out, "{}", checked.counts_in_words())?;
    out.flush()
}

pub fn markdown(checked: &Checked) -> io::Result<()> {
    let mut comment = Comment::default();
    comment.add(&format!("### cutline check: {}", checked.counts_in_words()));
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let count = checked.count(severity);
        if count > 0 {
            let findings = checked
                .problems
                .iter()
                .filter(|finding| finding.problem.severity == severity);
            comment.add_folded(
                &words::counted(count, &severity.to_string()),
                findings.map(paragraph),
            );
        }
    }
    for agent in &checked.agents {
        comment.add(&format!("{}: {}", code(&agent.agent), agent.in_words()));
    }
    for line in checked.live_lines(false) {
        comment.add(&code(&line));
    }
    writeln!(
        output::plain_stdout(),
        "{}",
        comment.finish("cutline check")
    )
}

pub fn github(checked: &Checked) -> io::Result<()> {
    let mut out = output::plain_stdout();
    for finding in &checked.problems {
        let mut annotation = Annotation::from(&finding.problem);
        // Drift is the doing of a line of the agent, and that is the line in the pull request.
        if let Some(source) = &finding.source {
            annotation.file = Some(source.file.to_path_buf());
            annotation.line = Some(source.line);
        }
        let context = finding.context().map(|context| format!("in {context}"));
        for more in [&context, &finding.diff].into_iter().flatten() {
            annotation.message += &format!("\n{more}");
        }
        writeln!(out, "{annotation}")?;
    }
    for line in checked.live_lines(false) {
        // A workflow would obey a line that starts with `::`, as an agent's name might.
        writeln!(out, "- {}", words::clip(&line, usize::MAX))?;
    }
    writeln!(out, "{}", checked.counts_in_words())
}

fn paragraph(finding: &CallProblem) -> String {
    let problem = markdown::quoted_problem(&finding.problem, finding.context().as_deref());
    match &finding.change {
        Some(change) => format!("{problem}\n\n{}", markdown::quoted_change(change)),
        None => problem,
    }
}
