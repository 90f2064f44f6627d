//! How a command writes, and how it ends.

use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::base::{Problem, words};

/// The `version` of every command's JSON.
pub const JSON_VERSION: u32 = 1;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BLUE: Style = AnsiColor::Blue.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();

/// How a command ended: with a verdict, or unable to run.
pub type Outcome = Result<Verdict, Failure>;

/// What a command that ran has found, which decides its exit code.
pub enum Verdict {
    Fine,
    FoundErrors,
    /// The exit code of a command that was run for the user.
    Exit(u8),
}

/// The command could not run.
pub struct Failure(pub Box<Problem>);

impl Verdict {
    pub fn of(found_errors: bool) -> Verdict {
        if found_errors {
            Verdict::FoundErrors
        } else {
            Verdict::Fine
        }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Failure(Box::new(problem))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Problem::usage(format!("cannot write the output: {error}")).into()
    }
}

/// Drops what is written after the reader has left, so that `| head` never turns a failed check into a pass.
struct WhoeverReads<W>(W);

impl<W: Write> Write for WhoeverReads<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        or_if_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        or_if_closed(self.0.flush(), ())
    }
}

fn or_if_closed<T>(written: io::Result<T>, done: T) -> io::Result<T> {
    written.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(done)
        } else {
            Err(error)
        }
    })
}

/// Styles reach a terminal that wants them, and nothing else. Flush it, or a failed write goes unseen.
pub fn stdout() -> impl Write {
    BufWriter::new(WhoeverReads(AutoStream::auto(io::stdout().lock())))
}

/// For text with no styles, which goes out byte for byte.
pub fn plain_stdout() -> impl Write {
    WhoeverReads(io::stdout().lock())
}

pub fn stderr() -> impl Write {
    BufWriter::new(AutoStream::auto(io::stderr()))
}

pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 * 1024, plain_stdout());
    let json = serde_json::to_string_pretty(value).map_err(io::Error::from)?;
    // JSON lets some control characters stand raw in a string, and a terminal would obey them.
    let mut rest = json.as_str();
    while let Some((at, character)) = rest
        .char_indices()
        .find(|(_, character)| words::steers_terminal(*character))
    {
        write!(out, "{}\\u{:04x}", &rest[..at], u32::from(character))?;
        rest = &rest[at + character.len_utf8()..];
    }
    out.write_all(rest.as_bytes())?;
    writeln!(out)?;
    Ok(out.flush()?)
}
