//! Plays calls against fresh replies, several at a time and under one budget, for `check --live` and `diff --live`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::args::PlayArgs;
use super::asking::{self, AskArgs};
use super::progress::Progress;
use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Problem, Rule, lock};
use crate::billing::{BillingTerms, Model, Overrides};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::live::{AskError, Client, ConversationContext, Run, Spent, Trial};
use crate::review::CHECK_DATE;
use crate::script::Script;
use crate::simulate::Simulator;

const SANDBOXED_JOBS: u16 = 4;

/// The flags that `check --live` and `diff --live` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Asking a model")]
pub struct TrialArgs {
    /// Ask a real model for every call and golden that expects something of it
    #[arg(long)]
    pub live: bool,
    /// Play each of them this many times [default: 1 in `check`, and 5 on each side in `diff`]
    #[arg(long, value_name = "N", requires = "live", value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub repeat: Option<u16>,
    /// Play this many at a time [default: 4, or 1 for agents that are not sandboxed]
    #[arg(long, value_name = "N", requires = "live", value_parser = clap::value_parser!(u16).range(1..=64))]
    jobs: Option<u16>,
    /// The model that judges the replies [default: the agent's]
    #[arg(long, value_name = "NAME", requires = "live")]
    judge_model: Option<String>,
    #[command(flatten)]
    ask: AskArgs,
}

impl TrialArgs {
    pub fn overrides(&self, overrides: Overrides) -> Overrides {
        self.ask.overrides(overrides, self.live)
    }
}

/// A call that is to be played.
pub struct TrialCall {
    pub name: String,
    pub trial: Trial,
    /// Today's agent comes first.
    pub sides: Vec<Side>,
}

/// One revision of an agent.
#[derive(Clone)]
pub struct Side {
    pub agent: AgentFile,
    /// What `--knowledge` names, as of that revision.
    pub knowledge: Option<PathBuf>,
}

/// The calls to play, and the client to ask.
pub struct Trials<'a> {
    args: &'a TrialArgs,
    play: &'a PlayArgs,
    overrides: Overrides,
    client: Client,
    announced: Vec<Arc<Model>>,
    pub calls: Vec<TrialCall>,
}

/// What came of playing them.
pub struct Played {
    /// For each call and each of its sides, the runs that came to an end.
    pub runs: Vec<Vec<Vec<Run>>>,
    /// The first reason to stop. No run started after it.
    pub halt: Option<AskError>,
    pub spent: Spent,
}

/// Hears of each run as it ends. A problem stops the command.
pub type OnRun<'a> = &'a (dyn Fn(&TrialCall, &Run) -> Result<(), Problem> + Sync);

/// One run that is to be played, by the indices of its call and side.
#[derive(Clone, Copy)]
struct Job {
    call: usize,
    side: usize,
}

/// What the workers share.
struct Shared<'a> {
    runs: Mutex<Vec<Vec<Vec<Run>>>>,
    halt: Mutex<Option<AskError>>,
    on_run: OnRun<'a>,
    cancel: Cancel,
    progress: Progress,
    done: AtomicUsize,
}

