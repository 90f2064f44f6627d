//! The search. It keeps each candidate that renders a new line or fails in a new way, and varies it.
//!
//! It takes turns at two things: trying every likely change to a kept candidate, and aiming several
//! changes at a line that has not rendered yet. It ends when there is nothing left to do, or at its bound.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use fastrand::Rng;

use super::aim::Aim;
use super::hangs::Hangs;
use super::renderer::{RenderOutcome, Renderer};
use super::rules::RuleAims;
use super::shrink::Shrinker;
use super::space::{Candidate, Space};
use super::worklist::Worklist;
use crate::base::{Place, Problem, Rule};

/// Any number would do. It is fixed so that the same files give the same answer.
const SEED: u64 = 1;
/// After this many aims in a row at candidates that were tried before, there are no others.
const MOST_REPEATS: usize = 500;
/// One line can fail with a new message for each value, which teaches nothing after the first few.
const MOST_FAILURES_A_LINE: usize = 4;

/// The state of one search for candidates that render each line.
pub struct LineSearch<'s, 'v> {
    pub space: &'s Space,
    pub renderer: Renderer<'v>,
    /// Every line of the view that has no clean candidate yet.
    aims: BTreeMap<Place, Aim>,
    rules: RuleAims,
    /// The best candidate so far for each line that has rendered.
    pub best: BTreeMap<Place, Witness>,
    view_lines: BTreeSet<Place>,
    /// Each problem that was met, with the first candidate that had it.
    pub failures: Vec<(Problem, Candidate)>,
    pub hangs: Hangs,

    kept: Vec<(Candidate, Rc<RenderOutcome>)>,
    worklist: Worklist,
    /// How many candidates had been rendered when the last line was reached.
    all_reached_at: Option<usize>,
    /// The bad text that the opening has, which no candidate is blamed for.
    unavoidable: HashSet<Problem>,
    repeats: usize,
    /// The same count, for the aims at rules.
    rule_repeats: usize,
    rng: Rng,
}

/// A candidate that renders a line.
#[derive(Clone)]
pub struct Witness {
    pub candidate: Candidate,
    /// It renders the line with no bad text beside it.
    pub is_clean: bool,
}

impl<'s, 'v> LineSearch<'s, 'v> {
    /// `seeds` are candidates that are worth a try, such as the states of existing calls.
    pub fn new(
        space: &'s Space,
        mut renderer: Renderer<'v>,
        aims: BTreeMap<Place, Aim>,
        rules: RuleAims,
        mut seeds: Vec<Candidate>,
    ) -> Self {
        let opening = Candidate::new();
        for start in [&opening, &space.filled_in()] {
            seeds.extend(rules.under_each(start, space));
        }
        let unavoidable = renderer
            .see(space, &opening)
            .problems
            .iter()
            .cloned()
            .collect();
        LineSearch {
            space,
            renderer,
            view_lines: aims.keys().cloned().collect(),
            aims,
            rules,
            best: BTreeMap::new(),
            failures: Vec::new(),
            hangs: Hangs::default(),
            kept: Vec::new(),
            worklist: Worklist::new(space, seeds),
            all_reached_at: None,
            unavoidable,
            repeats: 0,
            rule_repeats: 0,
            rng: Rng::with_seed(SEED),
        }
    }

    /// How many candidates to render, given the most that may be. Once every line has been reached,
    /// only problems are left to find, and the changes that find most of them come early.
    /// A rule may be broken in any state, so a search with rules goes all the way.
    pub fn bound(&self, most: usize) -> usize {
        match self.all_reached_at {
            Some(tries) if self.rules.conditions.is_empty() => {
                most.min((tries + most / 20).max(most / 7))
            }
            _ => most,
        }
    }

    /// Tries a few more candidates, and gives the lines that now have a better one. `None` when it is over.
    pub fn advance(&mut self) -> Option<Vec<Place>> {
        let due = self.worklist.take_next(self.space);
        let aimed = self.aim();
        let under_a_rule = self.aim_at_a_rule();
        if due.is_none() && aimed.is_none() && under_a_rule.is_none() {
            return None;
        }
        let candidates = due.into_iter().chain(aimed).chain(under_a_rule);
        let improved = candidates
            .flat_map(|candidate| self.attempt(candidate))
            .collect();
        if self.aims.is_empty() {
            self.all_reached_at.get_or_insert(self.renderer.tries());
        }
        Some(improved)
    }

    fn aim(&mut self) -> Option<Candidate> {
        if self.repeats > MOST_REPEATS {
            return None;
        }
        let (line, aim) = self.rng.choice(&self.aims)?;
        // What renders a line nearby has passed the conditions that the two share.
        let distance = |outcome: &RenderOutcome| {
            let same_file = outcome.lines.iter().filter(|other| other.file == line.file);
            same_file
                .map(|other| other.line.abs_diff(line.line))
                .min()
                .unwrap_or(u32::MAX)
        };
        let some = (0..3).filter_map(|_| self.rng.choice(&self.kept));
        let nearest = some.min_by_key(|(_, outcome)| distance(outcome));
        // Until something has rendered, there is only the opening to start from.
        let start = nearest.map(|(start, _)| start.clone()).unwrap_or_default();
        let candidate = aim.change(start, self.space, &mut self.rng);
        let is_repeat =
            self.renderer.has_seen(&candidate) || self.hangs.is_sure_to_hang(&candidate);
        self.repeats = if is_repeat { self.repeats + 1 } else { 0 };
        Some(candidate)
    }

