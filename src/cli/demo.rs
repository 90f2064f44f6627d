//! `cutline demo`: plays one call, of a sample or of the user's own agent, and gives the tour on it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::args::{BillArgs, CallArgs, PlayArgs, calls_a_month, hours_a_day};
use super::output::{Outcome, Verdict};
use super::{diagnostic, open};
use crate::agent::requests_of;
use crate::base::Problem;
use crate::billing::{Catalog, Volume};
use crate::files::agent::AgentFile;
use crate::files::embedded::{FIRST_SAMPLE, SAMPLES, TOUR, unpack};
use crate::files::project::{self, CallRef};
use crate::live::{Client, ClientOptions};
use crate::script::Script;
use crate::simulate::keep_traffic;
use crate::tui::{self, Setup, Tour, TourSetup, WorkbenchScreen};

/// The sample's prompt is too short for this model to cache.
const MODEL_WITH_A_HIGH_MINIMUM: &str = "claude-haiku-4-5";

/// The arguments of `cutline demo`.
#[derive(clap::Args)]
pub struct DemoArgs {
    /// An agent's file or folder [default: a sample]
    agent: Option<PathBuf>,
    /// A call file or a golden, or the name of one of the agent's [default: its call with the most kinds of step]
    call: Option<PathBuf>,
    /// The case of a golden that holds several, from 0
    #[arg(long, value_name = "N", default_value_t = 0, requires = "call")]
    case: usize,
    /// Move on by itself
    #[arg(long)]
    auto: bool,
    /// The calls in a month, for the last slide
    #[arg(long, value_name = "N", value_parser = calls_a_month, default_value_t = Volume::USUAL.calls_a_month)]
    calls: u64,
    /// The hours of each day in which calls come
    #[arg(long, value_name = "H", value_parser = hours_a_day, default_value_t = Volume::USUAL.hours_a_day)]
    hours: f64,
    #[command(flatten)]
    bill: BillArgs,
    #[command(flatten)]
    play: PlayArgs,
}

pub fn run(args: DemoArgs) -> Outcome {
    // The folder has to last as long as the tour.
    let mut sample_folder = None;
    let (agent, call) = match &args.agent {
        Some(path) => own_call(path, &args)?,
        None => sample_call(sample_folder.insert(temporary_folder()?).path())?,
    };
    let call_args = CallArgs {
        agent: agent.file.clone(),
        call: call.path.clone(),
        case: call.case,
        play: args.play,
    };
    let mut chosen = open::Chosen::read(&call_args)?;

    // What can be refused is refused before any hook or tool has run.
    if !asks_the_model(&chosen.script) {
        let problem = Problem::bad_file(
            &call.path,
            None,
            "this call never asks the model, so it has no bill to show",
        );
        return Err(problem.hint("add a caller's turn to it").into());
    }
    tui::need_a_terminal("`cutline report AGENT CALL -o FILE` writes a page to share")?;

    let overrides = args.bill.overrides();
    let billed = chosen.bill(&overrides)?;
    diagnostic::report(&billed.timeline, &billed.review);
    let mut model_for_too_short = None;
    if sample_folder.is_some() && overrides.model.is_none() {
        model_for_too_short =
            Some(Catalog::new(&billed.timeline.config)?.find(MODEL_WITH_A_HIGH_MINIMUM)?);
    }
    // Playing more than the one call, once, is harmless only in the sandbox.
    let is_sandboxed = agent.is_sandboxed();
    let mut traffic = Vec::new();
    if is_sandboxed && args.agent.is_some() && args.call.is_none() {
        let scripts = project::written_calls(&agent).into_iter();
        let mut scripts: Vec<_> = scripts.filter_map(|(_, script)| script.ok()).collect();
        keep_traffic(&mut scripts, |script| script);
        let options = call_args.play.play_options();
        for script in scripts {
            traffic.push(
                chosen
                    .simulator
                    .simulate_afresh(script, &options, &overrides)?
                    .timeline,
            );
        }
    }
    let setup = TourSetup {
        traffic,
        timeline: billed.timeline,
        ledger: billed.ledger,
        review: billed.review,
        volume: Volume {
            calls_a_month: args.calls,
            hours_a_day: args.hours,
        },
        model_for_too_short,
    };
    let mut tour = Tour::new(&setup, &mut chosen.simulator.counter, args.auto);

    drop(chosen);
    // The workbench plays the call for itself.
    let workbench = is_sandboxed.then(|| Setup {
        agents: vec![agent.clone()],
        first: Some((agent, Some(call))),
        hosts: call_args.play.host_options(),
        play: call_args.play.play_options(),
        overrides,
        poll: false,
        // The slide takes no keys, so it cannot ask a model.
        client: Client::new(ClientOptions::default()),
    });
    tui::run(|waker| {
        if let Some(workbench) = workbench {
            tour.show_workbench(WorkbenchScreen::new(workbench, waker));
        }
        tour
    })?;
    Ok(Verdict::of(setup.review.has_errors()))
}

fn temporary_folder() -> Result<TempDir, Problem> {
    tempfile::tempdir()
        .map_err(|error| Problem::usage(format!("cannot make a temporary folder: {error}")))
}

/// Not from the unpacked samples, as the user may have changed those.
fn sample_call(folder: &Path) -> Result<(AgentFile, CallRef), Problem> {
    unpack(&SAMPLES, folder)?;
    unpack(&TOUR, folder)?;
    let call = CallRef {
        path: folder.join("tour.json"),
        case: 0,
    };
    Ok((AgentFile::at(&folder.join(FIRST_SAMPLE))?, call))
}

fn own_call(path: &Path, args: &DemoArgs) -> Result<(AgentFile, CallRef), Problem> {
    let agent = args.play.one_agent(path)?;
    let call = match &args.call {
        Some(given) => CallRef {
            path: open::call_path(&agent, given),
            case: args.case,
        },
        None => richest_call(&agent)?,
    };
    Ok((agent, call))
}

/// The call that is likely to show the most lessons. It is judged by its file, as playing each would run its tools.
fn richest_call(agent: &AgentFile) -> Result<CallRef, Problem> {
    let mut usable = Vec::new();
    let mut first_problem = None;
    for (call, script) in project::written_calls(agent) {
        match script {
            Ok(script) if asks_the_model(&script) => usable.push((call, script)),
            Ok(_) => {}
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    let richest = usable.into_iter().max_by_key(|(_, script)| {
        let kinds: HashSet<&str> = script
            .steps
            .iter()
            .map(|step| step.action.kind().into())
            .collect();
        // A golden has no replies, so its figures are only lower bounds.
        (!script.is_golden(), kinds.len(), script.steps.len())
    });
    match (richest, first_problem) {
        (Some((call, _)), _) => Ok(call),
        (None, Some(problem)) => Err(problem),
        (None, None) => {
            let problem = Problem::bad_file(
                &agent.file,
                None,
                "this agent has no call to give the tour on",
            );
            Err(problem.hint("write one in the workbench and save it, or name a call file"))
        }
    }
}

fn asks_the_model(script: &Script) -> bool {
    requests_of(script).contains(&true)
}