impl<'a> Trials<'a> {
    pub fn new(args: &'a TrialArgs, play: &'a PlayArgs, overrides: Overrides) -> Trials<'a> {
        Trials {
            args,
            play,
            overrides,
            client: args.ask.client(),
            announced: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// Takes the calls that expect something of a model. A missing key is refused here, before the agent's code has run.
    pub fn add<'s>(
        &mut self,
        agent: &AgentFile,
        calls: impl Iterator<Item = (String, &'s Script)>,
    ) -> Result<(), Problem> {
        let mut calls = calls.peekable();
        if calls.peek().is_none() {
            return Ok(());
        }
        let config = Config::nearest(agent.folder())?.for_agent(&agent.slug);
        for (name, script) in calls {
            let mut trial = Trial::of(script, &config.always);
            if trial.needs_the_model() {
                self.announce_model_of(agent)?;
            } else if trial.not_checked().is_empty() {
                continue;
            }
            if trial.needs_a_judge() {
                trial.judge = self.judge_for(agent, &config)?;
            }
            let today = Side {
                agent: agent.clone(),
                knowledge: self.play.play_options().knowledge,
            };
            self.calls.push(TrialCall {
                name,
                trial,
                sides: vec![today],
            });
        }
        Ok(())
    }

    /// An app's models are known only once it has built a request.
    pub fn announce_model_of(&mut self, agent: &AgentFile) -> Result<(), Problem> {
        if agent.app.is_none() || self.overrides.model.is_some() {
            let config = Config::nearest(agent.folder())?;
            self.announce("asking", BillingTerms::new(&self.overrides, &config)?.model)?;
        }
        Ok(())
    }

    fn judge_for(
        &mut self,
        agent: &AgentFile,
        config: &Config,
    ) -> Result<Option<Arc<Model>>, Problem> {
        let named = self.args.judge_model.as_ref();
        let overrides = Overrides {
            model: named.or(self.overrides.model.as_ref()).cloned(),
            ..self.overrides.clone()
        };
        if agent.app.is_some() && overrides.model.is_none() {
            return Ok(None);
        }
        let model = BillingTerms::new(&overrides, config)?.model;
        self.announce("the judge is", model.clone())?;
        Ok(Some(model))
    }

    fn announce(&mut self, lead: &str, model: Arc<Model>) -> Result<(), Problem> {
        let address = self.client.address(&model)?.to_string();
        let is_known = |known: &Arc<Model>| {
            known.dialect.model_id == model.dialect.model_id
                && (self.client.address(known)).is_ok_and(|own| own.to_string() == address)
        };
        if !self.announced.iter().any(is_known) {
            asking::remark(&format!(
                "{lead} {}",
                asking::announce(&self.client, &model)?
            ));
            self.announced.push(model);
        }
        Ok(())
    }

    /// Plays each call `repeat` times on each of its sides.
    pub fn run(&self, repeat: usize, on_run: OnRun) -> Played {
        let mut sandboxed = Vec::new();
        let mut others = Vec::new();
        for (call, TrialCall { trial, sides, .. }) in self.calls.iter().enumerate() {
            let queue = if sides.iter().all(|side| side.agent.is_sandboxed()) {
                &mut sandboxed
            } else {
                &mut others
            };
            // The sides take turns, so that neither a budget nor a provider's bad minute falls on one of them.
            for _ in (0..repeat).filter(|_| trial.needs_the_model()) {
                queue.extend((0..sides.len()).map(|side| Job { call, side }));
            }
        }
        let no_runs = |call: &TrialCall| call.sides.iter().map(|_| Vec::new()).collect();
        let shared = Shared {
            runs: Mutex::new(self.calls.iter().map(no_runs).collect()),
            halt: Mutex::default(),
            on_run,
            cancel: asking::cancel_on_interrupt(),
            progress: Progress::new((sandboxed.len() + others.len()) as u64, "asking"),
            done: AtomicUsize::new(0),
        };
        // Code that is not sandboxed may share a database or a file between calls.
        self.play_all(
            &sandboxed,
            self.args.jobs.unwrap_or(SANDBOXED_JOBS),
            &shared,
        );
        self.play_all(&others, self.args.jobs.unwrap_or(1), &shared);
        let cancelled = shared.cancel.is_set().then_some(AskError::Cancelled);
        Played {
            runs: std::mem::take(&mut lock(&shared.runs)),
            halt: cancelled.or(lock(&shared.halt).take()),
            spent: self.client.spent(),
        }
    }

    fn play_all(&self, queue: &[Job], workers: u16, shared: &Shared) {
        let next = AtomicUsize::new(0);
        let take = || queue.get(next.fetch_add(1, Ordering::Relaxed)).copied();
        std::thread::scope(|scope| {
            for _ in 0..queue.len().min(workers.into()) {
                scope.spawn(|| self.work(&take, shared));
            }
        });
    }

    fn work(&self, take: &dyn Fn() -> Option<Job>, shared: &Shared) {
        // One for each side, kept for as long as the agent stays the same.
        let mut simulators: Vec<Option<Simulator>> = Vec::new();
        while let Some(job) = take().filter(|_| lock(&shared.halt).is_none()) {
            let call = &self.calls[job.call];
            let Side { agent, knowledge } = &call.sides[job.side];
            simulators.resize_with(call.sides.len(), || None);
            let simulator = &mut simulators[job.side];
            simulator.take_if(|simulator| simulator.agent().file != agent.file);
            let new = || Simulator::new(agent.clone(), self.play.host_options());
            let context = ConversationContext {
                simulator: simulator.get_or_insert_with(new),
                options: &PlayOptions {
                    today: Some(CHECK_DATE),
                    knowledge: knowledge.clone(),
                    ..self.play.play_options()
                },
                overrides: &self.overrides,
                client: &self.client,
                cancel: &shared.cancel,
            };
            let mut show = |event| shared.progress.aside(|| asking::show_waiting(event));
            let halt = match call.trial.run(context, &mut show) {
                Ok(mut run) => {
                    let heard = (shared.on_run)(call, &run);
                    let halt = heard.err().map(AskError::from).or(run.halt.take());
                    lock(&shared.runs)[job.call][job.side].push(run);
                    halt
                }
                // The rest of the command has reported an agent that does not load, and others may.
                Err(AskError::Failed(problem)) if problem.rule == Rule::LoadFailed => None,
                Err(halt) => Some(halt),
            };
            if let Some(halt) = halt {
                lock(&shared.halt).get_or_insert(halt);
            }
            let done = shared.done.fetch_add(1, Ordering::Relaxed) + 1;
            shared.progress.set(done as u64);
        }
    }
}
