//! `clock` and `context-first`: text that changes ahead of the history. The remedy puts it after the history.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::draft::{ContentBlock, Draft};
use super::pairs::{Evidence, MessageChange, Pair, opening};
use super::{Fault, Occurrence, clock};
use crate::base::Rule;
use crate::billing::Counter;
use crate::billing::miss::fork::sentences;
use crate::billing::segment::SegmentKind;

/// A block with fewer bytes than this that stay is moved whole, as anyone would do it.
const WORTH_KEEPING: usize = 400;

/// One block of an app's prompt, in all the wordings that the log has of it.
#[derive(Default)]
struct ChangingBlock<'e> {
    /// Each with the index of a request that has it.
    versions: Vec<(&'e ContentBlock, usize)>,
    occurrences: Vec<Occurrence>,
    /// What changed, for each change that was only a clock's.
    clocks: Vec<&'static str>,
    /// Some request lacks it altogether.
    comes_and_goes: bool,
    place: String,
}

/// What the remedy makes of one version: the part that stays where it is, and the part that goes after the history.
type Split = (Option<ContentBlock>, Option<ContentBlock>);

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut found = ChangingBlocks::default();
    for (pair, earlier, later) in evidence.on_one_model() {
        // A new channel brings a new note, which is meant.
        if evidence.requests[pair.later]
            .exchange
            .has_new_channel_note()
        {
            continue;
        }
        found.compare(evidence, pair, &earlier.system, &later.system);
        if pair.change == Some(MessageChange::Context) {
            found.compare(
                evidence,
                pair,
                opening(&earlier.messages),
                opening(&later.messages),
            );
        }
    }
    // Each conversation may have versions of its own, and they are all one fault.
    let mut alike: BTreeMap<(bool, String), Vec<ChangingBlock>> = BTreeMap::new();
    for block in found
        .blocks
        .into_iter()
        .filter(|block| !block.occurrences.is_empty())
    {
        let is_clock = 2 * block.clocks.len() > block.occurrences.len();
        alike
            .entry((is_clock, block.place.clone()))
            .or_default()
            .push(block);
    }
    let faults = alike
        .into_iter()
        .map(|((is_clock, place), blocks)| fault(evidence, is_clock, place, blocks, counter));
    faults.collect()
}

#[derive(Default)]
struct ChangingBlocks<'e> {
    blocks: Vec<ChangingBlock<'e>>,
    /// The index in `blocks` of each version.
    homes: HashMap<(u64, u64), usize>,
}

impl<'e> ChangingBlocks<'e> {
    fn compare(
        &mut self,
        evidence: &Evidence,
        pair: &Pair,
        old: &'e [ContentBlock],
        new: &'e [ContentBlock],
    ) {
        let same = |(old, new): &(&ContentBlock, &ContentBlock)| old.fingerprint == new.fingerprint;
        let start = old.iter().zip(new).take_while(same).count();
        let end = old[start..]
            .iter()
            .rev()
            .zip(new[start..].iter().rev())
            .take_while(same)
            .count();
        let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
        let text_at = |blocks: &'e [ContentBlock], index: usize| {
            blocks.get(index).filter(|block| {
                matches!(
                    block.kind,
                    SegmentKind::Text { .. } | SegmentKind::Continuation
                )
            })
        };
        for index in 0..old.len().max(new.len()) {
            match (text_at(old, index), text_at(new, index)) {
                (None, None) => {}
                (Some(old), Some(new)) if old.fingerprint == new.fingerprint => {}
                (old, new) => self.add(evidence, pair, old, new),
            }
        }
    }

    fn add(
        &mut self,
        evidence: &Evidence,
        pair: &Pair,
        old: Option<&'e ContentBlock>,
        new: Option<&'e ContentBlock>,
    ) {
        let versions = [(new, pair.later), (old, pair.earlier)];
        let versions: Vec<_> = versions
            .into_iter()
            .filter_map(|(block, request)| Some((block?, request)))
            .collect();
        let known = versions
            .iter()
            .find_map(|(block, _)| self.homes.get(&block.key()).copied());
        let home = known.unwrap_or_else(|| {
            let (block, request) = versions[0];
            let place = evidence.path(request, block.position);
            self.blocks.push(ChangingBlock {
                place,
                ..ChangingBlock::default()
            });
            self.blocks.len() - 1
        });
        let changing = &mut self.blocks[home];
        for (block, request) in versions {
            self.homes.entry(block.key()).or_insert_with(|| {
                changing.versions.push((block, request));
                home
            });
        }
        changing.occurrences.push(pair.occurrence(old, new));
        match old.zip(new) {
            Some((old, new)) => changing
                .clocks
                .extend(clock::changed_in(&old.text, &new.text)),
            None => changing.comes_and_goes = true,
        }
    }
}

