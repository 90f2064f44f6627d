//! `history-rewritten`: an earlier message was trimmed, edited or dropped. The remedy only ever adds to the history.

use std::collections::{HashMap, HashSet};

use super::Fault;
use super::draft::ContentBlock;
use super::pairs::{Evidence, MessageChange, after_last_reply};
use crate::base::Rule;
use crate::billing::Counter;
use crate::billing::miss::fork::{Relation, is_edit_of};
use crate::billing::segment::{SegmentKind, WEIGHT_OF_TOKEN};

/// No history grows for ever. The remedy lets a trim happen once the history has this many tokens, or this many blocks
/// more than twice the logged request's.
const MOST_TOKENS: u64 = 150_000;
const SPARE_BLOCKS: usize = 64;
/// How many blocks are compared to find where an earlier request's history ends in a later one.
const BLOCKS_MATCHED: usize = 8;
/// A cut that takes this share of the history is what the remedy asks for, unless one comes at every turn.
const LARGE_CUT_PERCENT: u64 = 40;

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    // By request, its messages as they would be had nothing been rewritten.
    let mut unbroken: HashMap<usize, Vec<ContentBlock>> = HashMap::new();
    let mut occurrences = Vec::new();
    let mut first = None;
    let large_cuts = large_cuts(evidence);
    for (pair, earlier, later) in evidence.within_calls() {
        if large_cuts.contains(&pair.later) {
            continue;
        }
        let (old, new) = (&earlier.messages, &later.messages);
        let (old_end, new_start) = if pair.change == Some(MessageChange::History) {
            let block = &old[pair.shared];
            occurrences.push(pair.occurrence(Some(block), new.get(pair.shared)));
            first.get_or_insert_with(|| {
                (
                    evidence.path(pair.earlier, block.position),
                    what_became_of(block, new.get(pair.shared)),
                )
            });
            seam(old, new).unwrap_or((old.len(), pair.shared))
        } else if unbroken.contains_key(&pair.earlier)
            && matches!(pair.relation, Relation::Extends | Relation::DropsTail)
        {
            (pair.shared, pair.shared)
        } else {
            continue;
        };
        let kept = unbroken.get(&pair.earlier).unwrap_or(old);
        let messages = joined(
            &kept[..kept.len().saturating_sub(old.len() - old_end)],
            new,
            new_start,
        );
        let weight: u64 = messages.iter().map(|block| block.weight).sum();
        if weight <= MOST_TOKENS * WEIGHT_OF_TOKEN && messages.len() <= 2 * new.len() + SPARE_BLOCKS
        {
            unbroken.insert(pair.later, messages);
        }
    }
    let Some((place, fate)) = first else {
        return Vec::new();
    };
    vec![Fault {
        rule: Rule::HistoryRewritten,
        occurrences,
        sentence: format!("{place} was {fate} after it had been sent, so the history from there on is not read from the cache"),
        place,
        remedy: "send earlier messages again unchanged; when the history must shrink, cut much of it at once".to_owned(),
        edit: Box::new(move |index, draft, _| {
            if let Some(messages) = unbroken.get(&index) {
                draft.messages.clone_from(messages);
            }
        }),
    }]
}

/// The requests whose history was cut as it should be: by much, and seldom.
fn large_cuts(evidence: &Evidence) -> HashSet<usize> {
    let rewritten = || {
        let pairs = evidence.within_calls();
        pairs.filter(|(pair, ..)| pair.change == Some(MessageChange::History))
    };
    let (earliers, laters): (HashSet<usize>, HashSet<usize>) = rewritten()
        .map(|(pair, ..)| (pair.earlier, pair.later))
        .unzip();
    let weight = |blocks: &[ContentBlock]| blocks.iter().map(|block| block.weight).sum::<u64>();
    let mut cuts = HashSet::new();
    for (pair, earlier, later) in rewritten() {
        let (old, new) = (&earlier.messages, &later.messages);
        let (old_end, new_start) = seam(old, new).unwrap_or((old.len(), pair.shared));
        let is_large =
            100 * weight(&new[..new_start]) <= (100 - LARGE_CUT_PERCENT) * weight(&old[..old_end]);
        if is_large && !laters.contains(&pair.earlier) && !earliers.contains(&pair.later) {
            cuts.insert(pair.later);
        }
    }
    cuts
}

fn what_became_of(old: &ContentBlock, new: Option<&ContentBlock>) -> &'static str {
    match new.filter(|new| new.kind == old.kind) {
        Some(new)
            if matches!(old.kind, SegmentKind::Text { .. })
                && !is_edit_of(&old.text, &new.text) =>
        {
            "dropped or replaced"
        }
        Some(new) if new.text.len() < old.text.len() => "trimmed",
        Some(_) => "edited",
        None => "dropped",
    }
}

/// Where the earlier history ends, and where the later request's new messages start. None if they cannot be lined up.
fn seam(old: &[ContentBlock], new: &[ContentBlock]) -> Option<(usize, usize)> {
    let is_same = |(old, new): &(&ContentBlock, &ContentBlock)| match &old.kind {
        SegmentKind::Call { id, .. } | SegmentKind::Result { id, .. } if !id.is_empty() => {
            old.kind == new.kind
        }
        _ => old.fingerprint == new.fingerprint,
    };
    // The earlier request may end in passing text, which no later one has.
    [Some(old.len()), after_last_reply(old)]
        .into_iter()
        .flatten()
        .find_map(|old_end| {
            let matched = |new_end: usize| {
                let backwards = old[..old_end].iter().rev().zip(new[..new_end].iter().rev());
                backwards.take(BLOCKS_MATCHED).take_while(is_same).count()
            };
            // Of equal matches the last wins, but the very end only if nothing else does: a request usually adds something.
            let ends = std::iter::once(new.len()).chain(1..new.len());
            let new_start = ends
                .max_by_key(|end| matched(*end))
                .filter(|end| matched(*end) > 0)?;
            Some((old_end, new_start))
        })
}

/// The kept history, then the new messages. A marker that the request had on its own history goes to the kept one's end.
fn joined(kept: &[ContentBlock], new: &[ContentBlock], new_start: usize) -> Vec<ContentBlock> {
    let mut messages = kept.to_vec();
    messages.iter_mut().for_each(|block| block.marker = None);
    if let Some(last) = messages.last_mut() {
        last.marker = new[..new_start].iter().find_map(|block| block.marker);
    }
    messages.extend_from_slice(&new[new_start..]);
    messages
}
