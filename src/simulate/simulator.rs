//! The one way to play, bill and review a call. Every command and screen goes through it.

use std::path::PathBuf;
use std::sync::Arc;

use super::Simulation;
use super::apps::AppSimulator;
use super::billing::CallBiller;
use crate::agent::call::{FileListener, Outcomes, PlayOptions, Player, Prober};
use crate::agent::host::HostOptions;
use crate::base::{Cancel, Problem};
use crate::billing::{BillingTerms, Counter, Ledger, Overrides};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::review::Reviewer;
use crate::review::findings::Findings;
use crate::script::Script;
use crate::timeline::Timeline;

/// Simulates calls on one agent. Keep it between calls: it does only the work that is new.
pub struct Simulator {
    player: Player,
    /// For an app, this plays in place of `player`.
    app: Option<AppSimulator>,
    hosts: HostOptions,
    /// Made when it is first needed, as it starts processes of its own.
    prober: Option<Prober>,
    /// The token counts so far, for billing the same call on other terms.
    pub counter: Counter,
    biller: Option<CallBiller>,
    reviewer: Reviewer,
}

impl Simulator {
    pub fn new(agent: AgentFile, hosts: HostOptions) -> Simulator {
        Simulator {
            app: AppSimulator::new(&agent, &hosts),
            player: Player::new(agent, hosts.clone()),
            hosts,
            prober: None,
            counter: Counter::default(),
            biller: None,
            reviewer: Reviewer::default(),
        }
    }

    /// Without `overrides` nothing is billed, and the tokenizer is not loaded. The problem is one that
    /// kept the call from opening; those of its steps are in the review.
    ///
    /// The agent is opened for other calls too only if the bill is a warm one, as that would slow each save.
    pub fn simulate(
        &mut self,
        script: Arc<Script>,
        options: &PlayOptions,
        overrides: Option<&Overrides>,
        cancel: &Cancel,
    ) -> Result<Simulation, Problem> {
        self.simulate_among(false, script, options, overrides, cancel)
    }

    fn simulate_among(
        &mut self,
        probes_other_calls: bool,
        script: Arc<Script>,
        options: &PlayOptions,
        overrides: Option<&Overrides>,
        cancel: &Cancel,
    ) -> Result<Simulation, Problem> {
        if let Some(simulation) = self.simulate_app(&script, usize::MAX, options, overrides, cancel)
        {
            return simulation;
        }
        // A wrong model or layout is refused before any tool has run.
        let terms = match overrides {
            Some(overrides) => Some(BillingTerms::new(
                overrides,
                &Config::nearest(self.agent().folder())?,
            )?),
            None => None,
        };
        let options = &PlayOptions {
            run_code: options.run_code && self.agent().runs_tools,
            ..options.clone()
        };
        let mut timeline = self.player.play(script, options, cancel)?;
        let is_warm = terms.as_ref().is_some_and(|terms| terms.warm);
        // A view that hangs at the opening would hang at each of the others.
        if (probes_other_calls || is_warm) && !timeline.frames[0].stale {
            let player = || Player::new(self.player.agent().clone(), self.hosts.clone());
            let prober = self.prober.get_or_insert_with(|| Prober::new(player()));
            timeline.other_calls = prober.other_calls(&timeline, options, cancel);
        }
        let (ledger, findings) = terms.map(|terms| self.bill(&mut timeline, terms)).unzip();
        let timeline = Arc::new(timeline);
        let mut review = self.reviewer.review(&timeline, ledger.as_ref());
        review.findings = findings.unwrap_or_default();
        Ok(Simulation::of_a_call(
            timeline,
            ledger,
            review,
            self.player.outcomes(),
        ))
    }

