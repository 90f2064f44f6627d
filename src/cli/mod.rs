//! The commands. Results go to standard output, and messages to standard error.

mod args;
mod check;
mod compare;
mod demo;
mod diagnostic;
mod diff;
mod explore;
mod findings;
mod format;
mod live;
mod new;
mod open;
mod output;
mod permission;
mod progress;
mod prompt;
mod record;
mod report;
mod run;
mod trace;
mod workbench;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
use self::output::{Failure, Outcome, Verdict};
use crate::agent::host;
use crate::files::call_file::json_schema;
use crate::files::embedded::SDK_TYPES;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|first| first == host::SERVE) {
        return if host::serve(words).is_ok() {
            ExitCode::SUCCESS
        } else {
            ExitCode::from(2)
        };
    }
    match dispatch(Cli::parse()) {
        Ok(Verdict::Fine) => ExitCode::SUCCESS,
        Ok(Verdict::FoundErrors) => ExitCode::from(1),
        Ok(Verdict::Exit(code)) => ExitCode::from(code),
        Err(Failure(problem)) => {
            let _ = diagnostic::Printer::default().print(&mut output::stderr(), &problem, None);
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli) -> Outcome {
    let Some(command) = cli.command else {
        return workbench::run(&cli.workbench);
    };
    match command {
        Command::Prompt(args) => prompt::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Live(args) => live::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Explore(args) => explore::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Demo(args) => demo::run(args),
        Command::New { dir, lang } => new::run(&dir, lang),
        Command::Completions { shell } => {
            // The generator panics if a write fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cutline", &mut script);
            output::plain_stdout().write_all(&script)?;
            Ok(Verdict::Fine)
        }
        Command::Types => {
            output::plain_stdout().write_all(SDK_TYPES.as_bytes())?;
            Ok(Verdict::Fine)
        }
        Command::Schema => output::print_json(&json_schema()).map(|()| Verdict::Fine),
    }
}
