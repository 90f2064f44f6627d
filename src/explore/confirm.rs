//! Turns what the search found into calls, and plays each one before it is reported.

use std::collections::HashMap;
use std::sync::Arc;

use super::existing::ExistingCalls;
use super::renderer::RenderOutcome;
use super::search::{LineSearch, is_same_place, shows_as_well_as};
use super::space::{CallSetup, Candidate};
use super::{Breakage, FoundLine, Recipe};
use crate::agent::call::PlayOptions;
use crate::base::{Cancel, Place, Problem, Rule, Severity};
use crate::review::always;
use crate::script::{BlockName, Script};
use crate::simulate::{Simulation, Simulator};
use crate::timeline::Timeline;

const ONLY_SET: &str = "this state was set, which does not prove that a caller can reach it";

/// Plays calls with no hook and no tool.
pub struct DryRun<'a> {
    pub simulator: &'a mut Simulator,
    pub options: &'a PlayOptions,
    pub cancel: &'a Cancel,
    /// Several lines often have the same smallest call.
    played: HashMap<String, Simulation>,
}

impl<'a> DryRun<'a> {
    pub fn new(simulator: &'a mut Simulator, options: &'a PlayOptions, cancel: &'a Cancel) -> Self {
        DryRun {
            simulator,
            options,
            cancel,
            played: HashMap::new(),
        }
    }

    /// `None` if it did not open, or was cancelled.
    pub fn play(&mut self, call: &Script) -> Option<Simulation> {
        let key = call.to_json();
        if let Some(played) = self.played.get(&key) {
            return Some(played.clone());
        }
        let played = self
            .simulator
            .simulate(Arc::new(call.clone()), self.options, None, self.cancel)
            .ok()?;
        self.simulator.warm_up();
        self.played.insert(key, played.clone());
        Some(played)
    }
}

/// The block in which the call's last step renders the line.
pub fn block_with(line: &Place, timeline: &Timeline) -> Option<BlockName> {
    let last = timeline.last();
    let has_it = |name: &BlockName| last.blocks[*name].places().any(|place| place == line);
    BlockName::ALL
        .into_iter()
        .rev()
        .find(has_it)
        .filter(|_| !last.stale)
}

pub fn finding(
    line: &Place,
    search: &mut LineSearch,
    dry_run: &mut DryRun,
    existing: &ExistingCalls,
    opened: &Arc<Timeline>,
) -> Option<FoundLine> {
    let space = search.space;
    let candidate = search.best.get(line)?.candidate.clone();
    let outcome = search.renderer.see(space, &candidate);
    let still_shows = shows_as_well_as(line, &outcome);
    let candidate = search.shrinker(&still_shows).trim(candidate);
    let candidate = search
        .shrinker(&|outcome| outcome.lines.contains(line))
        .pin(candidate);
    let recipe = Recipe::new(plainest_setup(&candidate, search), opened);
    let timeline = dry_run.play(&recipe.call)?.timeline;
    let block = block_with(line, &timeline)?;

    let mut unsure = candidate;
    unsure.retain(|index, _| space.dimensions[*index].is_unsure);
    Some(FoundLine {
        line: line.clone(),
        text: timeline.last().blocks[block].clone(),
        block,
        is_in_a_call: existing.render(line, Some(&space.setup(&unsure))),
        recipe,
    })
}

