//! Markers that are missing or in the wrong place: `no-marker`, `unmarked-tail`, `marker-on-passing-text` and
//! `out-of-reach`.

use std::collections::{HashMap, HashSet};

use super::draft::{ContentBlock, Draft};
use super::pairs::{Evidence, Pair, Tie};
use super::{Edit, Fault, Occurrence};
use crate::base::Rule;
use crate::base::words::counted;
use crate::billing::cache::{LOOK_BACK, blocks_between};
use crate::billing::miss::fork::Relation;
use crate::billing::model::CacheKind;
use crate::billing::segment::WEIGHT_OF_TOKEN;
use crate::billing::{Cause, Counter, Entry};

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let passing = passing_blocks(evidence);
    let faults = [
        no_marker(evidence, &passing),
        unmarked_tail(evidence, &passing),
        on_passing_text(evidence, &passing),
        on_first_turn(evidence),
        out_of_reach(evidence),
    ];
    faults.into_iter().flatten().collect()
}

fn shows_markers(entry: &Entry) -> bool {
    entry.model.takes_markers() && !entry.exchange.markers_lost
}

/// Whether the provider marks the newest input by itself.
fn is_self_marking(entry: &Entry) -> bool {
    entry.model.cache == CacheKind::Breakpoints && !entry.sent.request.explicit_only
}

fn marked_pairs<'e>(
    evidence: &'e Evidence,
) -> impl Iterator<Item = (&'e Pair, &'e Draft, &'e Draft)> {
    // No app can know that a turn will be revised.
    evidence.on_one_model().filter(|(pair, ..)| {
        pair.tie != Tie::SameTurn && shows_markers(evidence.requests[pair.earlier])
    })
}

/// For each request, how many blocks at its end no later request starts with.
fn passing_blocks(evidence: &Evidence) -> Vec<usize> {
    let mut passing: Vec<Option<usize>> = vec![None; evidence.drafts.len()];
    for (pair, earlier, _) in evidence.within_calls() {
        if matches!(pair.relation, Relation::Extends | Relation::DropsTail) {
            let dropped = earlier.messages.len() - pair.shared;
            passing[pair.earlier] =
                Some(passing[pair.earlier].map_or(dropped, |known| known.min(dropped)));
        }
    }
    // An app cannot know that a request is a conversation's last, so that one is marked as the one before it was.
    for (pair, earlier, later) in evidence.on_one_model() {
        if pair.relation != Relation::Branches || pair.tie == Tie::SameTurn {
            passing[pair.later] = passing[pair.later].or(passing[pair.earlier]);
            continue;
        }
        for (index, draft) in [(pair.earlier, earlier), (pair.later, later)] {
            passing[index].get_or_insert(draft.messages.len() - pair.shared);
        }
    }
    passing.into_iter().map(Option::unwrap_or_default).collect()
}

/// Marks the last block that stays, in these requests.
fn mark_what_stays(requests: impl Iterator<Item = usize>, passing: &[usize]) -> Edit {
    let passing: HashMap<usize, usize> = requests.map(|index| (index, passing[index])).collect();
    Box::new(move |index, draft, _| {
        if let Some(passing) = passing.get(&index) {
            draft.mark_before_last(*passing);
        }
    })
}

/// Every request of the apps in which a fault was seen.
fn of_same_apps(evidence: &Evidence, occurrences: &[Occurrence]) -> impl Iterator<Item = usize> {
    let apps: HashSet<usize> = occurrences
        .iter()
        .map(|occurrence| evidence.origins[occurrence.request])
        .collect();
    (0..evidence.drafts.len()).filter(move |index| apps.contains(&evidence.origins[*index]))
}

