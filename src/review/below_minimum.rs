//! `below-minimum`: the static region is too short for the model to cache it.

use crate::base::{Problem, Rule, words};
use crate::billing::{AgainstMinimum, Ledger};
use crate::timeline::Timeline;

pub fn find(timeline: &Timeline, ledger: Option<&Ledger>) -> Vec<(usize, Problem)> {
    // An app is told only where it would pay, which a finding does.
    let Some(ledger) = ledger.filter(|_| !timeline.is_captured()) else {
        return Vec::new();
    };
    let opening = ledger.at(0);
    let verdict = match opening.against_minimum() {
        AgainstMinimum::Under => "under",
        AgainstMinimum::TooClose => "too close to call against",
        AgainstMinimum::Over => return Vec::new(),
    };
    let model = &ledger.model;
    let message = format!(
        "the static region, {} tokens, is {verdict} the {} that {} needs to cache it",
        model.tokens(opening.static_tokens()),
        words::grouped(model.minimum),
        model.name
    );
    let problem = Problem::new(Rule::BelowMinimum, message)
        .hint("a longer knowledge page can make a call cheaper")
        .or_at(timeline.knowledge_place.as_ref());
    vec![(0, problem.or_at(timeline.agent.view.as_ref()))]
}