fn fault(
    evidence: &Evidence,
    is_clock: bool,
    place: String,
    blocks: Vec<ChangingBlock>,
    counter: &mut Counter,
) -> Fault {
    let mut splits = HashMap::new();
    for block in &blocks {
        split(evidence, block, counter, &mut splits);
    }
    let what = blocks[0]
        .clocks
        .first()
        .filter(|_| is_clock)
        .unwrap_or(&"text");
    let remedy = if splits.values().all(|(kept, _)| kept.is_none()) {
        format!("put {place} after the history")
    } else {
        let part = if is_clock {
            "it"
        } else {
            "the part that changes"
        };
        format!("take {part} out of {place}, and put it after the history")
    };
    Fault {
        rule: if is_clock {
            Rule::Clock
        } else {
            Rule::ContextFirst
        },
        sentence: format!(
            "{what} changes in {place}, ahead of the history, so nothing after it is read from the cache"
        ),
        occurrences: blocks
            .into_iter()
            .flat_map(|block| block.occurrences)
            .collect(),
        place,
        remedy,
        edit: Box::new(move |_, draft, _| move_after_history(draft, &splits)),
    }
}

/// The sentences that every version has stay. Each version's others go after the history.
fn split(
    evidence: &Evidence,
    changing: &ChangingBlock,
    counter: &mut Counter,
    splits: &mut HashMap<(u64, u64), Split>,
) {
    let (first, request) = changing.versions[0];
    let model = &evidence.requests[request].model;
    let mut staying: HashSet<&str> = sentences(&first.text).collect();
    for (version, _) in &changing.versions[1..] {
        staying = sentences(&version.text)
            .filter(|sentence| staying.contains(sentence))
            .collect();
    }
    let mut kept: String = sentences(&first.text)
        .filter(|sentence| staying.contains(sentence))
        .collect();
    if kept.len() < WORTH_KEEPING || changing.comes_and_goes {
        kept.clear();
        staying.clear();
    }
    let kept = (!kept.is_empty()).then(|| first.reworded(&kept, model, counter));
    for (version, _) in &changing.versions {
        let moved: String = sentences(&version.text)
            .filter(|sentence| !staying.contains(sentence))
            .collect();
        let moved =
            (!moved.is_empty()).then(|| ContentBlock::after_history(&moved, model, counter));
        splits.insert(version.key(), (kept.clone(), moved));
    }
}

fn move_after_history(draft: &mut Draft, splits: &HashMap<(u64, u64), Split>) {
    let history = draft.messages.split_off(opening(&draft.messages).len());
    for list in [&mut draft.system, &mut draft.messages] {
        for mut block in std::mem::take(list) {
            let Some((kept, moved)) = splits.get(&block.key()) else {
                list.push(block);
                continue;
            };
            draft.moved.extend(moved.clone());
            if let Some(kept) = kept {
                block.replace(kept);
                list.push(block);
            } else if let Some(before) = list.last_mut() {
                // A marker does not go along, or it would be on text that changes.
                before.marker = before.marker.or(block.marker);
            }
        }
    }
    draft.messages.extend(history);
}
