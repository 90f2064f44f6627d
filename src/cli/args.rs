//! The flags that several commands share. A command's own flags are in its file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::permission::admit;
use crate::agent::call::PlayOptions;
use crate::agent::host::{HostOptions, Interpreters, Isolation};
use crate::base::{Problem, limits};
use crate::billing::{Overrides, Volume};
use crate::files::agent::AgentFile;
use crate::files::project;
use crate::timeline::Layout;

/// The arguments that name an agent and one of its calls.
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

/// The flags that say how a call is billed.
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

/// The flags that say how an agent is run.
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
