//! `cutline check --live`: plays every call that expects something of the model against fresh replies, several at a time.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::checked::{CallProblem, Checked};
use super::live_results::{CallResult, LiveResults, once_each};
use super::{Calls, CheckArgs};
use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Problem, Rule, lock};
use crate::billing::BillingTerms;
use crate::cli::asking::{self, AskArgs};
use crate::cli::progress::Progress;
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::live::{AskError, Client, ConversationContext, Trial};
use crate::review::CHECK_DATE;
use crate::simulate::Simulator;

const SANDBOXED_JOBS: u16 = 4;

/// The flags of `cutline check --live`.
#[derive(clap::Args)]
#[command(next_help_heading = "Asking a model")]
pub struct CheckLiveArgs {
    /// Ask a real model for every call and golden that expects something of it
    #[arg(long)]
    pub live: bool,
    /// Play each of them this many times
    #[arg(long, value_name = "N", default_value_t = 1, requires = "live", value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: u16,
    /// Play this many at a time [default: 4, or 1 for agents that are not sandboxed]
    #[arg(long, value_name = "N", requires = "live", value_parser = clap::value_parser!(u16).range(1..=64))]
    jobs: Option<u16>,
    #[command(flatten)]
    pub ask: AskArgs,
}

struct TrialCall {
    agent: AgentFile,
    name: String,
    trial: Trial,
}

/// The calls that are to be checked against a real model, and the client to ask.
pub struct LiveCheck<'a> {
    args: &'a CheckArgs,
    client: Client,
    calls: Vec<TrialCall>,
}

/// What the workers share.
struct Runs {
    /// For each call, the problems of each run that came to an end.
    ended: Mutex<Vec<Vec<Vec<Problem>>>>,
    /// The first reason to stop. No run starts after it.
    halt: Mutex<Option<AskError>>,
    cancel: Cancel,
    progress: Progress,
    done: AtomicUsize,
}

impl<'a> LiveCheck<'a> {
    /// Finds the calls to play, and refuses a missing key before any of the agents' code has run.
    pub fn plan(
        args: &'a CheckArgs,
        agents: &[AgentFile],
        calls: &[Calls],
    ) -> Result<LiveCheck<'a>, Problem> {
        let mut check = LiveCheck {
            args,
            client: args.live.ask.client(),
            calls: Vec::new(),
        };
        let mut announced = Vec::new();
        for (agent, calls) in agents.iter().zip(calls) {
            for (call, script) in calls {
                let Ok(script) = script else { continue };
                let trial = Trial::of(script);
                if trial.needs_the_model() {
                    let model =
                        BillingTerms::new(&args.overrides(), &Config::nearest(agent.folder())?)?
                            .model;
                    // An app's models are known only once it has built a request.
                    let is_known = agent.app.is_none() || args.overrides().model.is_some();
                    if is_known && !announced.contains(&model) {
                        asking::remark(&format!(
                            "asking {}",
                            asking::announce(&check.client, &model)?
                        ));
                        announced.push(model);
                    }
                } else if trial.not_checked().is_empty() {
                    continue;
                }
                check.calls.push(TrialCall {
                    agent: agent.clone(),
                    name: call.name(Some(script)),
                    trial,
                });
            }
        }
        Ok(check)
    }

    pub fn run(&self, checked: &mut Checked) {
        let mut sandboxed = Vec::new();
        let mut others = Vec::new();
        for (index, call) in self.calls.iter().enumerate() {
            let queue = if call.agent.is_sandboxed() {
                &mut sandboxed
            } else {
                &mut others
            };
            queue.extend(std::iter::repeat_n(index, self.repeats_of(call)));
        }
        let runs = Runs {
            ended: Mutex::new(vec![Vec::new(); self.calls.len()]),
            halt: Mutex::default(),
            cancel: asking::cancel_on_interrupt(),
            progress: Progress::new((sandboxed.len() + others.len()) as u64, "asking"),
            done: AtomicUsize::new(0),
        };
        // Code that is not sandboxed may share a database or a file between calls.
        let jobs = self.args.live.jobs;
        self.play_all(&sandboxed, jobs.unwrap_or(SANDBOXED_JOBS), &runs);
        self.play_all(&others, jobs.unwrap_or(1), &runs);
        self.report(runs, checked);
    }

    fn repeats_of(&self, call: &TrialCall) -> usize {
        if call.trial.needs_the_model() {
            self.args.live.repeat.into()
        } else {
            0
        }
    }

    /// `queue` has a call's index once for each of its runs.
    fn play_all(&self, queue: &[usize], jobs: u16, runs: &Runs) {
        let next = AtomicUsize::new(0);
        let take = || queue.get(next.fetch_add(1, Ordering::Relaxed)).copied();
        std::thread::scope(|scope| {
            for _ in 0..queue.len().min(jobs.into()) {
                scope.spawn(|| self.work(&take, runs));
            }
        });
    }

    fn work(&self, take: &dyn Fn() -> Option<usize>, runs: &Runs) {
        let options = PlayOptions {
            today: Some(CHECK_DATE),
            ..self.args.play.play_options()
        };
        let overrides = self.args.overrides();
        let mut simulator: Option<Simulator> = None;
        while let Some(index) = take().filter(|_| lock(&runs.halt).is_none()) {
            let call = &self.calls[index];
            simulator.take_if(|simulator| simulator.agent().file != call.agent.file);
            let new = || Simulator::new(call.agent.clone(), self.args.play.host_options());
            let equipment = ConversationContext {
                simulator: simulator.get_or_insert_with(new),
                options: &options,
                overrides: &overrides,
                client: &self.client,
                cancel: &runs.cancel,
            };
            let mut show = |progress| runs.progress.aside(|| asking::show_waiting(progress));
            match call.trial.run(equipment, &mut show) {
                Ok(problems) => lock(&runs.ended)[index].push(problems),
                // The rest of the check has reported an agent that does not load, and others may.
                Err(AskError::Failed(problem)) if problem.rule == Rule::LoadFailed => {}
                Err(halt) => drop(lock(&runs.halt).get_or_insert(halt)),
            }
            runs.progress
                .set(runs.done.fetch_add(1, Ordering::Relaxed) as u64 + 1);
        }
    }

    fn report(&self, runs: Runs, checked: &mut Checked) {
        let mut results = Vec::new();
        for (call, ended) in self.calls.iter().zip(lock(&runs.ended).iter()) {
            for problem in once_each(ended) {
                let call = Some(call.name.clone());
                checked.add(CallProblem {
                    call,
                    ..problem.into()
                });
            }
            let passed = ended
                .iter()
                .filter(|run| !run.iter().any(Problem::is_error));
            results.push(CallResult {
                agent: call.agent.slug.clone(),
                call: call.name.clone(),
                passed: passed.count(),
                runs: ended.len(),
                repeat: self.repeats_of(call),
                not_checked: call.trial.not_checked(),
            });
        }
        let halt = lock(&runs.halt).take();
        match &halt {
            Some(AskError::Failed(problem)) if problem.rule == Rule::OverBudget => {
                checked.add(Problem::clone(problem).into());
            }
            Some(AskError::Failed(problem)) => checked.cannot_run(Problem::clone(problem)),
            Some(AskError::Cancelled) | None => {}
        }
        let spent = self.client.spent();
        checked.live = Some(LiveResults {
            calls: results,
            requests: spent.requests,
            spent: (spent.unpriced_requests == 0).then_some(spent.dollars),
            spent_in_words: spent.to_string(),
            was_cancelled: runs.cancel.is_set(),
        });
    }
}
