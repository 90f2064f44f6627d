//! `clock` and `context-first`: text that changes ahead of the history. The remedy puts it after the history,
//! or at the end of the system text if it differs only from one conversation to the next.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::draft::{ContentBlock, Draft};
use super::pairs::{Evidence, MessageChange, Pair, Tie, opening};
use super::{Fault, Occurrence, clock};
use crate::base::Rule;
use crate::billing::miss::fork::sentences;
use crate::billing::segment::{Segment, SegmentKind};
use crate::billing::{Counter, Section};
use crate::timeline::Part;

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
    /// Of each pair in which it changes.
    ties: Vec<Tie>,
    place: String,
}

/// What the remedy makes of one version: the part that stays where it is, and the part that is moved.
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
        // Ahead of anyone's first word, an instruction to greet is in the system text, though it is a passing one.
        let greeting = match earlier.messages.is_empty() {
            true => earlier
                .system
                .len()
                .saturating_sub(later.system.len().max(1)),
            false => 0,
        };
        let standing = &earlier.system[..earlier.system.len() - greeting];
        found.compare(evidence, pair, standing, &later.system);
        if pair.change == Some(MessageChange::Context) {
            found.compare(
                evidence,
                pair,
                opening(&earlier.messages),
                opening(&later.messages),
            );
        }
    }
    // Each conversation may have versions of its own, and they are all one fault. So are an agent's several blocks of context.
    let mut first_places: HashMap<(usize, Part, Section), String> = HashMap::new();
    let mut alike: BTreeMap<(bool, String), Vec<ChangingBlock>> = BTreeMap::new();
    for block in found.blocks {
        let is_clock = 2 * block.clocks.len() > block.occurrences.len();
        let (first, request) = block.versions[0];
        let region = (evidence.origins[request], first.part, first.section);
        let place = match is_clock {
            true => &block.place,
            false => first_places
                .entry(region)
                .or_insert_with(|| block.place.clone()),
        };
        alike
            .entry((is_clock, place.clone()))
            .or_default()
            .push(block);
    }
    // One change between two conversations is an edit of the prompt.
    alike.retain(|(is_clock, _), blocks| {
        let ties = Vec::from_iter(blocks.iter().flat_map(|block| &block.ties));
        *is_clock || !matches!(ties[..], [Tie::OtherCall | Tie::OneShots])
    });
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
        changing.ties.push(pair.tie);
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
    let (first, request) = blocks[0].versions[0];
    let has_tie = |tie| blocks.iter().any(|block| block.ties.contains(&tie));
    let is_per_call = first.section == Section::System
        && has_tie(Tie::OtherCall)
        && !has_tie(Tie::SameCall)
        && !has_tie(Tie::SameTurn);
    let mut splits = HashMap::new();
    for block in &blocks {
        split(evidence, block, is_per_call, counter, &mut splits);
    }
    let clock = blocks[0].clocks.first().filter(|_| is_clock);
    let what = clock.unwrap_or(&"text");
    let places = match blocks.iter().all(|block| block.place == place) {
        true => place.clone(),
        false => format!("{place} and the other blocks that change"),
    };
    let style = evidence.drafts[request].model.cache.marker_style();
    let (sentence, target) = match (is_per_call, style) {
        (false, _) => (
            format!(
                "{what} changes in {place}, ahead of the history, so nothing after it is read from the cache"
            ),
            "after the history".to_owned(),
        ),
        (true, style) => (
            format!(
                "{what} in {place} differs from one conversation to the next, so a new one does not read what they share"
            ),
            match style {
                Some(style) => format!(
                    "last in the system text, after a block with `{}`",
                    style.field()
                ),
                None => "last in the system text".to_owned(),
            },
        ),
    };
    let remedy = if splits.values().any(|(kept, _)| kept.is_some()) {
        let part = if is_clock {
            "it"
        } else {
            "the part that changes"
        };
        format!("take {part} out of {places}, and put it {target}")
    } else if first.part == Part::VIEW {
        // An author chooses the layout, and cannot move the view in any other way.
        "put the view after the history, as the `regions` layout does".to_owned()
    } else {
        format!("put {places} {target}")
    };
    Fault {
        rule: if is_clock {
            Rule::Clock
        } else {
            Rule::ContextFirst
        },
        sentence,
        occurrences: blocks
            .into_iter()
            .flat_map(|block| block.occurrences)
            .collect(),
        place,
        remedy,
        edit: Box::new(move |_, draft, _| match is_per_call {
            true => move_to_system_end(draft, &splits),
            false => move_after_history(draft, &splits),
        }),
    }
}

/// The sentences that every version has stay. Each version's others are moved.
fn split(
    evidence: &Evidence,
    changing: &ChangingBlock,
    stays_in_system: bool,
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
    for (version, request) in &changing.versions {
        // An earlier rule may have mended the block, and this remedy is priced without that one too.
        let as_sent = evidence.requests[*request]
            .sent
            .request
            .segment(version.position);
        let as_sent = as_sent
            .filter(|sent| sent.fingerprint != version.fingerprint && sent.kind == version.kind);
        let mut add = |version: &Segment, kept: Option<ContentBlock>, counter: &mut Counter| {
            let moved: String = sentences(&version.text)
                .filter(|sentence| !staying.contains(sentence))
                .collect();
            let moved = (!moved.is_empty()).then(|| match stays_in_system {
                true => first.reworded(&moved, model, counter),
                false => ContentBlock::after_history(&moved, model, counter),
            });
            splits.insert((version.fingerprint, version.weight), (kept, moved));
        };
        add(version, kept.clone(), counter);
        if let Some(sent) = as_sent {
            let own: String = sentences(&sent.text)
                .filter(|one| staying.contains(one))
                .collect();
            let own = (!own.is_empty()).then(|| first.reworded(&own, model, counter));
            add(sent, own, counter);
        }
    }
}

/// Returns what was taken out of the system text and the opening. A marker does not go along.
fn take_out(draft: &mut Draft, splits: &HashMap<(u64, u64), Split>) -> Vec<ContentBlock> {
    let history = draft.messages.split_off(opening(&draft.messages).len());
    let moved = draft
        .blocks()
        .filter_map(|block| splits.get(&block.key())?.1.clone());
    let moved = moved.collect();
    draft.rewrite(|block| Some(splits.get(&block.key())?.0.clone()));
    draft.messages.extend(history);
    moved
}

fn move_after_history(draft: &mut Draft, splits: &HashMap<(u64, u64), Split>) {
    let moved = take_out(draft, splits);
    draft.moved.extend(moved);
}

fn move_to_system_end(draft: &mut Draft, splits: &HashMap<(u64, u64), Split>) {
    if draft
        .system
        .iter()
        .any(|block| splits.contains_key(&block.key()))
    {
        let moved = take_out(draft, splits);
        if draft.model.takes_markers() {
            draft.mark_static_end();
        }
        draft.system.extend(moved);
    }
}
