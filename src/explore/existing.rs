//! What the agent's own calls already show: lines, states and values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::clues::Clues;
use super::space::CallSetup;
use crate::base::{Object, Place};
use crate::script::{Action, BlockName};
use crate::timeline::Timeline;

/// A long call passes through thousands of states, and each is only a starting point.
const MOST_STATES: usize = 200;

/// What was seen in playing the agent's own calls.
#[derive(Default)]
pub struct ExistingCalls {
    /// For each line that a call renders, the fields that the call had set by then.
    rendered: BTreeMap<Place, BTreeSet<Certainty>>,
    pub states: Vec<Object>,
    /// The arguments of their tools, which are often what a field of the same name holds.
    arguments: Object,
    /// Some hook or tool's body was not run, so they may render more than was seen.
    pub has_skipped_code: bool,
}

/// How far a step that was played here is the step that `check` plays.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    Whole,
    /// A hook was not run, but the call has set these fields since.
    OnlyIn(BTreeSet<String>),
}

impl ExistingCalls {
    pub fn add(&mut self, timeline: &Timeline, ran_code: bool) {
        let agent = &timeline.agent;
        let mut certainty = Certainty::Whole;
        for (index, frame) in timeline.frames.iter().enumerate() {
            let action = timeline.script.step(index).map(|step| &step.action);
            let (hook, assigned) = match action {
                None => (Some("call"), Some(&timeline.script.opening.state)),
                Some(Action::Recall { .. }) => (Some("memory"), None),
                Some(Action::Set { set }) => (None, Some(set)),
                Some(Action::Tool(call)) => (None, call.set.as_ref()),
                Some(_) => (None, None),
            };
            if !ran_code && hook.is_some_and(|hook| agent.has_hook(hook)) {
                self.has_skipped_code = true;
                certainty = Certainty::OnlyIn(BTreeSet::new());
            }
            let runs_other_code = match action {
                Some(Action::Tool(call)) => !call.is_scripted(),
                Some(Action::Event { .. }) => agent.has_hook("event"),
                _ => false,
            };
            // It may have assigned any field, so nothing that follows is known.
            if !ran_code && runs_other_code {
                self.has_skipped_code = true;
                break;
            }
            if let Certainty::OnlyIn(fields) = &mut certainty {
                fields.extend(assigned.into_iter().flat_map(|set| set.keys().cloned()));
            }
            let before = timeline.before(index);
            for name in BlockName::ALL.into_iter().filter(|_| !frame.stale) {
                let is_as_before = before
                    .is_some_and(|before| Arc::ptr_eq(&before.blocks[name], &frame.blocks[name]));
                if is_as_before && assigned.is_none() {
                    continue;
                }
                for line in frame.blocks[name].places() {
                    self.rendered
                        .entry(line.clone())
                        .or_default()
                        .insert(certainty.clone());
                }
            }
        }
        self.add_values(timeline);
    }

    fn add_values(&mut self, timeline: &Timeline) {
        for (index, frame) in timeline.frames.iter().enumerate() {
            if self.states.len() >= MOST_STATES {
                return;
            }
            let mut state: Object = frame
                .state
                .fields()
                .map(|(name, value)| (name.to_owned(), value.clone()))
                .collect();
            // What a step expects of the state is what its tool would have left.
            for (name, value) in timeline
                .script
                .expect_of(index)
                .iter()
                .flat_map(|expect| &expect.state)
            {
                if !value.is_object() {
                    state.insert(name.clone(), value.clone());
                }
            }
            if !self.states.contains(&state) {
                self.states.push(state);
            }
            if let Some(Action::Tool(call)) = timeline.script.step(index).map(|step| &step.action) {
                self.arguments.extend(call.args.clone());
            }
        }
    }

    pub fn teach(&self, clues: &mut Clues) {
        for (name, value) in self.states.iter().chain([&self.arguments]).flatten() {
            clues.learn(name, value);
        }
    }

    /// Whether a call is sure to render the line. `unsure` has the fields that it depends on and a hook may change.
    pub fn render(&self, line: &Place, unsure: Option<&CallSetup>) -> bool {
        self.rendered
            .get(line)
            .into_iter()
            .flatten()
            .any(|certainty| match certainty {
                Certainty::Whole => true,
                Certainty::OnlyIn(set) => {
                    unsure.is_some_and(|unsure| unsure.fields.keys().all(|name| set.contains(name)))
                }
            })
    }
}
