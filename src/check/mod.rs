//! What is wrong with a played call: its own problems, the rules on its text, and its expectations.

mod bad_text;
pub mod coverage;
mod expectation;
mod outside_text;
mod tool_names;
pub mod transcript;

use std::collections::HashSet;
use std::sync::Arc;

use self::bad_text::Prose;
use self::outside_text::OutsideText;
use crate::base::{Problem, Rule, words};
use crate::billing::{Ledger, Standing};
use crate::call::Timeline;
use crate::script::{BlockName, Kind};

pub use expectation::outcome_of;

/// The date of a checked call that names none, so that a check says the same on every day. It is a Monday.
pub const CHECK_DATE: jiff::civil::Date = jiff::civil::date(2026, 1, 5);

/// The problems of each step.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub steps: Vec<Vec<Problem>>,
}

impl Review {
    /// Without a ledger, the rules that count tokens are left out.
    pub fn of(timeline: &Timeline, ledger: Option<&Ledger>) -> Review {
        let mut prose = Prose::of(timeline);
        let mut outside = OutsideText::of(&timeline.script);
        let mut standing: [Vec<Problem>; 4] = Default::default();
        let steps = timeline.frames.iter().enumerate().map(|(index, frame)| {
            let mut problems = frame.problems.clone();
            for name in BlockName::ALL {
                let block = &frame.blocks[name];
                let before = timeline.before(index);
                let gates_moved =
                    name == BlockName::View && frame.resent.contains(&BlockName::Tools);
                if !gates_moved
                    && before.is_some_and(|before| Arc::ptr_eq(&before.blocks[name], block))
                {
                    continue;
                }
                let mut found = bad_text::find(block, name, &mut prose);
                found.extend(outside.find(block, name, index));
                if name == BlockName::View {
                    found.extend(tool_names::find(block, &timeline.agent, &frame.open_tools));
                }
                let found: Vec<_> = found
                    .into_iter()
                    .map(|problem| problem.or_at(timeline.agent.view.as_ref()))
                    .collect();
                // A problem belongs to the step at which it enters the prompt.
                problems.extend(
                    found
                        .iter()
                        .filter(|problem| !standing[name as usize].contains(problem))
                        .cloned(),
                );
                standing[name as usize] = found;
                problems.extend(static_changed(timeline, index, name));
            }
            problems.extend(expectation::unmet(timeline, index, ledger));
            problems.extend(
                ledger
                    .filter(|_| index == 0)
                    .and_then(|ledger| below_minimum(timeline, ledger)),
            );
            problems
        });
        Review {
            steps: steps.collect(),
        }
    }

    /// Each problem once, with the first step that has it, the gravest first.
    pub fn distinct(&self) -> Vec<(usize, &Problem)> {
        let all = self
            .steps
            .iter()
            .enumerate()
            .flat_map(|(step, problems)| problems.iter().map(move |found| (step, found)));
        let mut seen = HashSet::new();
        let mut distinct: Vec<_> = all.filter(|(_, problem)| seen.insert(*problem)).collect();
        distinct.sort_by_key(|(_, problem)| problem.severity);
        distinct
    }

    pub fn has_errors(&self) -> bool {
        self.steps.iter().flatten().any(Problem::is_error)
    }
}

fn static_changed(timeline: &Timeline, index: usize, name: BlockName) -> Option<Problem> {
    let is_by_design =
        index == 0 || name == BlockName::View || timeline.frames[index].kind == Kind::Channel;
    let was_unrendered = timeline
        .before(index)
        .is_some_and(|before| before.stale && before.blocks.text(name).is_empty());
    (!is_by_design && !was_unrendered && timeline.text_changed(index, name)).then(|| {
        Problem::new(
            Rule::StaticChanged,
            format!("`{name}` changed mid-call, so all that follows it is billed again"),
        )
        .hint("move the text that changes into the view")
        .or_at(timeline.agent.view.as_ref())
        .or_at(timeline.script.place_of(index).as_ref())
    })
}

fn below_minimum(timeline: &Timeline, ledger: &Ledger) -> Option<Problem> {
    let (opening, model) = (ledger.steps.first()?, &ledger.model);
    let verdict = match opening.standing {
        Standing::Under => "under",
        Standing::TooClose => "too close to call against",
        Standing::Over => return None,
    };
    let (tokens, minimum) = (
        words::grouped(opening.static_tokens),
        words::grouped(model.minimum),
    );
    let message = format!(
        "the static region, {}{tokens} tokens, is {verdict} the {minimum} that {} needs to cache it",
        model.approx(),
        model.name
    );
    let problem = Problem::new(Rule::BelowMinimum, message)
        .hint("a longer knowledge page can make a call cheaper");
    Some(problem.or_at(timeline.agent.view.as_ref()))
}
