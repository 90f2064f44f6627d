//! A change to the prompt, for a terminal or a log.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

use crate::base::diff::LineChange;
use crate::base::words;
use crate::cli::output::{GREEN, RED};
use crate::diff::changes::{Change, marked_lines};

const MOST_LINES: usize = 200;

/// Changed words are inverted, or where there is no colour bracketed as `git diff --word-diff` does.
pub fn write_change(out: &mut impl Write, change: &Change, indent: &str) -> io::Result<()> {
    let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let lines = marked_lines(change);
    for line in lines.iter().take(MOST_LINES) {
        let (style, opening, closing) = match line.change {
            LineChange::Removed => (RED, "[-", "-]"),
            LineChange::Added => (GREEN, "{+", "+}"),
            LineChange::Same => (Style::new(), "", ""),
        };
        write!(out, "{indent}{style}{} {style:#}", line.sign())?;
        for (text, is_changed) in &line.stretches {
            let text = words::printable(text);
            match (is_changed, has_colour) {
                (true, true) => write!(out, "{}{text}{style:#}", style.invert())?,
                (true, false) => write!(out, "{opening}{text}{closing}")?,
                (false, _) => write!(out, "{style}{text}{style:#}")?,
            }
        }
        writeln!(out)?;
    }
    if lines.len() > MOST_LINES {
        writeln!(
            out,
            "{indent}… and {}",
            words::counted(lines.len() - MOST_LINES, "more line")
        )?;
    }
    Ok(())
}
