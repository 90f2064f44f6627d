//! `cutline` with no command: the workbench.

use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::Cli;
use super::args::{BillArgs, PlayArgs};
use super::asking::AskArgs;
use super::open::call_path;
use super::output::{self, Outcome, Verdict};
use super::{diagnostic, trace};
use crate::base::{Problem, words};
use crate::billing::BillingTerms;
use crate::files::agent::{AgentFile, no_agent};
use crate::files::app;
use crate::files::call_file::CallFile;
use crate::files::config::Config;
use crate::files::embedded::{FIRST_SAMPLE, unpacked_samples};
use crate::files::project::{self, CallRef};
use crate::files::read::tidy_path;
use crate::tui::{self, Setup, WorkbenchScreen};

/// The arguments of `cutline` with no command.
#[derive(clap::Args)]
pub struct WorkbenchArgs {
    /// An agent's file or folder, a project with several agents, or a log of requests
    path: Option<PathBuf>,
    /// The call to open, by its name or its file
    #[arg(value_name = "CALL", conflicts_with = "call")]
    call_after_path: Option<PathBuf>,
    /// The same, also where no path is given
    #[arg(long, value_name = "FILE")]
    call: Option<PathBuf>,
    /// The case of a golden that holds several, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    case: usize,
    /// Look for saves five times a second, where the system cannot report them
    #[arg(long)]
    poll: bool,
    #[command(flatten)]
    bill: BillArgs,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    ask: AskArgs,
}

/// With no path the working folder may be a home folder, which would take long to walk whole.
const DEEPEST_GUESS: usize = 5;
const DEEPEST_APP: usize = 3;
const SAMPLES_INSTEAD: &str =
    "No agent here, so this is a sample. Quit to see what was looked for.";

pub fn run(args: &WorkbenchArgs) -> Outcome {
    if let Some(log) = args.path.as_deref().filter(|path| is_a_log(path)) {
        return trace::without_quoting(trace::open(log, args.call_after_path.as_deref()));
    }
    let found = match &args.path {
        Some(path) => Some(agents_at(path).map_err(|problem| with_nearest_command(problem, path))?),
        None => agents_nearby()?,
    };
    let none_here = found.is_none().then(|| no_agent(Path::new(".")).as_note());
    let (agents, mut first) = match found {
        Some(found) => found,
        None => built_in_samples()?,
    };
    let call = match args.call.as_ref().or(args.call_after_path.as_ref()) {
        Some(given) => Some(find_call(first.as_ref(), given, args.case)?),
        None => None,
    };
    if let (None, Some(call)) = (&first, &call) {
        first = Some(owner_of(call, &agents)?);
    }
    let overrides = args.ask.overrides(args.bill.overrides(), false);
    // A mistyped model is refused here. What is wrong in a file is shown in the workbench, where a save mends it.
    if overrides.model.is_some()
        && let Some(agent) = first.as_ref().or(agents.first())
        && let Ok(mut config) = Config::nearest(agent.folder())
    {
        config.layout = None;
        BillingTerms::new(&overrides, &config)?;
    }
    tui::need_a_terminal(
        "`cutline run AGENT CALL` prints a call's steps, and `cutline prompt AGENT` its prompt",
    )?;
    let setup = Setup {
        agents,
        first: first.map(|agent| (agent, call)),
        hosts: args.play.host_options(),
        play: args.play.play_options(),
        overrides,
        poll: args.poll,
        client: args.ask.client(),
    };
    tui::run(|waker| match none_here {
        Some(_) => WorkbenchScreen::new(setup, waker).saying(SAMPLES_INSTEAD),
        None => WorkbenchScreen::new(setup, waker),
    })?;
    if let Some(note) = none_here {
        diagnostic::Printer::default().print(&mut output::stderr(), &note, None)?;
    }
    Ok(Verdict::Fine)
}

/// Any file but an agent's is taken for a log, as logs have all sorts of names.
pub fn is_a_log(path: &Path) -> bool {
    path.exists() && !path.is_dir() && AgentFile::at(path).is_err()
}

/// Any word that is no command is taken for a path, so a mistyped command ends here.
fn with_nearest_command(problem: Problem, path: &Path) -> Problem {
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name);
    match words::nearest(&path.to_string_lossy(), commands) {
        Some(command) if !path.exists() => {
            problem.hint(format!("did you mean `cutline {command}`?"))
        }
        _ => problem,
    }
}

fn find_call(agent: Option<&AgentFile>, given: &Path, case: usize) -> Result<CallRef, Problem> {
    let path = match agent {
        Some(agent) => call_path(agent, given),
        None => tidy_path(given),
    };
    // A file that is there but broken opens, so that its fix shows on save. Reading any other says why it cannot.
    if !path.is_file() {
        CallFile::read(&path)?;
    }
    Ok(CallRef { path, case })
}

fn owner_of(call: &CallRef, agents: &[AgentFile]) -> Result<AgentFile, Problem> {
    let owner = agents
        .iter()
        .find(|agent| project::call_files(agent).contains(&call.path));
    owner.cloned().ok_or_else(|| {
        Problem::usage("there are several agents, and the call is none of theirs")
            .hint("name the agent before --call")
    })
}

/// The agents to pick from, and the one to open if there is no doubt.
type AgentsAtHand = (Vec<AgentFile>, Option<AgentFile>);

fn agents_at(path: &Path) -> Result<AgentsAtHand, Problem> {
    let agents = project::agents_at(path)?;
    let first = AgentFile::at(path)
        .ok()
        .or(agents.first().filter(|_| agents.len() == 1).cloned());
    Ok((agents, first))
}

/// `None` if the working folder holds no agent.
fn agents_nearby() -> Result<Option<AgentsAtHand>, Problem> {
    let here = Path::new(".");
    if let Some(samples) = samples_in(Path::new("sample-agents")) {
        return Ok(Some(samples));
    }
    // Settings that name no single app are not passed over.
    app::configured_entry(here)?;
    let mut agents = project::agents_below(here, Some(DEEPEST_GUESS));
    if agents.is_empty() {
        agents = project::apps_below(here, DEEPEST_APP);
    }
    let first =
        AgentFile::in_folder(here).or(agents.first().filter(|_| agents.len() == 1).cloned());
    Ok((!agents.is_empty()).then_some((agents, first)))
}

fn built_in_samples() -> Result<AgentsAtHand, Problem> {
    let folder = unpacked_samples()?;
    samples_in(&folder).ok_or_else(|| no_agent(&folder))
}

fn samples_in(folder: &Path) -> Option<AgentsAtHand> {
    let first = AgentFile::in_folder(&folder.join(FIRST_SAMPLE))?;
    Some((project::agents_below(folder, None), Some(first)))
}
