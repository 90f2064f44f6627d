//! Each call's passes before and after, for a terminal and for a pull request.

use std::io::{self, Write};

use super::{LiveComparison, WIDEST_NAME};
use crate::base::{Severity, words};
use crate::cli::format::Format;
use crate::cli::format::github::Annotation;
use crate::cli::format::markdown::{code, escaped};
use crate::cli::output::{self, BOLD, DIM, GREEN, RED};
use crate::live::Shift;

/// What the rest of a pull request's comment leaves of GitHub's limit.
const LONGEST_TABLE: usize = 2_600;

impl LiveComparison {
    /// Follows the comparison's own output. A pull request gets the counts, and no word of a call.
    pub fn print(&self, format: Format, base: &str) -> io::Result<()> {
        match format {
            Format::Text => self.text(base),
            Format::Markdown => self.markdown(base),
            Format::Github => self.github(),
        }
    }

    fn headline(&self) -> String {
        if self.calls.is_empty() && self.not_asked.is_empty() {
            return "live: no call or golden expects anything of the model".to_owned();
        }
        format!(
            "live: of {}, {} shown to be better and {} worse; {}",
            words::counted(self.calls.len(), "call"),
            self.count(Shift::Better),
            self.count(Shift::Worse),
            self.spent
        )
    }

    fn remarks(&self) -> Vec<&'static str> {
        let mut remarks = Vec::new();
        if self.count(Shift::CouldBeChance) > 0 || (self.repeat < 4 && !self.calls.is_empty()) {
            remarks.push(match self.repeat {
                ..4 => "Under 4 runs a side, no difference can be told from chance. --repeat plays more.",
                _ => "More runs can tell a smaller difference from chance. --repeat plays more.",
            });
        }
        if !self.not_asked.is_empty() {
            remarks.push(
                "The calls of an agent that is new, or does not load at the base, were not sent.",
            );
        }
        remarks
    }

    fn text(&self, base: &str) -> io::Result<()> {
        let mut out = output::stdout();
        writeln!(out, "\n{BOLD}{}{BOLD:#}", self.headline())?;
        let widths = self.calls.iter().map(|call| call.name().chars().count());
        let width = widths.max().unwrap_or_default().max("passes".len());
        if !self.calls.is_empty() {
            let base = words::clip(base, 12);
            writeln!(
                out,
                "\n  {DIM}{:width$} {base:>12} {:>12}{DIM:#}",
                "passes", "now"
            )?;
        }
        for call in &self.calls {
            let style = match call.tested.shift {
                Shift::Worse => RED,
                Shift::Better => GREEN,
                _ => DIM,
            };
            writeln!(
                out,
                "  {} {:>12} {:>12}  {style}{}{style:#}",
                words::cell(&call.name(), width),
                call.before.in_words(),
                call.after.in_words(),
                call.verdict(self.repeat)
            )?;
            for (when, side) in [("before", &call.before), ("now", &call.after)] {
                for fault in &side.faults {
                    let runs = words::counted(fault.runs, "run");
                    writeln!(
                        out,
                        "    {when}, in {runs}: {}",
                        words::clip(&fault.message, 300)
                    )?;
                    if let Some(hint) = &fault.hint {
                        writeln!(out, "      {DIM}{}{DIM:#}", words::clip(hint, 500))?;
                    }
                }
            }
            if !call.not_checked.is_empty() {
                let keys = words::clip(&call.not_checked.join(", "), 300);
                writeln!(out, "    {DIM}not checked: {keys}{DIM:#}")?;
            }
        }
        for remark in self.remarks() {
            writeln!(out, "  {DIM}{remark}{DIM:#}")?;
        }
        out.flush()
    }

    fn markdown(&self, base: &str) -> io::Result<()> {
        let mut out = output::plain_stdout();
        writeln!(out, "\n### {}\n", escaped(&self.headline()))?;
        let mut table = String::new();
        for (shown, call) in self.calls.iter().enumerate() {
            if shown == 0 {
                let base = code(&words::clip(base, WIDEST_NAME));
                table += &format!("| passes | {base} | now | |\n|---|--:|--:|---|\n");
            }
            let (before, after) = (call.before.in_words(), call.after.in_words());
            let verdict = call.verdict(self.repeat).replace('<', "&lt;");
            let row = format!(
                "| {} | {before} | {after} | {verdict} |\n",
                code(&call.name())
            );
            if table.len() + row.len() > LONGEST_TABLE {
                table += &format!("| and {} more | | | |\n", self.calls.len() - shown);
                break;
            }
            table += &row;
        }
        writeln!(out, "{table}\n{}", self.remarks().join(" "))
    }

    fn github(&self) -> io::Result<()> {
        let mut lines = vec![self.headline()];
        for call in &self.calls {
            let (before, after) = (call.before.in_words(), call.after.in_words());
            let verdict = call.verdict(self.repeat);
            lines.push(format!("{}: {before} → {after}, {verdict}", call.name()));
        }
        lines.extend(self.remarks().into_iter().map(str::to_owned));
        let annotation = Annotation {
            severity: match self.count(Shift::Worse) {
                0 => Severity::Note,
                _ => Severity::Error,
            },
            file: None,
            line: None,
            title: "passes before and after".to_owned(),
            message: lines.join("\n"),
        };
        writeln!(output::plain_stdout(), "{annotation}")
    }
}
