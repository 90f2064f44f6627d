//! Plays an app's call, and bills each request on the model that its body names.

use std::collections::HashMap;
use std::sync::Arc;

use super::Simulation;
use crate::agent::call::{Outcomes, PlayOptions};
use crate::agent::host::HostOptions;
use crate::app::AppPlayer;
use crate::base::{Cancel, Problem, Rule};
use crate::billing::{Biller, BillingTerms, Catalog, Counter, Ledger, Model, Overrides};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::review::Reviewer;
use crate::review::in_calls;
use crate::script::Script;
use crate::timeline::Timeline;

/// What a [`super::Simulator`] has for an app.
pub struct AppSimulator {
    pub player: AppPlayer,
    agent: AgentFile,
}

impl AppSimulator {
    /// `None` for an agent that is no app.
    pub fn new(agent: &AgentFile, hosts: &HostOptions) -> Option<AppSimulator> {
        Some(AppSimulator {
            player: AppPlayer::new(agent, hosts)?,
            agent: agent.clone(),
        })
    }

    pub fn simulate(
        &mut self,
        script: &Arc<Script>,
        last_step: usize,
        options: &PlayOptions,
        overrides: Option<&Overrides>,
        counter: &mut Counter,
        cancel: &Cancel,
    ) -> Result<Simulation, Problem> {
        // A wrong flag is refused before any tool has run.
        let model = overrides
            .map(|overrides| self.model_named_by(overrides))
            .transpose()?;
        let timeline = Arc::new(
            self.player
                .play(script.clone(), last_step, options, cancel)?,
        );
        let ledger = model
            .map(|model| bill_app(&timeline, model.as_ref(), counter))
            .transpose()?;
        let mut review = Reviewer::default().review(&timeline, ledger.as_ref());
        if let Some(ledger) = &ledger {
            review.findings = in_calls::find(&timeline, ledger, counter);
            for (step, problem) in unpriced_models(ledger) {
                review.steps[step].push(problem);
            }
        }
        Ok(Simulation::of_a_call(
            timeline,
            ledger,
            review,
            Outcomes::default(),
        ))
    }

    /// An app names its own models, so only a flag or a key puts another in their place, and never `cutline.toml`.
    fn model_named_by(&self, overrides: &Overrides) -> Result<Option<Arc<Model>>, Problem> {
        if overrides.layout.is_some() {
            return Err(Problem::usage(
                "an app lays out its own requests, so --layout does not apply",
            ));
        }
        if overrides.warm {
            let message = "an app's call is billed from a cold cache, as what its other calls share is not known";
            return Err(Problem::usage(message).hint("leave out --warm"));
        }
        if overrides.model.is_none() {
            return Ok(None);
        }
        Ok(Some(
            BillingTerms::new(overrides, &Config::nearest(self.agent.folder())?)?.model,
        ))
    }
}

/// With a model, every request is billed on that one in place of its own.
pub fn bill_app(
    timeline: &Timeline,
    model: Option<&Arc<Model>>,
    counter: &mut Counter,
) -> Result<Ledger, Problem> {
    let catalog = Catalog::new(&timeline.config)?;
    let mut models: HashMap<&str, Arc<Model>> = HashMap::new();
    // The first exchange may be an empty one, which is named after the next and has no API.
    for exchange in timeline.exchanges.iter().rev() {
        let vendor = exchange
            .captured
            .as_ref()
            .map(|captured| captured.api.vendor);
        let own = || catalog.find_or_guess(&exchange.model, vendor.unwrap_or_default());
        models
            .entry(&exchange.model)
            .or_insert_with(|| model.cloned().unwrap_or_else(own));
    }
    counter.next_round();
    let mut ledger =
        Biller::default().bill(&timeline.exchanges, |name| models[name].clone(), counter);
    for entry in ledger.entries.iter_mut() {
        entry.split_off_tail(entry.exchange.tail);
    }
    ledger.lower_bound = timeline.is_lower_bound();
    Ok(ledger)
}

/// A note for each model that has no price, at the first step that asks it.
fn unpriced_models(ledger: &Ledger) -> Vec<(usize, Problem)> {
    let mut problems: Vec<(usize, Problem)> = Vec::new();
    for entry in ledger
        .sent()
        .filter(|entry| entry.model.prices.input.is_none())
    {
        let problem = Problem::new(
            Rule::UnknownModel,
            format!("`{}` has no price", entry.model.name),
        );
        let problem = problem
            .hint("describe it under [models.NAME] in cutline.toml")
            .as_note();
        if problems.iter().all(|(_, known)| *known != problem) {
            problems.push((entry.exchange.step, problem));
        }
    }
    problems
}