    fn aim_at_a_rule(&mut self) -> Option<Candidate> {
        if self.rules.conditions.is_empty() || self.rule_repeats > MOST_REPEATS {
            return None;
        }
        let kept = self.rng.choice(&self.kept);
        let start = kept.map(|(start, _)| start.clone()).unwrap_or_default();
        let candidate = self.rules.change(start, self.space, &mut self.rng)?;
        let is_repeat =
            self.renderer.has_seen(&candidate) || self.hangs.is_sure_to_hang(&candidate);
        self.rule_repeats = if is_repeat { self.rule_repeats + 1 } else { 0 };
        Some(candidate)
    }

    fn attempt(&mut self, candidate: Candidate) -> Vec<Place> {
        if self.hangs.is_sure_to_hang(&candidate) {
            return Vec::new();
        }
        let is_new = !self.renderer.has_seen(&candidate);
        let outcome = self.renderer.see(self.space, &candidate);
        let holds_a_known_hang = is_new && self.hangs.note(&candidate, outcome.was_costly);
        if outcome.was_costly {
            if !holds_a_known_hang {
                self.note_hang(candidate);
            }
            return Vec::new();
        }
        for problem in &outcome.problems {
            self.note_failure(problem, &candidate);
        }
        let is_clean = self.is_clean(&outcome);
        let mut improved = Vec::new();
        for line in outcome.lines.iter() {
            let is_better = self.best.get(line).is_none_or(|best| {
                (is_clean && !best.is_clean)
                    || (is_clean == best.is_clean && candidate.len() < best.candidate.len())
            });
            if is_better && self.view_lines.contains(line) {
                self.note_line(line, &candidate, &outcome);
                improved.push(line.clone());
            }
        }
        improved
    }

    pub fn is_clean(&self, outcome: &RenderOutcome) -> bool {
        outcome
            .problems
            .iter()
            .all(|problem| self.unavoidable.contains(problem))
    }

    fn note_line(&mut self, line: &Place, candidate: &Candidate, outcome: &RenderOutcome) {
        // Where bad text can be left out, it is, even if the opening has it too.
        let candidate = self
            .shrinker(&shows_as_well_as(line, outcome))
            .shrink(candidate.clone());
        let outcome = self.renderer.see(self.space, &candidate);
        let is_clean = self.is_clean(&outcome);
        if is_clean {
            self.aims.remove(line);
        }
        self.keep(&candidate);
        self.best.insert(
            line.clone(),
            Witness {
                candidate,
                is_clean,
            },
        );
    }

    /// A failure is often one missing field away from a new line, so it is kept and varied too.
    fn note_failure(&mut self, problem: &Problem, candidate: &Candidate) {
        let at_its_line = || {
            self.failures
                .iter()
                .filter(|(known, _)| is_same_place(known, problem))
        };
        if at_its_line().count() >= MOST_FAILURES_A_LINE
            || at_its_line().any(|(known, _)| known == problem)
        {
            return;
        }
        let candidate = self
            .shrinker(&|outcome| outcome.problems.contains(problem))
            .shrink(candidate.clone());
        self.keep(&candidate);
        self.failures.push((problem.clone(), candidate));
    }

    fn note_hang(&mut self, candidate: Candidate) {
        let cause = self
            .shrinker(&|outcome| outcome.was_costly)
            .shrink(candidate);
        if !self.hangs.causes().any(|known| *known == cause) {
            self.keep(&cause);
            self.hangs.add(cause);
        }
    }

    fn keep(&mut self, candidate: &Candidate) {
        if self.kept.iter().any(|(known, _)| known == candidate) {
            return;
        }
        self.kept
            .push((candidate.clone(), self.renderer.see(self.space, candidate)));
        self.worklist.add_changes_to(candidate, self.space);
        self.worklist
            .add_starts(self.rules.under_each(candidate, self.space));
        (self.repeats, self.rule_repeats) = (0, 0);
    }

    pub fn shrinker<'a>(
        &'a mut self,
        still_shows: &'a dyn Fn(&RenderOutcome) -> bool,
    ) -> Shrinker<'a, 'v> {
        Shrinker {
            space: self.space,
            renderer: &mut self.renderer,
            still_shows,
        }
    }
}

/// A test for outcomes that render the line, and have no problem that this one lacks.
pub fn shows_as_well_as<'a>(
    line: &'a Place,
    outcome: &'a RenderOutcome,
) -> impl Fn(&RenderOutcome) -> bool + 'a {
    move |other| {
        other.lines.contains(line)
            && other
                .problems
                .iter()
                .all(|problem| outcome.problems.contains(problem))
    }
}

pub fn is_same_place(one: &Problem, other: &Problem) -> bool {
    // Several rules can be broken at one line, and their messages hold no values of the search's.
    let is_same_fault = one.rule != Rule::Always || one.message == other.message;
    one.rule == other.rule && one.file == other.file && one.line == other.line && is_same_fault
}
