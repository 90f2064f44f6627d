//! The commands. Results go to standard output, and messages to standard error.

mod args;
mod asking;
mod check;
mod compare;
mod demo;
mod diagnostic;
mod diff;
mod explore;
mod findings;
mod format;
mod import;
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
#[cfg(test)]
#[path = "../../tests/in_process/mod.rs"]
mod tests;
mod trace;
mod trials;
mod workbench;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::check::CheckArgs;
use self::compare::CompareArgs;
use self::demo::DemoArgs;
use self::diff::DiffArgs;
use self::explore::ExploreArgs;
use self::import::ImportArgs;
use self::live::LiveArgs;
use self::output::{Failure, Outcome, Verdict};
use self::prompt::PromptArgs;
use self::record::RecordArgs;
use self::report::ReportArgs;
use self::run::RunArgs;
use self::trace::TraceArgs;
use self::workbench::WorkbenchArgs;
use crate::agent::host;
use crate::files::agent::Language;
use crate::files::call_file::json_schema;
use crate::files::embedded::{SDK_TYPES, SKILL};

/// A workbench for agent prompts: step through a call, and see what is resent and what is billed.
#[derive(Parser)]
#[command(name = "cutline", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:
  cutline                           open the agents in this folder, or else the samples
  cutline agents/clinic move.json   open one agent on one call
  cutline demo                      take the tour of prompt caching

Exit 0: fine. Exit 1: it ran and found errors. Exit 2: it could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workbench: WorkbenchArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Print the prompt under its headers. No hook runs, unless a call is given
    #[command(after_help = "Examples:
  cutline prompt agents/clinic --channel web --medium text
  cutline prompt agents/clinic --state golden.json --remember 'their usual vet is Dr. Osei' --block view
  cutline prompt agents/clinic --call move.json --step 3")]
    Prompt(PromptArgs),
    /// Play a call, and print what each step resent and what it is billed
    #[command(after_help = "Examples:
  cutline run agents/clinic move.json
  cutline run agents/clinic move.json --model gpt-5.4 --layout one-prompt --json
  cutline run agents/clinic move.json --request 1")]
    Run(RunArgs),
    /// Have a real model take the agent's side of a call
    #[command(after_help = "Examples:
  cutline live agents/clinic move.json -o calls/move-live.json
  cutline live agents/clinic --model gpt-6-sol    type the caller's turns
  cutline live agents/clinic --caller 'move my visit to Friday'
  cutline live agents/clinic --model llama.cpp --base-url http://127.0.0.1:9931/v1")]
    Live(LiveArgs),
    /// Print what a call costs in each layout, or a month of calls on several models
    #[command(after_help = "Examples:
  cutline compare agents/clinic move.json
  cutline compare agents/clinic move.json --model claude-haiku-4-5 --warm --json
  cutline compare agents/clinic --models claude-haiku-4-5,gpt-6-luna --calls 50000")]
    Compare(CompareArgs),
    /// Play every call, and report problems, expectations and coverage
    #[command(after_help = "Examples:
  cutline check
  cutline check agents/clinic --strict
  cutline check --update    write each call's transcript, to be committed
  cutline check --live --repeat 5 --keep failed    ask a real model, and save the runs that fail")]
    Check(CheckArgs),
    /// Show what has changed in the prompts since a git revision, and what that costs
    #[command(after_help = "Examples:
  cutline diff
  cutline diff agents/clinic --base origin/main --max-increase 5
  cutline diff --base origin/main --format markdown    a comment for a pull request
  cutline diff --live --repeat 10    ask a real model on both sides")]
    Diff(DiffArgs),
    /// Turn exports and logs of real calls into call files, which only you can read and git ignores
    #[command(after_help = "Examples:
  cutline import agents/clinic call-8841.json
  cutline import src/agent.py reports/*.json
  cutline import agents/clinic requests.jsonl -o ~/private/calls")]
    Import(ImportArgs),
    /// Find a call that renders each line of the view, and the states that break it
    Explore(ExploreArgs),
    /// Record what an app sends to its model, as a log for `trace`
    #[command(after_help = "Examples:
  cutline record -o requests.jsonl -- python app.py
  cutline record -o requests.jsonl --port 4100    print the variables to set, and serve")]
    Record(RecordArgs),
    /// Say what loses the cache in a log of real requests, what to change and what that saves
    #[command(after_help = "Examples:
  cutline trace requests.jsonl
  cutline trace cassette.yaml --json
  cutline trace requests.jsonl --open")]
    Trace(TraceArgs),
    /// Write a call or a log as one HTML page that works offline
    #[command(after_help = "Examples:
  cutline report agents/clinic move.json -o move.html
  cutline report agents/clinic move.json -o move.html --model gpt-5.4 --with-pii
  cutline report requests.jsonl -o requests.html")]
    Report(ReportArgs),
    /// Take a three-minute tour of prompt caching, on a sample or on your own agent
    #[command(after_help = "Examples:
  cutline demo
  cutline demo --auto    let it play by itself
  cutline demo agents/clinic move.json --calls 50000    your own agent, and what a month of it costs")]
    Demo(DemoArgs),
    /// Write a small agent, with a knowledge page and a call. Nothing is overwritten
    #[command(after_help = "Examples:
  cutline new front-desk
  cutline new front-desk --lang ruby")]
    New {
        /// The folder to write to. Its name is the agent's slug
        dir: PathBuf,
        /// The agent's language
        #[arg(long, default_value = "tsx", ignore_case = true)]
        lang: Language,
    },
    /// Print completions for a shell
    #[command(after_help = "Examples:
  cutline completions bash > ~/.local/share/bash-completion/completions/cutline
  cutline completions fish > ~/.config/fish/completions/cutline.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of call files, for an editor to complete them from
    #[command(after_help = "Examples:
  cutline schema > call.schema.json    then put \"$schema\": \"../call.schema.json\" in a call")]
    Schema,
    /// Print the TypeScript declarations of @pinecall/agents, for an editor and tsc
    #[command(after_help = "Examples:
  cutline types > pinecall.d.ts    needed only where the SDK itself is not installed")]
    Types,
    /// Print a SKILL.md that teaches a coding agent to edit prompts with cutline
    #[command(after_help = "Examples:
  mkdir -p .agents/skills/cutline && cutline skill > .agents/skills/cutline/SKILL.md")]
    Skill,
}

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
        Command::Import(args) => import::run(&args),
        Command::Explore(args) => explore::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Report(args) => report::run(args),
        Command::Demo(args) => demo::run(args),
        Command::New { dir, lang } => new::run(&dir, lang),
        Command::Completions { shell } => {
            // The generator panics if a write fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cutline", &mut script);
            print_as_it_is(&script)
        }
        Command::Types => print_as_it_is(SDK_TYPES.as_bytes()),
        Command::Skill => print_as_it_is(SKILL.as_bytes()),
        Command::Schema => output::print_json(&json_schema()).map(|()| Verdict::Fine),
    }
}

fn print_as_it_is(text: &[u8]) -> Outcome {
    output::plain_stdout().write_all(text)?;
    Ok(Verdict::Fine)
}
