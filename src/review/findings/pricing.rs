//! Makes findings of the faults that are worth acting on, each with what its remedy saves.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::choice::{Chooser, Set};
use super::pairs::Evidence;
use super::replay::Replay;
use super::{Fault, Finding, Findings, is_wrong_text};
use crate::base::Rule;
use crate::billing::{Counter, Entry, tidy};

/// Each fault costs a few replays. Past this many, those that strike the fewest requests are left out.
const MOST_FAULTS: usize = 24;
const _: () = assert!(MOST_FAULTS <= Set::CAPACITY);
/// A remedy is worth a word if it saves this share of its conversations' cost, or this share of its own requests'.
const OF_CONVERSATIONS: f64 = 0.02;
const OF_REQUESTS: f64 = 0.25;

pub fn price(evidence: &Evidence, mut faults: Vec<Fault>, counter: &mut Counter) -> Findings {
    for fault in &mut faults {
        fault
            .occurrences
            .sort_by_key(|occurrence| occurrence.request);
        fault
            .occurrences
            .dedup_by_key(|occurrence| occurrence.request);
    }
    // No cache holds a time that is new, so where one is read past, it is the record that is wrong.
    let clocks = faults.iter().filter(|fault| fault.rule == Rule::Clock);
    let misrecorded = clocks.flat_map(|fault| &fault.occurrences);
    let misrecorded = HashSet::from_iter(misrecorded.map(|occurrence| occurrence.request));
    faults.retain(|fault| !is_belied(evidence, fault, &misrecorded));
    let faults = most_frequent(faults, |fault| {
        (is_wrong_text(fault.rule), fault.occurrences.len())
    });
    if faults.is_empty() {
        return Findings::default();
    }
    let replay = Replay::of(&evidence.requests, counter);
    let mut chooser = Chooser {
        floors: floors(evidence, &faults, &replay),
        faults: &faults,
        replay: &replay,
        counter,
        known: HashMap::new(),
    };
    let advised = chooser.choose();
    let together = chooser.saving(advised).dollars;

    let approx = evidence.requests.iter().map(|entry| entry.model.approx());
    let approx = approx.max().unwrap_or_default();
    let mut list = Vec::new();
    for (index, fault) in faults.iter().enumerate() {
        if !advised.has(index) && !is_wrong_text(fault.rule) {
            continue;
        }
        let alone = chooser.saving(Set::of([index]));
        // The others may lose money without it, and nobody would apply them then.
        let added = (advised.has(index) && alone.dollars <= 0.0)
            .then(|| tidy(together - chooser.saving(advised.without(index)).dollars.max(0.0)));
        // What these remedies add to a request is not in the log.
        let is_replayed = !matches!(fault.rule, Rule::RepliesMissing | Rule::StaleDate);
        let any = |holds: fn(&Entry) -> bool| is_replayed && struck(evidence, fault).any(holds);
        let is_priced = any(|entry| entry.bill.cost.is_some());
        list.push(Finding {
            rule: fault.rule,
            source: None,
            approx,
            occurrences: fault.occurrences.clone(),
            place: fault.place.clone(),
            sentence: fault.sentence.clone(),
            remedy: fault.remedy.clone(),
            saving: is_priced.then_some(alone.dollars),
            saving_with_others: added.filter(|added| is_priced && *added > 0.0),
            tokens_saved: any(|entry| !entry.exchange.markers_lost).then_some(alone.tokens),
        });
    }
    list.sort_by(Finding::order);
    Findings {
        list,
        saving_together: (advised.len() > 1 && together > 0.0).then_some(together),
        of_the_first: None,
    }
}

/// Those that stay keep their order, which is that in which their remedies are applied.
pub fn most_frequent<T, K: Ord>(
    faults: impl IntoIterator<Item = T>,
    requests_struck: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut numbered: Vec<(usize, T)> = faults.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, fault)| Reverse(requests_struck(fault)));
    numbered.truncate(MOST_FAULTS);
    numbered.sort_by_key(|(number, _)| *number);
    numbered.into_iter().map(|(_, fault)| fault).collect()
}

fn struck<'e>(evidence: &'e Evidence, fault: &'e Fault) -> impl Iterator<Item = &'e Entry> {
    let occurrences = fault.occurrences.iter();
    occurrences.map(|occurrence| evidence.requests[occurrence.request])
}

/// Whether the provider recorded a read of what the fault is predicted to lose, as where a gateway adds the markers.
fn is_belied(evidence: &Evidence, fault: &Fault, misrecorded: &HashSet<usize>) -> bool {
    let was_read = |request: &usize| {
        let entry = evidence.requests[*request];
        let recorded = entry.usage().and_then(|usage| usage.read);
        // "Never read" is not said over any recorded read.
        (fault.rule == Rule::NeverRead || !misrecorded.contains(request))
            && recorded.is_some_and(|read| read > entry.bill.read.midpoint(entry.bill.total))
    };
    let requests = fault
        .occurrences
        .iter()
        .map(|occurrence| occurrence.request);
    !is_wrong_text(fault.rule)
        && fault.rule != Rule::AskedTwice
        && 2 * requests.filter(was_read).count() >= fault.occurrences.len()
}

fn floors(evidence: &Evidence, faults: &[Fault], replay: &Replay) -> Vec<f64> {
    // An agent's requests that are each a whole conversation count as one.
    let opener = |request: usize| match evidence.is_one_shot(request) {
        true => evidence.origins[request],
        false => evidence.conversations.openers[request],
    };
    let openers = Vec::from_iter((0..evidence.requests.len()).map(opener));
    let mut of_conversation = vec![0.0; openers.len()];
    for (request, opener) in openers.iter().enumerate() {
        of_conversation[*opener] += replay.worth_of(request);
    }
    let floor = |fault: &Fault| {
        // It is listed in any case.
        if is_wrong_text(fault.rule) {
            return 0.0;
        }
        let requests = || fault.occurrences.iter().map(|seen| seen.request);
        let mut counted = HashSet::new();
        let conversations = requests()
            .map(|request| openers[request])
            .filter(|opener| counted.insert(*opener));
        let whole: f64 = conversations.map(|opener| of_conversation[opener]).sum();
        let own: f64 = requests().map(|request| replay.worth_of(request)).sum();
        (whole * OF_CONVERSATIONS).min(own * OF_REQUESTS)
    };
    faults.iter().map(floor).collect()
}
