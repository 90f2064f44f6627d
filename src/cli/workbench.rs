//! `cutline` with no command, and `cutline demo`.

use std::path::{Path, PathBuf};

use super::args::{BillArgs, PlayArgs};
use super::open::call_path;
use super::output::{Outcome, Verdict};
use crate::base::Problem;
use crate::billing::{Catalog, Counter};
use crate::files::agent::AgentFile;
use crate::files::call_file::CallFile;
use crate::files::config::Config;
use crate::files::embedded::{FIRST_SAMPLE, unpacked_samples};
use crate::files::project::{self, CallRef};
use crate::files::read::tidy_path;
use crate::host::{HostOptions, Isolation};
use crate::tui::{self, Setup, Tour, WorkbenchScreen};

#[derive(clap::Args)]
pub struct DemoArgs {
    /// Move on by itself
    #[arg(long)]
    auto: bool,
}

#[derive(clap::Args)]
pub struct WorkbenchArgs {
    /// An agent's file or folder, or a project with several agents
    path: Option<PathBuf>,
    /// Open this call file or golden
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
}

/// With no path the working folder may be a home folder, which would take long to walk whole.
const DEEPEST_GUESS: usize = 5;

pub fn run(args: &WorkbenchArgs) -> Outcome {
    let (agents, first) = match &args.path {
        Some(path) => agents_at(path)?,
        None => agents_nearby()?,
    };
    let call = args.call.as_deref().map(|given| {
        let path = first
            .as_ref()
            .map_or_else(|| tidy_path(given), |agent| call_path(agent, given));
        // A file that is there but broken opens, so that its fix shows on save.
        if path.is_file() {
            Ok(())
        } else {
            CallFile::read(&path).map(drop)
        }
        .map(|()| CallRef {
            path,
            case: args.case,
        })
    });
    let call = call.transpose()?;
    let first = first.or_else(|| {
        agents
            .iter()
            .find(|agent| {
                call.as_ref()
                    .is_some_and(|call| project::call_files(agent).contains(&call.path))
            })
            .cloned()
    });
    if call.is_some() && first.is_none() {
        return Err(
            Problem::usage("there are several agents, and the call is none of theirs")
                .hint("name the agent before --call")
                .into(),
        );
    }
    let wishes = args.bill.wishes();
    if let Some((model, Ok(config))) = wishes.model.as_ref().zip(
        first
            .as_ref()
            .or(agents.first())
            .map(|agent| Config::nearest(agent.folder())),
    ) {
        Catalog::new(&config)?.find(model)?;
    }
    tui::need_a_terminal(
        "`cutline run AGENT CALL` prints a call's steps, and `cutline prompt AGENT` its prompt",
    )?;
    let (hosts, play) = (args.play.host_options(), args.play.play_options());
    let setup = Setup {
        agents,
        first: first.map(|agent| (agent, call)),
        hosts,
        play,
        wishes,
        poll: args.poll,
    };
    tui::run(|waker| WorkbenchScreen::new(setup, waker))?;
    Ok(Verdict::Fine)
}

/// The agents to pick from, and the one to open if there is no doubt.
type Found = (Vec<AgentFile>, Option<AgentFile>);

fn agents_at(path: &Path) -> Result<Found, Problem> {
    let agents = project::agents_at(path)?;
    let first = AgentFile::at(path)
        .ok()
        .or(agents.first().filter(|_| agents.len() == 1).cloned());
    Ok((agents, first))
}

fn agents_nearby() -> Result<Found, Problem> {
    let samples_in = |folder: &Path| {
        AgentFile::in_folder(&folder.join(FIRST_SAMPLE))
            .map(|first| (project::agents_below(folder, None), Some(first)))
    };
    if let Some(samples) = samples_in(Path::new("sample-agents")) {
        return Ok(samples);
    }
    let agents = project::agents_below(Path::new("."), Some(DEEPEST_GUESS));
    if agents.is_empty() {
        let folder = unpacked_samples()?;
        return samples_in(&folder).ok_or_else(|| crate::files::agent::no_agent(&folder));
    }
    let first = AgentFile::in_folder(Path::new("."))
        .or(agents.first().filter(|_| agents.len() == 1).cloned());
    Ok((agents, first))
}

pub fn demo(args: &DemoArgs) -> Outcome {
    tui::need_a_terminal("`cutline report AGENT CALL -o FILE` writes a page to share")?;
    std::thread::spawn(Counter::load_tokenizer);
    let tour = Tour::new(
        &HostOptions {
            isolation: Isolation::Child,
            ..HostOptions::default()
        },
        args.auto,
    )?;
    tui::run(|_| tour)?;
    Ok(Verdict::Fine)
}
