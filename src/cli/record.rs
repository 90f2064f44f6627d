//! `cutline record`

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output::{self, BOLD, DIM, Outcome, Verdict, YELLOW};
use super::trace;
use crate::base::words;
use crate::record::{LogCounts, Recorder, Recording, Supervisor, Variable};

/// The arguments of `cutline record`.
#[derive(clap::Args)]
pub struct RecordArgs {
    /// The log to append to. Only its owner can read it
    #[arg(short, long, value_name = "LOG")]
    output: PathBuf,
    /// The port of the proxy [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// The app to run. Without one, print the variables to set, and serve until ended
    #[arg(last = true)]
    command: Vec<OsString>,
}

/// Standard output belongs to the command, so all that the recorder says goes to standard error.
pub fn run(args: &RecordArgs) -> Outcome {
    let mut supervisor = Supervisor::new()?;
    let recorder = Recorder::start(&args.output, args.port, &args.command, warn)?;
    let code = match args.command.split_first() {
        Some((program, arguments)) => supervisor.run(program, arguments, recorder.environment())?,
        None => {
            print_variables(recorder.variables(), &args.output)?;
            supervisor.wait_to_be_ended();
            0
        }
    };
    let recording = recorder.stop();
    supervisor.stand_down();
    let _ = print_summary(args, &recording);
    Ok(Verdict::Exit(code))
}

fn warn(message: &str) {
    let mut out = output::stderr();
    let _ = writeln!(
        out,
        "{YELLOW}cutline record:{YELLOW:#} {}",
        words::printable(message)
    );
    let _ = out.flush();
}

fn print_variables(variables: &[Variable], log: &Path) -> io::Result<()> {
    let mut out = output::stdout();
    for Variable {
        name,
        value,
        with_credentials,
    } in variables
    {
        writeln!(out, "export {name}={value}")?;
        if with_credentials.is_some() {
            warn(&format!(
                "{name} had a user name and a password, which are not shown; put them back in"
            ));
        }
    }
    out.flush()?;
    let mut out = output::stderr();
    let log = words::shown_path(log);
    writeln!(
        out,
        "{DIM}Set these where your app runs. Recording to {log}; Ctrl-C ends it.{DIM:#}"
    )?;
    out.flush()
}

fn print_summary(args: &RecordArgs, recording: &Recording) -> io::Result<()> {
    let (log, LogCounts { logged, lost }) = (&args.output, recording.counts);
    let mut out = output::stderr();
    let shown = words::shown_path(log);
    writeln!(
        out,
        "\n{BOLD}cutline recorded {} in {shown}{BOLD:#}",
        words::counted(logged, "exchange")
    )?;
    out.flush()?;
    if lost > 0 {
        let lost = words::counted(lost, "more exchange");
        writeln!(
            out,
            "{lost} went through and could not be written, so the log is not complete."
        )?;
    }
    for traffic in &recording.unlogged {
        let traffic = words::printable(traffic);
        writeln!(out, "{YELLOW}Not logged:{YELLOW:#} {traffic}")?;
    }
    if logged + lost + recording.unlogged.len() == 0 {
        if !args.command.is_empty() {
            writeln!(
                out,
                "Python and Node are recorded unless a script replaces PYTHONPATH or NODE_OPTIONS."
            )?;
        }
        let app = match args.command.is_empty() {
            true => "An app",
            false => "Any other program",
        };
        writeln!(
            out,
            "{app} is recorded only if it takes its base URL from ANTHROPIC_BASE_URL, OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL."
        )?;
    } else if logged > 0 && log.is_file() {
        match trace::read(log, None) {
            Ok(trace) => {
                trace::text::print_findings(&mut out, &trace, false)?;
                let log = shell_words::quote(&shown);
                writeln!(
                    out,
                    "{DIM}`cutline trace {log}` shows every request.{DIM:#}"
                )?;
            }
            Err(problem) => writeln!(out, "{problem}")?,
        }
    }
    out.flush()
}
