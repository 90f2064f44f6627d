//! The list of commands, and the flags that several of them share. A command's own flags are in its file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use super::check::CheckArgs;
use super::compare::CompareArgs;
use super::demo::DemoArgs;
use super::diff::DiffArgs;
use super::explore::ExploreArgs;
use super::live::LiveArgs;
use super::permission::admit;
use super::prompt::PromptArgs;
use super::record::RecordArgs;
use super::report::ReportArgs;
use super::run::RunArgs;
use super::trace::TraceArgs;
use super::workbench::WorkbenchArgs;
use crate::agent::call::PlayOptions;
use crate::agent::host::{HostOptions, Interpreters, Isolation};
use crate::base::{Problem, limits};
use crate::billing::{Overrides, Volume};
use crate::files::agent::{AgentFile, Language};
use crate::files::project;
use crate::timeline::Layout;

/// A workbench for agent prompts: step through a call, and see what is resent and what is billed.
#[derive(Parser)]
#[command(name = "cutline", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:
  cutline                           open the agents in this folder, or else the samples
  cutline agents/clinic move.json   open one agent on one call
  cutline demo                      take the tour of prompt caching

Exit 0: fine. Exit 1: it ran and found errors. Exit 2: it could not run.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub workbench: WorkbenchArgs,
}

#[derive(Subcommand)]
pub enum Command {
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
  cutline check --update    write each call's transcript, to be committed")]
    Check(CheckArgs),
    /// Show what has changed in the prompts since a git revision, and what that costs
    #[command(after_help = "Examples:
  cutline diff
  cutline diff agents/clinic --base origin/main --max-increase 5
  cutline diff --base origin/main --format markdown    a comment for a pull request")]
    Diff(DiffArgs),
    /// Find a call that renders each line of the view, and the states that break it
    Explore(ExploreArgs),
    /// Record what an app sends to Anthropic, OpenAI or Google, as a log for `trace`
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
    /// Write a call as one HTML page that works offline
    #[command(after_help = "Examples:
  cutline report agents/clinic move.json -o move.html
  cutline report agents/clinic move.json -o move.html --model gpt-5.4 --with-pii")]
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
}

#[derive(Args)]
pub struct CallArgs {
    /// An agent's file or folder
    pub agent: PathBuf,
    /// A call file or a golden, or the name of one of the agent's
    pub call: PathBuf,
    /// The case of a golden that holds several, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub case: usize,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Billing")]
pub struct BillArgs {
    /// The model whose cache and prices to use [default: claude-sonnet-5-5]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How the prompt is laid out in a request [default: regions]
    #[arg(long, ignore_case = true)]
    layout: Option<Layout>,
    /// Assume that other calls keep the static region cached
    #[arg(long)]
    warm: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Running the agent")]
pub struct PlayArgs {
    /// Use this knowledge page
    #[arg(long, value_name = "FILE")]
    knowledge: Option<PathBuf>,
    /// Run no hook and no tool's body
    #[arg(long)]
    no_run: bool,
    /// How long the agent may take over one answer
    #[arg(long, value_name = "SECONDS", default_value_t = limits::ANSWER_SECONDS, value_parser = seconds)]
    timeout: f64,
    /// Run agent.tsx on your own Node, where it can reach your files, and not in the sandbox [CUTLINE_NODE names one]
    #[arg(long)]
    node: bool,
    /// Give Ruby, Python and Node code the network and your real keys. Node's clock, chance and ids are then real
    #[arg(long)]
    network: bool,
    /// The Ruby that runs agent.rb
    #[arg(long, value_name = "PROGRAM", env = "CUTLINE_RUBY")]
    ruby: Option<PathBuf>,
    /// The Python that runs agent.py [default: the active or nearest .venv, then python3]
    #[arg(long, value_name = "PROGRAM", env = "CUTLINE_PYTHON")]
    python: Option<PathBuf>,
}

impl BillArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            model: self.model.clone(),
            layout: self.layout,
            warm: self.warm,
            ..Overrides::default()
        }
    }
}

impl PlayArgs {
    /// The agents at or below a path, each as these flags and the user's stored answer will run it.
    pub fn agents_at(&self, path: &Path) -> Result<Vec<AgentFile>, Problem> {
        self.admit_all(project::agents_at(path)?)
    }

    pub fn admit_all(&self, agents: Vec<AgentFile>) -> Result<Vec<AgentFile>, Problem> {
        agents.into_iter().map(|agent| self.admit(agent)).collect()
    }

    /// The agent at the path, or the only one below it, as these flags will run it.
    pub fn one_agent(&self, path: &Path) -> Result<AgentFile, Problem> {
        self.admit(project::one_agent(path)?)
    }

    fn admit(&self, agent: AgentFile) -> Result<AgentFile, Problem> {
        admit(self.host_options().apply_to(agent), self.node)
    }

    pub fn host_options(&self) -> HostOptions {
        let interpreters = Interpreters {
            ruby: self.ruby.clone(),
            python: self.python.clone(),
        };
        HostOptions {
            interpreters,
            timeout: Duration::from_secs_f64(self.timeout),
            isolation: Isolation::Child,
            node: self.node,
            network: self.network,
        }
    }

    pub fn play_options(&self) -> PlayOptions {
        PlayOptions {
            run_code: !self.no_run,
            probe: true,
            knowledge: self.knowledge.clone(),
            ..PlayOptions::default()
        }
    }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.01..=3600.0).contains(seconds))
        .ok_or("give seconds, from 0.01 to 3600")
}

pub fn calls_a_month(text: &str) -> Result<u64, &'static str> {
    let number = text.trim().replace([',', '_'], "").parse().ok();
    number
        .filter(|calls| (1..=Volume::MOST_CALLS).contains(calls))
        .ok_or("give a whole number, from 1 to 1,000,000,000")
}

pub fn hours_a_day(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok();
    number
        .filter(|hours| (0.1..=24.0).contains(hours))
        .ok_or("give hours, from 0.1 to 24")
}
