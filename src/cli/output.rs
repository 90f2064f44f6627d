//! How a command writes, and how it ends.

use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::base::Problem;

/// The `version` of every command's JSON.
pub const JSON_VERSION: u32 = 1;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BLUE: Style = AnsiColor::Blue.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();

pub type Outcome = Result<Verdict, Failure>;

pub enum Verdict {
    Fine,
    FoundErrors,
}

pub enum Failure {
    /// The command could not run.
    Problem(Box<Problem>),
    /// The reader, such as `head`, has all that it wants.
    ClosedPipe,
}

impl Verdict {
    pub fn of(found_errors: bool) -> Verdict {
        if found_errors { Verdict::FoundErrors } else { Verdict::Fine }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Failure::Problem(Box::new(problem))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Problem::usage(format!("cannot write the output: {error}")).into(),
        }
    }
}

/// A reader that leaves early, such as `head`, must not turn a failed check into a pass.
pub fn whoever_reads(printed: Result<(), impl Into<Failure>>) -> Result<(), Failure> {
    match printed.map_err(Into::into) {
        Err(Failure::ClosedPipe) => Ok(()),
        other => other,
    }
}

/// Styles reach a terminal that wants them, and nothing else. Flush it, or a failed write goes unseen.
pub fn stdout() -> impl Write {
    BufWriter::new(AutoStream::auto(io::stdout().lock()))
}

pub fn stderr() -> impl Write {
    BufWriter::new(AutoStream::auto(io::stderr()))
}

pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}
