//! `cutline diff`

mod json;
mod live;
mod print;

use std::path::{Path, PathBuf};

use self::live::LiveDiff;
use super::args::{BillArgs, PlayArgs};
use super::format::{Format, FormatArgs};
use super::output::{self, Outcome, Verdict};
use super::progress::Progress;
use super::trials::TrialArgs;
use crate::agent::call::PlayOptions;
use crate::base::Problem;
use crate::billing::{Counter, Overrides};
use crate::diff::{Base, Comparison, Status, compare, summary};
use crate::files::agent::AgentFile;
use crate::files::project;
use crate::files::read::tidy_path;
use crate::review::CHECK_DATE;
use crate::script::Script;
use crate::simulate::{Simulation, Simulator};

/// The arguments of `cutline diff`.
#[derive(clap::Args)]
pub struct DiffArgs {
    /// An agent's file or folder, or a project with several agents
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The git revision to compare with. If it has gone on since your branch left it, their merge base is taken
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    base: String,
    /// Exit with 1 if an agent's cost rises by more than this, or could not be compared
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    max_increase: Option<f64>,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    bill: BillArgs,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    live: TrialArgs,
}

impl DiffArgs {
    fn overrides(&self) -> Overrides {
        self.live.overrides(self.bill.overrides())
    }
}

/// All that is printed, in whichever format.
struct DiffReport<'f> {
    base: &'f str,
    merge_base: Option<&'f str>,
    agents: &'f [Comparison],
    max_increase: Option<f64>,
}

pub fn run(args: &DiffArgs) -> Outcome {
    std::thread::spawn(Counter::load_tokenizer);
    let path = real_path(&args.path);
    let folder = path
        .ancestors()
        .find(|folder| folder.is_dir())
        .unwrap_or(&path);
    let mut base = Base::open(folder, &args.base, args.play.host_options())?;
    let mut gone = base.agents_gone();
    gone.retain(|file| file.starts_with(&path));
    let agents = match project::agents_at(&args.path) {
        Err(_) if !gone.is_empty() => Vec::new(),
        found => args.play.admit_all(found?)?,
    };
    let live = LiveDiff::plan(args, &agents)?;

    let options = PlayOptions {
        today: Some(CHECK_DATE),
        probe: false,
        ..args.play.play_options()
    };
    let progress = Progress::new(agents.len() as u64, "comparing");
    let mut comparisons = Vec::new();
    for agent in agents {
        progress.set(comparisons.len() as u64);
        let calls = play_today(&agent, args, &options)?;
        let comparison = compare(&mut base, &agent, &calls, &options, &args.overrides());
        gone.retain(|file| Some(file) != comparison.base_file.as_ref());
        comparisons.push(comparison);
    }
    drop(progress);
    comparisons.extend(
        gone.iter()
            .map(|file| Comparison::of(file, Status::Removed)),
    );
    let live = live.map(|live| live.run(&mut base, &comparisons));
    let live = live.transpose()?;

    let report = DiffReport {
        base: &args.base,
        merge_base: base.merge_base(),
        agents: &comparisons,
        max_increase: args.max_increase,
    };
    match args.output.format {
        _ if args.output.json => {
            let mut json = json::of(&report);
            if let Some(live) = &live {
                json["live"] = live.json();
            }
            output::print_json(&json)?
        }
        Format::Text => print::text(&report)?,
        Format::Markdown => print::markdown(&report)?,
        Format::Github => print::github(&report)?,
    }
    let is_too_dear = comparisons
        .iter()
        .any(|agent| summary::past_the_limit(agent, args.max_increase).is_some());
    let Some(live) = live else {
        return Ok(Verdict::of(is_too_dear));
    };
    if !args.output.json {
        live.print(args.output.format, &args.base)?;
    }
    // Ctrl-C ends the process at once, and would leave the base's folder behind.
    drop(base);
    live.outcome(Verdict::of(is_too_dear))
}

/// Each of the agent's calls with its name, or else an empty call.
fn play_today(
    agent: &AgentFile,
    args: &DiffArgs,
    options: &PlayOptions,
) -> Result<Vec<(String, Simulation)>, Problem> {
    // Every file is read before any tool runs.
    let mut scripts = Vec::new();
    for (call, script) in project::calls(agent) {
        let script = script?;
        scripts.push((call.name(Some(&script)), script));
    }
    if scripts.is_empty() {
        scripts.push(("an empty call".to_owned(), Script::default()));
    }
    let mut simulator = Simulator::new(agent.clone(), args.play.host_options());
    let overrides = args.overrides();
    let mut calls = Vec::new();
    for (name, script) in scripts {
        calls.push((
            name,
            simulator.simulate_afresh(script, options, &overrides)?,
        ));
    }
    Ok(calls)
}

/// The path as git names it, even if it has been removed.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| tidy_path(path))
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or("give a percentage, such as 5 or 2.5")
}
