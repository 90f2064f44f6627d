//! `cutline check`

mod checked;
mod kept;
mod live;
mod live_results;
mod print;

use std::path::PathBuf;
use std::sync::Arc;

use self::checked::{AgentSummary, CallProblem, Checked};
use self::live::LiveCheck;
use super::args::{BillArgs, PlayArgs};
use super::asking;
use super::diagnostic;
use super::format::{Format, FormatArgs};
use super::output::{self, JSON_VERSION, Outcome, Verdict};
use super::permission::tools_are_off;
use super::progress::Progress;
use super::trials::TrialArgs;
use crate::agent::call::PlayOptions;
use crate::base::{Problem, Rule, Severity};
use crate::billing::{Counter, Overrides};
use crate::diff::transcript;
use crate::diff::transcript::DriftFinder;
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::files::project::{self, CallRef};
use crate::live::AskError;
use crate::review::CHECK_DATE;
use crate::review::always::{RuleCoverage, rules_for_nobody};
use crate::review::coverage::Coverage;
use crate::script::{ReplyExpect, Script};
use crate::simulate::Simulator;
use crate::timeline::Timeline;

/// The arguments of `cutline check`.
#[derive(clap::Args)]
pub struct CheckArgs {
    /// An agent's file or folder, or a project with several agents
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Write each call's transcript beside it
    #[arg(long, conflicts_with = "no_run")]
    update: bool,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    bill: BillArgs,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    live: TrialArgs,
    /// Save each live run that fails in this folder, as a call file. Nothing is overwritten
    #[arg(
        long,
        value_name = "DIR",
        requires = "live",
        help_heading = "Asking a model"
    )]
    keep: Option<PathBuf>,
}

impl CheckArgs {
    fn overrides(&self) -> Overrides {
        self.live.overrides(self.bill.overrides())
    }
}

/// An agent's calls. A file that cannot be read is one of them, with its problem.
type Calls = Vec<(CallRef, Result<Script, Problem>)>;

pub fn run(args: &CheckArgs) -> Outcome {
    std::thread::spawn(Counter::load_tokenizer);
    let mut checked = check_all(args)?;
    if args.output.format != Format::Text {
        checked.hide_imported_calls();
    }
    match args.output.format {
        _ if args.output.json => output::print_json(&checked)?,
        Format::Text => print::text(&checked)?,
        Format::Markdown => print::markdown(&checked)?,
        Format::Github => print::github(&checked)?,
    }
    if checked.live.as_ref().is_some_and(|live| live.was_cancelled) {
        return asking::halted(AskError::Cancelled);
    }
    if checked.could_not_run {
        return Err(Problem::usage("not everything could be checked").into());
    }
    let fails_on_warnings = args.strict && checked.count(Severity::Warning) > 0;
    Ok(Verdict::of(
        checked.count(Severity::Error) > 0 || fails_on_warnings,
    ))
}

fn check_all(args: &CheckArgs) -> Result<Checked, Problem> {
    let agents = args.play.agents_at(&args.path)?;
    let calls: Vec<Calls> = agents.iter().map(project::calls).collect();
    let live = args
        .live
        .live
        .then(|| LiveCheck::plan(args, &agents, &calls))
        .transpose()?;
    let plays = calls.iter().map(|calls| calls.len().max(1) as u64).sum();
    let mut checker = Checker {
        args,
        progress: Progress::new(plays, "checking"),
        played: 0,
        checked: Checked::default(),
    };
    checker.checked.version = JSON_VERSION;
    for (agent, calls) in agents.into_iter().zip(calls) {
        if let Err(problem) = checker.check_agent(agent, calls) {
            checker.checked.cannot_run(problem);
        }
    }
    drop(checker.progress);
    if let Some(live) = live {
        live.run(&mut checker.checked);
    }
    Ok(checker.checked)
}

struct Checker<'a> {
    args: &'a CheckArgs,
    progress: Progress,
    played: u64,
    checked: Checked,
}

