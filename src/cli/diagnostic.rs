//! Problems, printed as a compiler prints them.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output::{self, BLUE, BOLD, DIM, RED, YELLOW};
use crate::base::{Problem, Rule, Severity, limits, words};
use crate::files::read::read_text;
use crate::review::Review;
use crate::timeline::{LogLine, Timeline};

/// Prints problems with their source lines, and reads each file once.
#[derive(Default)]
pub struct Printer {
    sources: HashMap<PathBuf, Vec<String>>,
}

impl Printer {
    /// Quotes no line of this file.
    pub fn keep_unquoted(&mut self, file: &Path) {
        self.sources.insert(file.to_owned(), Vec::new());
    }

    /// `context` says where in a call the problem arose.
    pub fn print(
        &mut self,
        out: &mut impl Write,
        problem: &Problem,
        context: Option<&str>,
    ) -> io::Result<()> {
        let style = match problem.severity {
            Severity::Error => RED.bold(),
            Severity::Warning => YELLOW.bold(),
            Severity::Note => BLUE.bold(),
        };
        if let Some(location) = problem.location() {
            write!(out, "{BOLD}{location}:{BOLD:#} ")?;
        }
        let rule = if problem.rule == Rule::Usage {
            String::new()
        } else {
            format!("[{}]", problem.rule)
        };
        let context = context
            .map(|context| format!(" {DIM}({}){DIM:#}", words::printable(context)))
            .unwrap_or_default();
        writeln!(
            out,
            "{style}{}{rule}{style:#}: {}{context}",
            problem.severity,
            words::printable(&problem.message)
        )?;
        if let Some((number, line)) = self.source_line(problem) {
            writeln!(
                out,
                "{DIM}{number:>5} |{DIM:#} {}",
                words::clip(line.trim(), 110)
            )?;
        }
        if let Some(hint) = &problem.hint {
            writeln!(out, "{DIM}      ={DIM:#} hint: {}", words::printable(hint))?;
        }
        Ok(())
    }

    fn source_line(&mut self, problem: &Problem) -> Option<(u32, &str)> {
        let (file, number) = (problem.file.as_ref()?, problem.line?);
        let line = self.source_at(file, number)?;
        (!line.trim().is_empty()).then_some((number, line))
    }

    pub fn source_at(&mut self, file: &Path, number: u32) -> Option<&str> {
        let lines = self.sources.entry(file.to_owned()).or_insert_with(|| {
            // A pipe has been read already, and reading it again would wait.
            let text = file
                .is_file()
                .then(|| read_text(file, limits::CALL).ok())
                .flatten();
            text.unwrap_or_default()
                .lines()
                .map(str::to_owned)
                .collect()
        });
        Some(lines.get(number.checked_sub(1)? as usize)?)
    }
}

pub fn pass_on_prints(timeline: &Timeline) {
    let mut out = output::stderr();
    for line in timeline.frames.iter().flat_map(|frame| &frame.log) {
        if let LogLine::Printed(text) = line {
            let _ = writeln!(out, "{}", words::printable(text));
        }
    }
}

/// Writes what the agent printed, and the call's problems, to standard error.
pub fn report(timeline: &Timeline, review: &Review) {
    pass_on_prints(timeline);
    let (mut out, mut printer) = (output::stderr(), Printer::default());
    for (step, problem) in review.distinct() {
        let context = (timeline.frames.len() > 1).then(|| format!("step {step}"));
        let _ = printer.print(&mut out, problem, context.as_deref());
    }
}
