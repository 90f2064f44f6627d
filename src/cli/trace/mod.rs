//! `cutline trace`

mod json;
mod table;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::diagnostic::Printer;
use super::output::{self, Failure, Outcome, Verdict};
use super::progress::Progress;
use crate::base::{Problem, words};
use crate::billing::{Catalog, Counter};
use crate::files::config::Config;
use crate::files::read::tidy_path;
use crate::trace::log::Unfinished;
use crate::trace::{LogReader, Trace};
use crate::tui::{self, TraceViewer};
pub use text::print_findings;

#[derive(clap::Args)]
pub struct TraceArgs {
    /// From `cutline record`, or a cassette, a HAR, a batch file, or an export of a tracing tool
    log: PathBuf,
    /// A batch's file of results, for its usage
    results: Option<PathBuf>,
    /// Step through the log in the workbench, and follow it as it grows
    #[arg(long, conflicts_with = "json")]
    open: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print every request of a long log
    #[arg(long, conflicts_with_all = ["json", "open"])]
    all: bool,
}

/// A log may have a problem on every line.
const MOST_PROBLEMS_SHOWN: usize = 50;

pub fn run(args: &TraceArgs) -> Outcome {
    match trace_and_print(args) {
        // A refusal may name a line of the log too, which must not be quoted either.
        Err(Failure(problem)) if problem.line.is_some() => {
            let _ = print_problems(&[*problem]);
            Ok(Verdict::Exit(2))
        }
        outcome => outcome,
    }
}

fn trace_and_print(args: &TraceArgs) -> Outcome {
    let trace = if args.open {
        tui::need_a_terminal("leave out --open to print the log's requests")?;
        open(args)?
    } else {
        read(&args.log, args.results.as_deref())?
    };
    if args.json {
        output::print_json(&json::of(&trace))?;
    } else if !args.open && !trace.requests.is_empty() {
        text::print(&args.log, &trace, args.all)?;
    }
    let _ = print_problems(&trace.problems);
    Ok(Verdict::of(trace.problems.iter().any(Problem::is_error)))
}

pub fn read(log: &Path, results: Option<&Path>) -> Result<Trace, Problem> {
    let mut reader = start_reading(log, results, Unfinished::Report)?;
    match reader.refusal() {
        Some(refusal) => Err(refusal),
        None => Ok(reader.trace()),
    }
}

/// Returns the trace as it was when the screen closed.
fn open(args: &TraceArgs) -> Result<Trace, Problem> {
    let mut reader = start_reading(&args.log, args.results.as_deref(), Unfinished::Await)?;
    let trace = reader.trace();
    // A log with no request yet may be one that is being recorded. One with nothing but errors is not.
    if trace.requests.is_empty() && !trace.problems.is_empty() {
        return reader.refusal().map_or(Ok(trace), Err);
    }
    Ok(tui::run(|waker| TraceViewer::following(reader, trace, waker))?.into_trace())
}

/// Reads a log with the models of the nearest `cutline.toml`: the log's own, or else the working folder's.
fn start_reading(
    log: &Path,
    results: Option<&Path>,
    unfinished: Unfinished,
) -> Result<LogReader, Problem> {
    std::thread::spawn(Counter::load_tokenizer);
    let log = tidy_path(log);
    let mut config = Config::nearest(log.parent().unwrap_or(&log))?;
    if config.models.is_empty() {
        config = Config::nearest(&tidy_path(Path::new(".")))?;
    }
    let progress = Progress::new(
        log.metadata().map_or(0, |file| file.len()),
        "reading the log",
    );
    let mut reader = LogReader::new(&log, Catalog::new(&config)?);
    reader.read_on(unfinished, &mut |bytes| progress.set(bytes))?;
    if let Some(results) = results {
        reader.read_results(&tidy_path(results))?;
    }
    Ok(reader)
}

fn print_problems(problems: &[Problem]) -> io::Result<()> {
    let (mut out, mut printer) = (output::stderr(), Printer::default());
    let (shown, rest) = problems.split_at(problems.len().min(MOST_PROBLEMS_SHOWN));
    for problem in shown {
        // A log's line may hold a request's headers, and so a key.
        if let Some(file) = &problem.file {
            printer.keep_unquoted(file);
        }
        printer.print(&mut out, problem, None)?;
    }
    if !rest.is_empty() {
        writeln!(
            out,
            "and {}, which --json lists",
            words::counted(rest.len(), "more problem")
        )?;
    }
    out.flush()
}