impl Checker<'_> {
    fn check_agent(&mut self, agent: AgentFile, calls: Calls) -> Result<(), Problem> {
        // A call whose tools did not run must not replace a transcript, and is not held against one.
        if self.args.update && !agent.runs_tools {
            let mut problem = tools_are_off(&agent);
            problem.message += ", so its transcripts are not written";
            return Err(problem);
        }
        let config = Config::nearest(agent.folder())?;
        for problem in config
            .refused
            .iter()
            .cloned()
            .chain(rules_for_nobody(&config))
        {
            self.checked.add(problem.into());
        }
        let config = config.for_agent(&agent.slug);
        let mut rules = RuleCoverage::default();
        let mut simulator = Simulator::new(agent.clone(), self.args.play.host_options());
        let mut coverage = Coverage::default();
        let mut drift = DriftFinder::default();
        let count = calls.len();
        if calls.is_empty() {
            let timeline = self.check_call(&mut simulator, None, Script::default())?;
            if let Some(timeline) = timeline {
                coverage.add(&timeline);
                rules.add(&timeline);
            }
        }
        for (call, script) in calls {
            let Ok(script) = script.map_err(|problem| self.checked.cannot_run(problem)) else {
                continue;
            };
            let name = call.name(Some(&script));
            if script.is_imported() {
                self.checked.imported.add(&name, &call.path);
            }
            let Some(timeline) = self.check_call(&mut simulator, Some(&name), script)? else {
                continue;
            };
            coverage.add(&timeline);
            rules.add(&timeline);
            // A transcript is there to be committed, which an imported call never is.
            if agent.runs_tools
                && !timeline.script.is_imported()
                && let Err(problem) = self.follow_transcript(&call, &name, &timeline, &mut drift)
            {
                self.checked.cannot_run(problem);
            }
        }

        let notes = coverage
            .problems()
            .into_iter()
            .chain(rules.problems(&config.always))
            .chain(drift.note_on_old_transcripts());
        for drift in drift.finish(&agent) {
            self.checked.add(drift.into());
        }
        for note in notes.filter(|note| !config.allows(note)) {
            self.checked.add(note.into());
        }
        self.checked.agents.push(AgentSummary {
            agent: agent.slug,
            calls: count,
            coverage: coverage.tally(),
        });
        Ok(())
    }

    /// `None` for an imported call that the agent no longer opens.
    fn check_call(
        &mut self,
        simulator: &mut Simulator,
        name: Option<&str>,
        mut script: Script,
    ) -> Result<Option<Arc<Timeline>>, Problem> {
        // With `--live` these are held against fresh replies, and not against the file's.
        if self.args.live.live {
            for expect in script
                .steps
                .iter_mut()
                .filter_map(|step| step.expect.as_mut())
            {
                expect.replies = ReplyExpect::default();
            }
        }
        self.progress.set(self.played);
        self.played += 1;
        let options = PlayOptions {
            today: Some(CHECK_DATE),
            ..self.args.play.play_options()
        };
        let simulation =
            match simulator.simulate_if_it_opens(script, &options, &self.args.overrides())? {
                Ok(simulation) => simulation,
                Err(note) => {
                    let call = name.map(str::to_owned);
                    self.checked.add(CallProblem {
                        call,
                        ..note.into()
                    });
                    return Ok(None);
                }
            };
        // A workflow would obey a printed line that starts with `::`, and keeps its log for others to read.
        let is_private =
            simulation.timeline.script.is_imported() && self.args.output.format != Format::Text;
        if self.args.output.format != Format::Github && !is_private {
            self.progress
                .aside(|| diagnostic::pass_on_prints(&simulation.timeline));
        }
        for (step, problem) in simulation.review.with_findings(simulation.ledger.as_ref()) {
            // A refused setting is a warning in a call, and has been listed as an error.
            if problem.rule == Rule::BadFile && problem.severity == Severity::Warning {
                continue;
            }
            self.checked.add(CallProblem {
                call: name.map(str::to_owned),
                step: Some(step),
                ..problem.into()
            });
        }
        Ok(Some(simulation.timeline))
    }

    fn follow_transcript(
        &mut self,
        call: &CallRef,
        name: &str,
        timeline: &Timeline,
        drift: &mut DriftFinder,
    ) -> Result<(), Problem> {
        let path = transcript::path_of(call);
        if self.args.update {
            if transcript::update(&path, timeline)? {
                self.checked.written.push(path);
            }
        } else if self.args.play.play_options().run_code {
            drift.add_call(name, &path, timeline)?;
        }
        Ok(())
    }
}
