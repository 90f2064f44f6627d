//! `asked-twice`: a request is dropped for another of the same turn, again and again. The remedy never sends the first.

use std::collections::{HashMap, HashSet};

use super::pairs::{Evidence, Pair, Tie};
use super::{Fault, Occurrence};
use crate::base::Rule;
use crate::base::words::grouped;
use crate::billing::Counter;
use crate::billing::miss::fork::Relation;

/// After this many seconds the first reply has been heard, and the user or a timeout is the cause.
const DROPPED_WITHIN: f64 = 3.0;
/// Callers do interrupt. It is the app's doing if it strikes this many turns, and one turn in this many.
const FEWEST_TURNS: usize = 3;
const ONE_TURN_IN: usize = 3;

/// One app's requests.
#[derive(Default)]
struct Count {
    requests: usize,
    turns: usize,
    turns_struck: usize,
}

/// The later request is a retry or a revision, or it only adds to the turn in a history that does keep its replies.
fn is_same_turn(evidence: &Evidence, pair: &Pair) -> bool {
    let (kept, added) = evidence.drafts[pair.later].messages.split_at(pair.shared);
    let adds_to_it = pair.tie == Tie::SameCall
        && pair.relation == Relation::Extends
        && !evidence.is_composed(pair.later)
        && !added.iter().any(|block| block.is_reply())
        && kept.iter().rev().take(2).any(|block| block.is_reply());
    pair.tie == Tie::SameTurn || adds_to_it
}

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let seconds =
        |pair: &Pair| evidence.drafts[pair.later].time - evidence.drafts[pair.earlier].time;
    // Without times, a retry cannot be told from a request that was dropped.
    if evidence.start.is_none() {
        return Vec::new();
    }
    let mut dropped = Vec::from_iter(
        evidence
            .pairs
            .iter()
            .filter(|pair| is_same_turn(evidence, pair)),
    );
    let repeats: HashSet<usize> = dropped.iter().map(|pair| pair.later).collect();
    let is_repeat = |request: usize| repeats.contains(&request);
    dropped.retain(|pair| pair.is_same_model && seconds(pair) <= DROPPED_WITHIN);
    let mut apps: HashMap<usize, Count> = HashMap::new();
    for (request, app) in evidence.origins.iter().enumerate() {
        let count = apps.entry(*app).or_default();
        count.requests += 1;
        count.turns += usize::from(!is_repeat(request));
    }
    for pair in dropped.iter().filter(|pair| !is_repeat(pair.earlier)) {
        let count = apps.entry(evidence.origins[pair.later]).or_default();
        count.turns_struck += 1;
    }
    apps.retain(|_, count| {
        let is_every_turn = count.turns_struck >= count.turns.max(2);
        is_every_turn || count.turns_struck >= FEWEST_TURNS.max(count.turns.div_ceil(ONE_TURN_IN))
    });
    dropped.retain(|pair| apps.contains_key(&evidence.origins[pair.later]));
    if dropped.is_empty() {
        return Vec::new();
    }

    let occurrence = |pair: &&Pair| {
        let [old, new] = [pair.earlier, pair.later]
            .map(|request| evidence.drafts[request].messages.get(pair.shared));
        Occurrence {
            request: pair.earlier,
            segment: old.map(|block| block.position),
            difference: old.or(new).and(pair.occurrence(old, new).difference),
            clue: Some("preemptive_generation".to_owned()),
        }
    };
    let occurrences: Vec<Occurrence> = dropped.iter().map(occurrence).collect();
    let requests: HashSet<usize> = dropped.iter().map(|pair| pair.earlier).collect();
    let longest = dropped.iter().map(|pair| seconds(pair)).fold(0.0, f64::max);
    let within = match longest.ceil() {
        ..=1.0 => "a second".to_owned(),
        seconds => format!("{seconds} seconds"),
    };
    vec![Fault {
        rule: Rule::AskedTwice,
        place: evidence.place(&occurrences[0], "messages"),
        occurrences,
        sentence: format!(
            "{} of {} requests are followed within {within} by another for the same user turn, and each is billed though its reply is dropped",
            grouped(requests.len() as u64),
            grouped(apps.values().map(|count| count.requests as u64).sum())
        ),
        remedy: "ask once for each turn, when its words and its context are final".to_owned(),
        edit: Box::new(move |index, draft, _| draft.is_dropped = requests.contains(&index)),
    }]
}