fn no_marker(evidence: &Evidence, passing: &[usize]) -> Option<Fault> {
    let lacks_one = |entry: &Entry| {
        entry.cause() == Some(Cause::NoMarker) && entry.bill.total >= entry.model.minimum
    };
    // A marker on an agent's only request would be wasted.
    let repeating: HashSet<usize> = evidence
        .pairs
        .iter()
        .map(|pair| evidence.origins[pair.later])
        .collect();
    let lacking: Vec<usize> = (0..evidence.drafts.len())
        .filter(|index| {
            lacks_one(evidence.requests[*index]) && repeating.contains(&evidence.origins[*index])
        })
        .collect();
    let first = *lacking.first()?;
    let draft = &evidence.drafts[first];
    let block = draft.system.last().or(draft.blocks().next_back())?;
    let field = draft.model.cache.marker_style()?.field();
    let (mark_tail, unmarked) = (
        mark_what_stays(lacking.iter().copied(), passing),
        lacking.clone(),
    );
    Some(Fault {
        rule: Rule::NoMarker,
        occurrences: lacking.into_iter().map(Occurrence::of).collect(),
        place: evidence.path(first, block.position),
        sentence: "there is no cache marker, so nothing is cached".to_owned(),
        remedy: format!(
            "put `{field}` on the end of the system text, and on the last message that the next request keeps"
        ),
        edit: Box::new(move |index, draft, counter| {
            if unmarked.binary_search(&index).is_ok() {
                draft.mark_static_end();
                mark_tail(index, draft, counter);
            }
        }),
    })
}

fn unmarked_tail(evidence: &Evidence, passing: &[usize]) -> Option<Fault> {
    let mut occurrences = Vec::new();
    let mut most = 0;
    for (pair, earlier, later) in marked_pairs(evidence) {
        let Some(marked) = earlier
            .blocks()
            .rev()
            .position(|block| block.marker.is_some())
        else {
            continue;
        };
        // The blocks after the last marker that the later request has too, counted back from the last shared message.
        let unchanged = marked.saturating_sub(earlier.messages.len() - pair.shared);
        let shared = later
            .blocks()
            .rev()
            .skip(later.messages.len() - pair.shared);
        let tail: Vec<&ContentBlock> = shared.take(unchanged).collect();
        if let Some(first) = tail
            .last()
            .filter(|_| !is_self_marking(evidence.requests[pair.earlier]))
        {
            occurrences.push(Occurrence::at(pair.later, first.position));
            most = most.max(tail.iter().map(|block| block.weight).sum::<u64>() / WEIGHT_OF_TOKEN);
        }
    }
    let first = occurrences.first()?;
    let tokens = evidence.requests[first.request].model.tokens(most);
    Some(Fault {
        rule: Rule::UnmarkedTail,
        place: evidence.place(first, "messages"),
        sentence: format!(
            "up to {tokens} unchanged tokens lie after the last marker, and are billed in full again"
        ),
        remedy: "also mark the last block that the next request keeps".to_owned(),
        edit: mark_what_stays(of_same_apps(evidence, &occurrences), passing),
        occurrences,
    })
}

/// The earlier request's first marked block that the later one lacks, unless the end of what they share is marked too.
fn wasted_marker<'e>(
    evidence: &Evidence,
    pair: &Pair,
    earlier: &'e Draft,
) -> Option<&'e ContentBlock> {
    let dropped = &earlier.messages[pair.shared..];
    let last_shared = earlier.blocks().rev().nth(dropped.len())?;
    let self_marked = || {
        dropped
            .iter()
            .rfind(|block| block.is_input() && is_self_marking(evidence.requests[pair.earlier]))
    };
    let wasted = dropped
        .iter()
        .find(|block| block.marker.is_some())
        .or_else(self_marked);
    wasted.filter(|_| last_shared.marker.is_none())
}

fn on_passing_text(evidence: &Evidence, passing: &[usize]) -> Option<Fault> {
    let mut occurrences = Vec::new();
    let mut first = None;
    let drops_tail =
        |pair: &Pair| pair.tie == Tie::SameCall && pair.relation == Relation::DropsTail;
    for (pair, earlier, later) in marked_pairs(evidence).filter(|(pair, ..)| drops_tail(pair)) {
        if let Some(block) = wasted_marker(evidence, pair, earlier) {
            first.get_or_insert((pair.earlier, block));
            // Where the message stays in part, it is the rest that is to be quoted.
            let stored = later.messages.get(pair.shared);
            let stored =
                stored.filter(|new| new.kind == block.kind && block.text.contains(&*new.text));
            occurrences.push(Occurrence {
                segment: None,
                ..pair.occurrence(Some(block), stored).with_clue(&block.text)
            });
        }
    }
    let (request, block) = first?;
    let place = evidence.path(request, block.position);
    let field = evidence.drafts[request].model.cache.marker_style()?.field();
    let (sentence, remedy) = match block.marker {
        Some(_) => (
            format!(
                "the markers from {place} on are on text that the next request lacks, so what they write is never read"
            ),
            "mark the last message that stays, and leave the passing text after it unmarked"
                .to_owned(),
        ),
        None => (
            format!(
                "the provider caches up to the end of {place}, which the next request lacks, so what it writes is never read"
            ),
            format!("put `{field}` on the last message that stays"),
        ),
    };
    Some(Fault {
        rule: Rule::MarkerOnPassingText,
        sentence,
        place,
        remedy,
        edit: mark_what_stays(of_same_apps(evidence, &occurrences), passing),
        occurrences,
    })
}

