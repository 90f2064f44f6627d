//! `cutline diff`

mod json;
mod live;
mod print;

use std::path::{Path, PathBuf};

use self::live::LiveDiff;
use super::args::{BillArgs, PlayArgs, calls_a_month};
use super::format::{Format, FormatArgs};
use super::output::{self, Outcome, Verdict};
use super::progress::Progress;
use super::trials::TrialArgs;
use crate::agent::call::PlayOptions;
use crate::billing::{Counter, Overrides};
use crate::diff::{Base, Calls, Comparison, Status, Terms, compare, summary};
use crate::files::project;
use crate::files::read::tidy_path;
use crate::review::CHECK_DATE;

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
    /// The calls in a month, to say what one costs [default: 10000, for an agent with imported calls]
    #[arg(long, value_name = "N", value_parser = calls_a_month)]
    calls: Option<u64>,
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
    calls_a_month: Option<u64>,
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
    let terms = Terms {
        hosts: args.play.host_options(),
        options,
        overrides: args.overrides(),
    };
    // Every file is read before any tool runs.
    let calls = agents
        .iter()
        .map(Calls::of)
        .collect::<Result<Vec<_>, _>>()?;
    let progress = Progress::new(calls.iter().map(Calls::count).sum(), "comparing");
    let mut comparisons = Vec::new();
    for (agent, calls) in agents.iter().zip(&calls) {
        let comparison = compare(&mut base, agent, calls, &terms, &|| progress.advance())?;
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
        calls_a_month: args.calls,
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
