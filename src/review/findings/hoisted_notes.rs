//! `context-first`, for notes that pile up in the system text. The remedy leaves each where it was said in the history.
//!
//! Gateways do this to the system messages of a conversation, for an API that has one system text.

use std::collections::HashMap;

use super::Fault;
use super::draft::{ContentBlock, with_markers_of};
use super::pairs::{Evidence, after_last_reply};
use crate::base::Rule;
use crate::base::words::counted;
use crate::billing::Counter;
use crate::billing::miss::fork::Relation;

/// A text that grows once is context like any other.
const FEWEST_GAINS: usize = 2;

/// A request as it would be had nothing been hoisted.
#[derive(Clone)]
struct InPlace {
    system: Vec<ContentBlock>,
    /// Each with the index of the message that it goes ahead of.
    notes: Vec<(usize, ContentBlock)>,
}

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut in_place: HashMap<usize, InPlace> = HashMap::new();
    let mut occurrences = Vec::new();
    for (pair, earlier, later) in evidence.within_calls() {
        if evidence.is_composed(pair.later)
            || !matches!(pair.relation, Relation::Extends | Relation::DropsTail)
        {
            continue;
        }
        let Some(gained) = gained(&earlier.system, &later.system) else {
            continue;
        };
        let mut mended = match in_place.get(&pair.earlier) {
            Some(known) => known.clone(),
            None if gained.is_empty() => continue,
            None => InPlace {
                system: earlier.system.clone(),
                notes: Vec::new(),
            },
        };
        if let Some((block, _)) = gained.first() {
            let old = earlier
                .system
                .iter()
                .find(|old| old.position == block.position);
            occurrences.push(pair.occurrence(old, Some(block)));
        }
        let at = after_last_reply(&later.messages).unwrap_or(pair.shared);
        for (_, text) in gained {
            let note = ContentBlock::after_history(text, &later.model, counter);
            mended.notes.push((at, note));
        }
        in_place.insert(pair.later, mended);
    }
    let most = in_place.values().map(|mended| mended.notes.len()).max();
    if occurrences.len() < FEWEST_GAINS || most < Some(FEWEST_GAINS) {
        return Vec::new();
    }
    vec![Fault {
        rule: Rule::ContextFirst,
        place: evidence.place(&occurrences[0], "system"),
        sentence: format!(
            "the system text gains a note in {}, so the history after it is not read from the cache",
            counted(occurrences.len(), "request")
        ),
        occurrences,
        remedy: "leave each note where it was said in the history".to_owned(),
        edit: Box::new(move |index, draft, _| {
            let Some(InPlace { system, notes }) = in_place.get(&index) else {
                return;
            };
            draft.system = with_markers_of(system, &draft.system);
            for (at, note) in notes.iter().rev() {
                let at = draft.messages.len().min(*at);
                draft.messages.insert(at, note.clone());
            }
        }),
    }]
}

/// What the system text has gained at its end, each with the block that holds it. None if it changed in another way.
fn gained<'d>(
    old: &[ContentBlock],
    new: &'d [ContentBlock],
) -> Option<Vec<(&'d ContentBlock, &'d str)>> {
    let (last, ahead) = old.split_last()?;
    let grown = new.get(ahead.len())?;
    let is_kept = ahead
        .iter()
        .zip(new)
        .all(|(old, new)| old.key() == new.key());
    let more = match grown.key() == last.key() {
        true => "",
        false => grown.text.strip_prefix(&*last.text)?,
    };
    let is_a_note = more.is_empty() || more.starts_with('\n') || last.text.ends_with('\n');
    let in_last = (!more.trim().is_empty()).then(|| (grown, more.trim()));
    let added = new[old.len()..].iter().map(|block| (block, &*block.text));
    (is_kept && is_a_note).then(|| in_last.into_iter().chain(added).collect())
}