/// Conversations start alike, and every marker lies past the point where they part.
fn on_first_turn(evidence: &Evidence) -> Option<Fault> {
    let mut occurrences = Vec::new();
    let mut ends = HashSet::new();
    let mut places = None;
    for (pair, earlier, later) in
        marked_pairs(evidence).filter(|(pair, ..)| pair.relation == Relation::Branches)
    {
        let Some(block) = wasted_marker(evidence, pair, earlier) else {
            continue;
        };
        let Some(end) = later.blocks().rev().nth(later.messages.len() - pair.shared) else {
            continue;
        };
        let entry = evidence.requests[pair.later];
        let shared = entry.sent.request.tokens_at(end.position + 1);
        // They may also share a greeting, which is no loss to speak of.
        if shared >= entry.model.minimum && entry.bill.read < shared - shared / 10 {
            places.get_or_insert_with(|| {
                (
                    evidence.path(pair.earlier, block.position),
                    evidence.path(pair.later, end.position),
                )
            });
            occurrences.push(pair.occurrence(Some(block), None));
            ends.insert(end.key());
        }
    }
    let (place, end) = places?;
    Some(Fault {
        rule: Rule::MarkerOnPassingText,
        occurrences,
        sentence: format!(
            "the cached prefix ends at {place}, which other conversations lack, so the start that they share is never read"
        ),
        place,
        remedy: format!("put a marker on {end}, the last block that conversations share"),
        edit: Box::new(move |_, draft, _| {
            if let Some(block) = draft.blocks_mut().find(|block| ends.contains(&block.key())) {
                block.marker.get_or_insert(false);
            }
        }),
    })
}

fn out_of_reach(evidence: &Evidence) -> Option<Fault> {
    let mut occurrences = Vec::new();
    // By request, how many of its blocks lie after the cached prefix.
    let mut new_blocks = HashMap::new();
    let mut farthest = 0;
    for (pair, _, later) in marked_pairs(evidence) {
        let entry = evidence.requests[pair.later];
        let cached = evidence.requests[pair.earlier].sent.cached_position;
        let request = &entry.sent.request;
        let next = request
            .markers
            .iter()
            .map(|marker| marker.position)
            .find(|position| *position > cached);
        let next = next.or(is_self_marking(entry).then_some(request.len()));
        if let Some(next) = next.filter(|_| entry.cause() == Some(Cause::OutOfReach)) {
            farthest = farthest.max(blocks_between(request, cached, next));
            occurrences.push(Occurrence::at(pair.later, cached - 1));
            new_blocks.insert(
                pair.later,
                later
                    .blocks()
                    .filter(|block| block.position >= cached)
                    .count(),
            );
        }
    }
    let place = evidence.place(occurrences.first()?, "messages");
    Some(Fault {
        rule: Rule::OutOfReach,
        occurrences,
        sentence: format!(
            "the next marker is {} after the cached prefix, which ends at {place}, and a read looks back only {LOOK_BACK}",
            counted(farthest, "block")
        ),
        place,
        remedy: "add a marker in between: keep one where the request before had its last"
            .to_owned(),
        edit: Box::new(move |index, draft, _| {
            if let Some(block) = new_blocks
                .get(&index)
                .and_then(|new| draft.blocks_mut().rev().nth(*new))
            {
                block.marker.get_or_insert(false);
            }
        }),
    })
}
