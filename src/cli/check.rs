//! `cutline check`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::args::{BillArgs, PlayArgs};
use super::diagnostic::{self, Printer};
use super::output::{self, BOLD, GREEN, JSON_VERSION, Outcome, RED, Verdict};
use super::progress::Progress;
use crate::base::{Problem, Severity, words};
use crate::billing::Counter;
use crate::call::{PlayOptions, Timeline};
use crate::check::coverage::{Coverage, Tally};
use crate::check::{CHECK_DATE, Simulation, Simulator, transcript};
use crate::files::agent::AgentFile;
use crate::files::project::{self, CallRef};
use crate::files::save::save;
use crate::host::Cancel;
use crate::script::Script;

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
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bill: BillArgs,
    #[command(flatten)]
    play: PlayArgs,
}

#[derive(Default, Serialize)]
struct Checked {
    version: u32,
    problems: Vec<Finding>,
    agents: Vec<AgentSummary>,
    /// The transcripts that `--update` changed.
    written: Vec<PathBuf>,
    #[serde(skip)]
    seen: HashSet<Problem>,
    #[serde(skip)]
    could_not_run: bool,
}

#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    problem: Problem,
    call: Option<String>,
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

#[derive(Serialize)]
struct AgentSummary {
    agent: String,
    calls: usize,
    coverage: Tally,
}

type Calls = Vec<(CallRef, Result<Script, Problem>)>;

pub fn run(args: &CheckArgs) -> Outcome {
    std::thread::spawn(Counter::load_tokenizer);
    let agents: Vec<_> = project::agents_at(&args.path)?
        .into_iter()
        .map(|agent| (project::calls(&agent), agent))
        .collect();
    let progress = Progress::new(
        agents
            .iter()
            .map(|(calls, _)| calls.len().max(1) as u64)
            .sum(),
        "checking",
    );
    let mut checker = Checker {
        args,
        progress,
        done: 0,
        checked: Checked::default(),
    };
    for (calls, agent) in agents {
        if let Err(problem) = checker.agent(agent, calls) {
            checker.checked.cannot_run(problem);
        }
    }
    let Checker {
        checked, progress, ..
    } = checker;
    drop(progress);

    let checked = Checked {
        version: JSON_VERSION,
        ..checked
    };
    if args.json {
        output::print_json(&checked)?;
    } else {
        checked.print()?;
    }
    if checked.could_not_run {
        return Err(Problem::usage("not everything could be checked").into());
    }
    Ok(Verdict::of(
        checked.count(Severity::Error) > 0 || args.strict && checked.count(Severity::Warning) > 0,
    ))
}

struct Checker<'a> {
    args: &'a CheckArgs,
    progress: Progress,
    done: u64,
    checked: Checked,
}

impl Checker<'_> {
    fn agent(&mut self, agent: AgentFile, calls: Calls) -> Result<(), Problem> {
        let wishes = self.args.bill.wishes();
        let options = PlayOptions {
            today: Some(CHECK_DATE),
            ..self.args.play.play_options()
        };
        let mut simulator = Simulator::new(agent, self.args.play.host_options());
        let mut coverage = Coverage::default();
        let count = calls.len();
        let calls = calls.into_iter().map(|(call, script)| (Some(call), script));
        for (call, script) in calls.chain((count == 0).then(|| (None, Ok(Script::default())))) {
            self.progress.set(self.done);
            self.done += 1;
            let Ok(script) = script.map_err(|problem| self.checked.cannot_run(problem)) else {
                continue;
            };
            let name = call.as_ref().map(|call| call.name(Some(&script)));
            simulator.start_afresh();
            let Simulation {
                timeline, review, ..
            } = simulator.simulate(
                Arc::new(script),
                &options,
                Some(&wishes),
                &Cancel::default(),
            )?;
            self.progress
                .aside(|| diagnostic::pass_on_prints(&timeline));
            coverage.add(&timeline);
            for (step, problem) in review.distinct() {
                self.checked.add(Finding {
                    call: name.clone(),
                    step: Some(step),
                    ..problem.clone().into()
                });
            }
            if let Some(call) = call.filter(|_| options.run_code) {
                self.transcript(&call, name, &timeline)
                    .unwrap_or_else(|problem| self.checked.cannot_run(problem));
            }
        }
        coverage
            .problems()
            .into_iter()
            .for_each(|problem| self.checked.add(problem.into()));
        self.checked.agents.push(AgentSummary {
            agent: simulator.agent().slug.clone(),
            calls: count,
            coverage: coverage.tally(),
        });
        Ok(())
    }

    fn transcript(
        &mut self,
        call: &CallRef,
        name: Option<String>,
        timeline: &Timeline,
    ) -> Result<(), Problem> {
        let (path, text) = (transcript::path_of(call), transcript::text_of(timeline));
        let drift = transcript::drift(&path, &text);
        if !self.args.update {
            if let Some((problem, diff)) = drift? {
                self.checked.add(Finding {
                    call: name,
                    diff: Some(diff),
                    ..problem.into()
                });
            }
        // A stale view is not what the model would read, so it never replaces a good transcript.
        } else if (drift != Ok(None) || !path.exists())
            && !timeline.frames.iter().any(|frame| frame.stale)
        {
            save(&path, &text)?;
            self.checked.written.push(path);
        }
        Ok(())
    }
}

impl From<Problem> for Finding {
    fn from(problem: Problem) -> Self {
        Finding {
            problem,
            call: None,
            step: None,
            diff: None,
        }
    }
}

impl Checked {
    fn add(&mut self, finding: Finding) {
        if self.seen.insert(finding.problem.clone()) {
            self.problems.push(finding);
        }
    }

    fn cannot_run(&mut self, problem: Problem) {
        self.could_not_run = true;
        self.add(problem.into());
    }

    fn count(&self, severity: Severity) -> usize {
        self.problems
            .iter()
            .filter(|finding| finding.problem.severity == severity)
            .count()
    }

    fn print(&self) -> io::Result<()> {
        let (mut out, mut printer) = (output::stdout(), Printer::default());
        for finding in &self.problems {
            let context: Vec<_> = finding
                .call
                .iter()
                .cloned()
                .chain(finding.step.map(|step| format!("step {step}")))
                .collect();
            printer.print(
                &mut out,
                &finding.problem,
                Some(context.join(", "))
                    .filter(|context| !context.is_empty())
                    .as_deref(),
            )?;
            for line in finding.diff.iter().flat_map(|diff| diff.lines()) {
                let style = [('+', GREEN), ('-', RED)]
                    .into_iter()
                    .find(|(mark, _)| line.starts_with(*mark))
                    .unwrap_or_default()
                    .1;
                writeln!(out, "        {style}{}{style:#}", words::printable(line))?;
            }
            writeln!(out)?;
        }
        for path in &self.written {
            writeln!(out, "wrote {}", words::shown_path(path))?;
        }
        for AgentSummary {
            agent,
            calls,
            coverage,
        } in &self.agents
        {
            let Tally {
                view_lines,
                rendered,
                tools,
                opened,
            } = coverage;
            let lines = if *view_lines == 0 {
                String::new()
            } else {
                format!("{rendered} of {view_lines} view lines rendered, ")
            };
            let (agent, calls) = (words::printable(agent), words::counted(*calls, "call"));
            writeln!(
                out,
                "{BOLD}{agent}{BOLD:#}: {calls}, {lines}{opened} of {tools} tools opened"
            )?;
        }
        let counts = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|of| words::counted(self.count(of), &of.to_string()));
        writeln!(out, "{}", counts.join(", "))?;
        out.flush()
    }
}