    /// Simulates an app's call as far as this step, which a later simulation goes on from. `None` for any other agent.
    pub fn simulate_app(
        &mut self,
        script: &Arc<Script>,
        last_step: usize,
        options: &PlayOptions,
        overrides: Option<&Overrides>,
        cancel: &Cancel,
    ) -> Option<Result<Simulation, Problem>> {
        let app = self.app.as_mut()?;
        Some(app.simulate(
            script,
            last_step,
            options,
            overrides,
            &mut self.counter,
            cancel,
        ))
    }

    fn bill(&mut self, timeline: &mut Timeline, terms: BillingTerms) -> (Ledger, Findings) {
        let counter = &mut self.counter;
        self.biller
            .take_if(|biller| !biller.can_go_on_to(timeline, &terms));
        let biller = self
            .biller
            .get_or_insert_with(|| CallBiller::new(timeline, terms, counter));
        let ledger = biller.bill(timeline, counter);
        let findings = biller.findings(&ledger, counter);
        (ledger, findings)
    }

    /// Simulates and bills a call that shares no outcome with earlier ones, as a command does.
    pub fn simulate_afresh(
        &mut self,
        script: Script,
        options: &PlayOptions,
        overrides: &Overrides,
    ) -> Result<Simulation, Problem> {
        self.start_afresh();
        let (script, cancel) = (Arc::new(script), Cancel::default());
        self.simulate_among(options.probe, script, options, Some(overrides), &cancel)
    }

    /// As [`Simulator::simulate_afresh`]. The inner problem is that of an imported call whose opening no longer fits an
    /// agent that opens an empty call, which must not stop the other calls.
    pub fn simulate_if_it_opens(
        &mut self,
        script: Script,
        options: &PlayOptions,
        overrides: &Overrides,
    ) -> Result<Result<Simulation, Problem>, Problem> {
        let is_imported = script.is_imported();
        match self.simulate_afresh(script, options, overrides) {
            Err(problem) if is_imported => {
                self.simulate_afresh(Script::default(), options, overrides)?;
                Ok(Err(problem.as_note()))
            }
            played => played.map(Ok),
        }
    }

    pub fn agent(&self) -> &AgentFile {
        self.player.agent()
    }

    /// Every file that may change the last simulation, even one that failed.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = self
            .app
            .as_ref()
            .map_or_else(|| self.player.files(), |app| app.player.files());
        files.extend(Config::candidates(self.agent().folder()));
        files.push(self.agent().file.clone());
        files.sort();
        files.dedup();
        files
    }

    /// From now on, the listener hears of the agent's files once it has loaded, and before any view or tool runs.
    pub fn on_load(&mut self, listener: FileListener) {
        match &mut self.app {
            Some(app) => app.player.on_load(listener),
            None => self.player.on_load(listener),
        }
    }

    /// Starts the next play's process ahead of time.
    pub fn warm_up(&mut self) {
        match &mut self.app {
            Some(app) => app.player.warm_up(),
            None => self.player.warm_up(),
        }
    }

    /// Makes the next simulation run every hook and tool again, but for `confirm` tools that have run.
    pub fn forget_outcomes(&mut self) {
        if let Some(app) = &mut self.app {
            app.player.start_afresh();
        }
        self.player.forget_outcomes();
    }

    /// Holds each `confirm` tool until it is let through, as it may have run before this simulator was made.
    pub fn hold_confirm_tools(&mut self) {
        self.player.hold_confirm_tools();
    }

    /// Lets the next simulation run the `confirm` tools that were held because they had run before.
    pub fn confirm_again(&mut self) {
        self.player.confirm_again();
    }

    /// From now on, an agent outside the sandbox runs no hook and no tool. It is given what they
    /// came to in another play of the same call.
    pub fn run_nothing_but_replay(&mut self, outcomes: &Outcomes) {
        self.player.run_nothing_but_replay(outcomes);
    }

    /// Makes the next simulation a new call, which shares no outcome with earlier ones.
    pub fn start_afresh(&mut self) {
        self.forget_outcomes();
        self.confirm_again();
    }
}
