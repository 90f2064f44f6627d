//! `cutline trace`

pub mod json;
mod table;
pub mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::diagnostic::Printer;
use super::output::{self, Failure, Outcome, Verdict};
use super::progress::Progress;
use crate::base::{Problem, words};
use crate::billing::{Catalog, Counter};
use crate::files::config::Config;
use crate::files::read::tidy_path;
use crate::log::LogReader;
use crate::log::records::Unfinished;
use crate::simulate::Trace;
use crate::tui::{self, WorkbenchScreen};

/// The arguments of `cutline trace`.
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
    without_quoting(trace_and_print(args))
}

/// A refusal may name a line of the log, which must not be quoted.
pub fn without_quoting(outcome: Outcome) -> Outcome {
    match outcome {
        Err(Failure(problem)) if problem.line.is_some() => {
            let _ = print_problems(&mut output::stderr(), &[*problem]);
            Ok(Verdict::Exit(2))
        }
        outcome => outcome,
    }
}

fn trace_and_print(args: &TraceArgs) -> Outcome {
    if args.open {
        return open(&args.log, args.results.as_deref());
    }
    let trace = read(&args.log, args.results.as_deref())?;
    if args.json {
        output::print_json(&json::of(&trace))?;
    } else if !trace.log.ledger.entries.is_empty() {
        text::print(&mut output::stdout(), &args.log, &trace, args.all)?;
    }
    report_problems(&trace)
}

pub fn report_problems(trace: &Trace) -> Outcome {
    let _ = print_problems(&mut output::stderr(), &trace.log.problems);
    Ok(Verdict::of(
        trace.log.problems.iter().any(Problem::is_error),
    ))
}

pub fn read(log: &Path, results: Option<&Path>) -> Result<Trace, Problem> {
    let reader = start_reading(log, results, Unfinished::Report)?;
    match reader.refusal() {
        Some(refusal) => Err(refusal),
        None => Ok(Trace::of(&reader, &mut Counter::default())),
    }
}

/// Opens the log in the workbench, and prints its problems as they were when the screen closed.
pub fn open(log: &Path, results: Option<&Path>) -> Outcome {
    let reader = start_reading(log, results, Unfinished::Await)?;
    let mut counter = Counter::default();
    let trace = Trace::of(&reader, &mut counter);
    // A log with no request yet may be one that is being recorded. One with nothing but errors is not.
    if trace.log.ledger.entries.is_empty() && !trace.log.problems.is_empty() {
        return match reader.refusal() {
            Some(refusal) => Err(refusal.into()),
            None => report_problems(&trace),
        };
    }
    tui::need_a_terminal("`cutline trace LOG` prints a log's findings and requests")?;
    let screen = tui::run(|waker| WorkbenchScreen::on_a_log(reader, counter, trace, waker))?;
    report_problems(&screen.trace())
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

pub fn print_problems(out: &mut impl Write, problems: &[Problem]) -> io::Result<()> {
    let mut printer = Printer::default();
    let (shown, rest) = problems.split_at(problems.len().min(MOST_PROBLEMS_SHOWN));
    for problem in shown {
        // A log's line may hold a request's headers, and so a key.
        if let Some(file) = &problem.file {
            printer.keep_unquoted(file);
        }
        printer.print(out, problem, None)?;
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
