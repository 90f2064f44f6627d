//! Gathers the problems of each step: the play's own, those in the prompt's text, and the rest of
//! the rules.

use std::collections::HashSet;
use std::sync::Arc;

use super::bad_text::Prose;
use super::findings::Findings;
use super::new_block::NewBlock;
use super::outside_text::OutsideText;
use super::rules::{BLOCK_RULES, CALL_RULES};
use super::{always, static_changed};
use crate::base::Problem;
use crate::billing::Ledger;
use crate::script::{BlockName, Kind};
use crate::timeline::Timeline;

/// What is wrong with a call or a log.
#[derive(Clone, Debug, Default)]
pub struct Review {
    /// The problems of each step.
    pub steps: Vec<Vec<Problem>>,
    pub findings: Findings,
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
    /// The `[[always]]` rules that those frames break. Like an `expect`, they are what the author asks of the call.
    broken: Vec<(usize, Problem)>,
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
            let broken = always::broken_at(timeline, index, &timeline.config.always);
            self.broken
                .extend(broken.into_iter().map(|problem| (index, problem)));
        }
        self.last = Some(timeline.clone());

        let mut steps = vec![Vec::new(); timeline.frames.len()];
        if let Some(golden) = &timeline.script.origin.golden {
            steps[0].clone_from(&golden.notes);
        }
        let of_the_call = CALL_RULES.iter().flat_map(|rule| rule(timeline, ledger));
        // A real call was made on an earlier agent, so only what its author expects of it can fail.
        let of_the_play =
            self.found
                .iter()
                .map(|(index, problem)| match timeline.script.is_imported() {
                    true => (*index, problem.as_note()),
                    false => (*index, problem.clone()),
                });
        for (index, problem) in of_the_play.chain(of_the_call) {
            // Lines are given last, as steps move in their file while their frames stay.
            steps[index].push(problem.or_at(timeline.script.place_of(index).as_ref()));
        }
        for (index, problem) in &self.broken {
            steps[*index].push(problem.clone());
        }
        for (index, problems) in steps.iter_mut().enumerate() {
            problems.retain(|problem| !timeline.expects(index, problem));
        }
        Review {
            steps,
            findings: Findings::default(),
        }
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

    fn read_frame<'t>(&mut self, timeline: &'t Timeline, index: usize, prose: &mut Prose<'t>) {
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
            let mut new = NewBlock {
                timeline,
                step: index,
                name,
                text: block,
                prose,
                outside: &mut self.outside,
            };
            let in_block: Vec<_> = BLOCK_RULES
                .iter()
                .flat_map(|rule| rule(&mut new))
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

    /// The same with the findings, for a front end that lists only problems. One that a rule has said already gives that
    /// problem its price.
    pub fn with_findings(&self, ledger: Option<&Ledger>) -> Vec<(usize, Problem)> {
        let distinct = self.distinct().into_iter();
        let mut problems: Vec<_> = distinct
            .map(|(step, problem)| (step, problem.clone()))
            .collect();
        let of_rules = problems.len();
        for finding in &self.findings.list {
            let mut note = finding.as_note();
            if let (Some(hint), Some(first)) = (&mut note.hint, self.findings.of_the_first) {
                hint.push_str(&format!(" in the first {first} requests"));
            }
            match problems[..of_rules]
                .iter_mut()
                .find(|(_, problem)| finding.is_said_by(problem))
            {
                Some((_, problem)) => problem.hint = note.hint,
                None => {
                    let first = ledger.map(|ledger| ledger.request(finding.occurrences[0].request));
                    problems.push((first.map_or(0, |entry| entry.exchange.step), note));
                }
            }
        }
        problems
    }

    pub fn has_errors(&self) -> bool {
        self.steps.iter().flatten().any(Problem::is_error)
    }
}
