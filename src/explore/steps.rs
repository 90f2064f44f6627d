//! Writes a setting as the steps of a call.

use super::space::Setting;
use crate::call::Timeline;
use crate::host::protocol::Description;
use crate::script::{Action, Script, Step};

impl Setting {
    /// The smallest call that ends in this setting.
    pub fn call(&self, agent: &Description) -> Script {
        Script {
            opening: self.opening.clone(),
            steps: self.steps(agent, None),
            ..Script::default()
        }
    }

    /// The steps that lead here from step `index` of a call. They also put back the fields that the
    /// call has changed. `opened` is an empty call, with the fields' opening values.
    pub fn steps_after(&self, timeline: &Timeline, index: usize, opened: &Timeline) -> Vec<Step> {
        let frame = &timeline.frames[index];
        let mut rest = self.clone();
        rest.fields.clear();
        for field in timeline.agent.fields.iter().filter(|field| !field.derived) {
            let name = &field.name;
            let wanted = self.fields.get(name).or(opened.last().state.get(name));
            // A field that the setting names is set even if it looks right, as a hook may not have run.
            let is_needed = self.fields.contains_key(name) || frame.state.get(name) != wanted;
            if let Some(wanted) = wanted.filter(|_| is_needed) {
                rest.fields.insert(name.clone(), wanted.clone());
            }
        }
        let earlier = &timeline.script.steps[..index];
        if earlier
            .iter()
            .any(|step| matches!(step.action, Action::Claim { .. }))
        {
            rest.claimed = None;
        }
        let (channel, medium) = self.opening.channel_and_medium();
        let switch =
            ((frame.channel, frame.medium) != (channel, medium)).then_some(Action::Channel {
                channel,
                medium: self.opening.medium,
            });
        rest.steps(&timeline.agent, switch)
    }

    fn steps(&self, agent: &Description, switch: Option<Action>) -> Vec<Step> {
        let mut steps = Vec::new();
        if !self.fields.is_empty() {
            let mut step = Step::from(Action::Set {
                set: self.fields.clone(),
            });
            step.typed = self.typed;
            steps.push(step);
        }
        steps.extend(switch.map(Step::from));
        steps.extend(
            self.claimed
                .clone()
                .map(|claim| Action::Claim { claim }.into()),
        );
        if !self.facts.is_empty() {
            // A memory hook may assign fields, and ours must have the last word.
            let at = if agent.has_hook("memory") {
                0
            } else {
                steps.len()
            };
            steps.insert(
                at,
                Action::Recall {
                    recall: self.facts.clone(),
                }
                .into(),
            );
        }
        steps
    }
}