/// Each way in which the view breaks, once, with its smallest call.
pub fn breakages(
    search: &mut LineSearch,
    dry_run: &mut DryRun,
    opened: &Arc<Timeline>,
) -> Vec<Breakage> {
    let mut suspects: Vec<(Option<Problem>, Candidate)> = Vec::new();
    for (problem, candidate) in search.failures.clone() {
        suspects.push((Some(problem), candidate));
    }
    suspects.extend(search.hangs.causes().map(|cause| (None, cause.clone())));
    suspects.sort_by_key(|(_, candidate)| candidate.len());

    let at_the_opening = |problem| Breakage {
        problem,
        recipe: Recipe::new(CallSetup::default(), opened),
    };
    let mut found = Vec::from_iter(always::misfits(opened).into_iter().map(at_the_opening));
    for (problem, candidate) in suspects {
        let is_known = |problem: &Problem| {
            found
                .iter()
                .any(|known| is_same_place(&known.problem, problem))
        };
        // A view may fail on a value of the wrong shape. A rule is about what it does render.
        let breaks_a_rule = problem.as_ref().is_some_and(|one| one.rule == Rule::Always);
        if problem.as_ref().is_some_and(is_known)
            || (!breaks_a_rule && rests_on_a_guess(&candidate, search))
        {
            continue;
        }
        let still_shows = |outcome: &RenderOutcome| match &problem {
            Some(problem) => outcome
                .problems
                .iter()
                .any(|other| is_same_place(other, problem)),
            None => outcome.was_costly,
        };
        let candidate = search.shrinker(&still_shows).pin(candidate);
        let recipe = Recipe::new(plainest_setup(&candidate, search), opened);
        let Some(played) = dry_run.play(&recipe.call) else {
            continue;
        };

        // The play's own problem is the one to report: it has the words that `run` will print.
        let is_the_one = |other: &&Problem| match &problem {
            Some(problem) if problem.line.is_some() => is_same_place(other, problem),
            Some(problem) => other.rule == problem.rule,
            None => other.rule == Rule::RenderFailed && played.timeline.last().stale,
        };
        if let Some(confirmed) = played.review.steps.iter().flatten().rfind(is_the_one)
            && !is_known(confirmed)
        {
            let problem = as_reported(confirmed.clone(), &recipe);
            found.push(Breakage { problem, recipe });
        }
    }
    found.sort_by(|one, other| {
        (&one.problem.file, one.problem.line).cmp(&(&other.problem.file, other.problem.line))
    });
    found
}

/// A value of a guessed shape may be one that the author never meant, and a failure on it would be
/// our own. It is trusted only if it is the likeliest guess, and also serves with no problem in
/// some line's smallest candidate.
fn rests_on_a_guess(candidate: &Candidate, search: &mut LineSearch) -> bool {
    let space = search.space;
    let shown: Vec<Candidate> = search
        .best
        .values()
        .map(|best| best.candidate.clone())
        .collect();
    candidate.iter().any(|(index, value)| {
        let dimension = &space.dimensions[*index];
        let is_plain = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        let mut that_need_it = shown.iter().filter(|other| other.contains_key(index));
        let mut serves = || {
            that_need_it.any(|other| {
                let outcome = search
                    .renderer
                    .see(space, &space.with(other, *index, value.clone()));
                outcome.has_rendered && search.is_clean(&outcome)
            })
        };
        dimension.is_guessed && !is_plain && !(dimension.shape.is_first_guess(value) && serves())
    })
}

/// Leaves `typed` out of the call where plain JSON comes to the same.
fn plainest_setup(candidate: &Candidate, search: &mut LineSearch) -> CallSetup {
    let typed = search.renderer.see(search.space, candidate);
    let mut setup = search.space.setup(candidate);
    setup.typed = false;
    let plain = search.renderer.look_at(&setup);
    let same_problems = plain.problems == typed.problems || (plain.was_costly && typed.was_costly);
    setup.typed = plain.text != typed.text || !same_problems;
    setup
}

/// The author has said that a rule holds in every state, so a broken one stays an error.
fn as_reported(mut problem: Problem, recipe: &Recipe) -> Problem {
    if problem.rule != Rule::Always {
        problem.severity = Severity::Warning;
    } else if recipe.setup.fields.is_empty() {
        return problem;
    }
    problem.hint = Some(match problem.hint {
        Some(hint) => format!("{hint}; {ONLY_SET}"),
        None => ONLY_SET.to_owned(),
    });
    problem
}
