//! Gathers the problems of each step: the play's own, those in the prompt's text, and the rest of
//! the rules.

use std::collections::HashSet;
use std::sync::Arc;

use super::bad_text::{self, Prose};
use super::outside_text::OutsideText;
use super::{below_minimum, expectation, outdated_reply, replies, static_changed, tool_names};
use crate::base::Problem;
use crate::billing::Ledger;
use crate::call::Timeline;
use crate::script::{BlockName, Kind};

/// A rule that looks at the whole call, and gives each problem with its step. These run again
/// whenever a step is added, so they do next to nothing for a step that does not concern them.
type CallRule = fn(&Timeline, Option<&Ledger>) -> Vec<(usize, Problem)>;

const CALL_RULES: &[CallRule] = &[
    expectation::find,
    replies::find,
    below_minimum::find,
    outdated_reply::find,
    static_changed::between_calls,
];

/// The problems of each step.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub steps: Vec<Vec<Problem>>,
}

/// Remembers how far it has read, so that only the texts of new frames are read.
#[derive(Default)]
pub struct Reviewer {
    last: Option<Arc<Timeline>>,
    outside: OutsideText,
    /// What is wrong with each block in the last frame that was read.
    standing: [Vec<Problem>; 4],
    /// The frames' own problems and those of their texts, each with its step.
    found: Vec<(usize, Problem)>,
}

impl Reviewer {
    /// Without a ledger, the rules that count tokens are left out.
    pub fn review(&mut self, timeline: &Arc<Timeline>, ledger: Option<&Ledger>) -> Review {
        let frames_read = self.frames_read(timeline);
        if frames_read == 0 {
            *self = Reviewer {
                outside: OutsideText::of(&timeline.script),
                ..Reviewer::default()
            };
        }
        let mut prose = Prose::of(timeline);
        for index in frames_read..timeline.frames.len() {
            self.read_frame(timeline, index, &mut prose);
        }
        self.last = Some(timeline.clone());

        let mut steps = vec![Vec::new(); timeline.frames.len()];
        if let Some(golden) = &timeline.script.origin.golden {
            steps[0].clone_from(&golden.notes);
        }
        let of_the_call = CALL_RULES.iter().flat_map(|rule| rule(timeline, ledger));
        for (index, problem) in self.found.iter().cloned().chain(of_the_call) {
            // Lines are given last, as steps move in their file while their frames stay.
            steps[index].push(problem.or_at(timeline.script.place_of(index).as_ref()));
        }
        Review { steps }
    }

    fn frames_read(&self, timeline: &Timeline) -> usize {
        let Some(last) = self.last.as_ref().filter(|last| timeline.continues(last)) else {
            return 0;
        };
        // Whether a text that is looked up is the agent's own depends on all the frames before it.
        let new_steps = &timeline.script.steps[last.script.steps.len()..];
        let looks_up = new_steps
            .iter()
            .any(|step| matches!(step.action.kind(), Kind::Recall | Kind::Search));
        if looks_up { 0 } else { last.frames.len() }
    }

    fn read_frame(&mut self, timeline: &Timeline, index: usize, prose: &mut Prose) {
        let frame = &timeline.frames[index];
        let mut problems = frame.problems.clone();
        for name in BlockName::ALL {
            let block = &frame.blocks[name];
            let is_same = timeline
                .before(index)
                .is_some_and(|before| Arc::ptr_eq(&before.blocks[name], block));
            let gates_moved = name == BlockName::View && frame.resent.contains(&BlockName::Tools);
            if is_same && !gates_moved {
                continue;
            }
            let mut in_block = bad_text::find(block, name, prose);
            in_block.extend(self.outside.find(block, name, index));
            // A stale view was written for other gates.
            if name == BlockName::View && !frame.stale {
                in_block.extend(tool_names::find(block, &timeline.agent, &frame.open_tools));
            }
            let in_block: Vec<_> = in_block
                .into_iter()
                .map(|problem| problem.or_at(timeline.agent.view.as_ref()))
                .collect();
            // A problem belongs to the step at which it enters the prompt.
            let standing = &mut self.standing[name as usize];
            problems.extend(
                in_block
                    .iter()
                    .filter(|problem| !standing.contains(problem))
                    .cloned(),
            );
            *standing = in_block;
            problems.extend(static_changed::find(timeline, index, name));
        }
        self.found
            .extend(problems.into_iter().map(|problem| (index, problem)));
    }
}

impl Review {
    /// Each problem once, with the first step that has it, the gravest first.
    pub fn distinct(&self) -> Vec<(usize, &Problem)> {
        let mut seen = HashSet::new();
        let mut distinct = Vec::new();
        for (step, problems) in self.steps.iter().enumerate() {
            for problem in problems {
                if seen.insert(problem) {
                    distinct.push((step, problem));
                }
            }
        }
        distinct.sort_by_key(|(_, problem)| problem.severity);
        distinct
    }

    pub fn has_errors(&self) -> bool {
        self.steps.iter().flatten().any(Problem::is_error)
    }
}
