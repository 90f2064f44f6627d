//! How to get to a setup: as a call of its own, or as steps to add to another.

use std::sync::Arc;

use super::space::CallSetup;
use crate::files::call_file::spaced;
use crate::script::{Action, Opening, Script, Step};
use crate::timeline::{Description, Timeline};

/// The way to a state that the search found.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The smallest call that ends in the setup.
    pub call: Script,
    pub(super) setup: CallSetup,
    /// An empty call, which has the fields' opening values.
    opened: Arc<Timeline>,
}

impl Recipe {
    pub(super) fn new(setup: CallSetup, opened: &Arc<Timeline>) -> Recipe {
        let call = Script {
            opening: setup.opening.clone(),
            steps: steps_to(&setup, &opened.agent, None),
            ..Script::default()
        };
        Recipe {
            call,
            setup,
            opened: opened.clone(),
        }
    }

    /// The steps that lead here from step `index` of a call. They also put back the fields that the
    /// call has changed, but they cannot change how it opened, or take back a fact or a claim.
    pub fn steps_after(&self, timeline: &Timeline, index: usize) -> Vec<Step> {
        let frame = &timeline.frames[index];
        let mut earlier = timeline.script.steps[..index]
            .iter()
            .map(|step| &step.action);
        let mut rest = self.setup.clone();
        if earlier
            .clone()
            .any(|action| matches!(action, Action::Claim { .. }))
        {
            rest.claimed = None;
        }
        let last_recall = earlier.rfind(|action| matches!(action, Action::Recall { .. }));
        if matches!(last_recall, Some(Action::Recall { recall }) if *recall == rest.facts) {
            rest.facts.clear();
        }
        // A field may look right only because a hook was not run, or hold JSON where it needs its type.
        let trusts_the_state =
            !rest.typed && (rest.facts.is_empty() || !timeline.agent.has_hook("memory"));
        rest.fields.clear();
        for field in timeline.agent.fields.iter().filter(|field| !field.derived) {
            let name = &field.name;
            let named = self.setup.fields.get(name);
            let Some(wanted) = named.or(self.opened.last().state.get(name)) else {
                continue;
            };
            let is_in_doubt =
                named.is_some() && !(trusts_the_state && has_set(timeline, index, name));
            if is_in_doubt || frame.state.get(name) != Some(wanted) {
                rest.fields.insert(name.clone(), wanted.clone());
            }
        }
        let (channel, medium) = rest.opening.channel_and_medium();
        let switch =
            ((frame.channel, frame.medium) != (channel, medium)).then_some(Action::Channel {
                channel,
                medium: rest.opening.medium,
            });
        steps_to(&rest, &timeline.agent, switch)
    }

    /// The call for a reader: its opening and its steps, each with the word that stands before it.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let opening = spaced(&self.call.opening);
        let mut rows = Vec::from_iter((opening != "{}").then_some(("open", opening)));
        rows.extend(self.call.steps.iter().map(|step| ("step", spaced(step))));
        if rows.is_empty() {
            rows.push(("open", "as any call does".to_owned()));
        }
        rows
    }

    /// What the setup needs that only an opening can give, and this one does not.
    pub fn opening_lacked_by(&self, opening: &Opening) -> Option<Opening> {
        let needed = &self.setup.opening;
        let lacked = Opening {
            resumed: needed.resumed && !opening.resumed,
            from: needed.from.clone().filter(|_| needed.from != opening.from),
            today: needed.today.filter(|_| needed.today != opening.today),
            metadata: needed
                .metadata
                .clone()
                .filter(|_| needed.metadata != opening.metadata),
            shared: needed
                .shared
                .clone()
                .filter(|_| needed.shared != opening.shared),
            ..Opening::default()
        };
        (lacked != Opening::default()).then_some(lacked)
    }
}

/// Whether a `set` step up to step `index` names the field.
pub fn has_set(timeline: &Timeline, index: usize, field: &str) -> bool {
    let mut steps = timeline.script.steps[..index].iter();
    steps.any(|step| matches!(&step.action, Action::Set { set } if set.contains_key(field)))
}

fn steps_to(setup: &CallSetup, agent: &Description, switch: Option<Action>) -> Vec<Step> {
    let mut steps = Vec::new();
    if !setup.fields.is_empty() {
        let mut step = Step::from(Action::Set {
            set: setup.fields.clone(),
        });
        step.typed = setup.typed;
        steps.push(step);
    }
    steps.extend(switch.map(Step::from));
    steps.extend(
        setup
            .claimed
            .clone()
            .map(|claim| Action::Claim { claim }.into()),
    );
    if !setup.facts.is_empty() {
        // A memory hook may assign fields, and ours must have the last word.
        let at = if agent.has_hook("memory") {
            0
        } else {
            steps.len()
        };
        steps.insert(
            at,
            Action::Recall {
                recall: setup.facts.clone(),
            }
            .into(),
        );
    }
    steps
}
