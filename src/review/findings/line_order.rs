//! `line-order`: the same lines in another order, in the system text or a description. The remedy keeps one order, which
//! weighs what the sorted one does.

use std::collections::HashMap;

use super::draft::{ContentBlock, is_reordered, with_markers_of};
use super::pairs::Evidence;
use super::{Edit, Fault, Occurrence, tools};
use crate::base::Rule;
use crate::base::diff::{differing_middles, differing_words};
use crate::billing::Counter;

type Key = (u64, u64);

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let faults = [in_system(evidence), in_definitions(evidence)];
    faults.into_iter().flatten().collect()
}

fn keys(blocks: &[ContentBlock]) -> Vec<Key> {
    blocks.iter().map(ContentBlock::key).collect()
}

fn in_system(evidence: &Evidence) -> Option<Fault> {
    let mut first_seen: HashMap<Vec<Key>, Vec<ContentBlock>> = HashMap::new();
    let mut occurrences = Vec::new();
    for (pair, earlier, later) in evidence.on_one_model() {
        let (old, new) = (&earlier.system, &later.system);
        let differing = old
            .iter()
            .zip(new)
            .filter(|(old, new)| old.key() != new.key());
        let (old_blocks, new_blocks): (Vec<_>, Vec<_>) = differing.unzip();
        let joined = |blocks: &[&ContentBlock]| {
            Vec::from_iter(blocks.iter().map(|block| &*block.text)).join("\n")
        };
        if old.len() == new.len() && is_shuffled(&joined(&old_blocks), &joined(&new_blocks)) {
            occurrences.push(pair.occurrence(Some(old_blocks[0]), Some(new_blocks[0])));
            let original = first_seen.entry(keys(old)).or_insert_with(|| old.clone());
            let original = original.clone();
            first_seen.entry(keys(new)).or_insert(original);
        }
    }
    let edit: Edit = Box::new(move |_, draft, _| {
        if let Some(original) = first_seen.get(&keys(&draft.system)) {
            draft.system = with_markers_of(original, &draft.system);
        }
    });
    fault(evidence, occurrences, edit)
}

fn in_definitions(evidence: &Evidence) -> Option<Fault> {
    let mut first_seen: HashMap<Key, ContentBlock> = HashMap::new();
    let mut occurrences = Vec::new();
    for (pair, earlier, later) in evidence.on_one_model() {
        for (old, new) in tools::redefined(&earlier.tools, &later.tools) {
            // A definition's text is JSON, so a description's line breaks are escaped.
            let [before, after] = [old, new].map(|tool| tool.text.replace("\\n", "\n"));
            if is_shuffled(&before, &after) && !is_reordered(old, new) {
                occurrences.push(pair.occurrence(Some(old), Some(new)));
                let original = first_seen.entry(old.key()).or_insert_with(|| old.clone());
                let original = original.clone();
                first_seen.entry(new.key()).or_insert(original);
            }
        }
    }
    let edit: Edit = Box::new(move |_, draft, _| {
        for tool in &mut draft.tools {
            if let Some(original) = first_seen.get(&tool.key()) {
                tool.replace(original);
            }
        }
    });
    fault(evidence, occurrences, edit)
}

/// Whether both have the same lines, or the same items of a list, in another order.
fn is_shuffled(old: &str, new: &str) -> bool {
    fn words(text: &str) -> Vec<&str> {
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let mut words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        words.sort_unstable();
        words
    }
    if old.len() != new.len() || old == new {
        return false;
    }
    // A list's first and last items share their lines with other text, so words are compared and not lines.
    let is_a_list = old[differing_middles(old, new).0].contains(['\n', ',', ';', '|']);
    is_a_list && words(differing_words(old, new)) == words(differing_words(new, old))
}

fn fault(evidence: &Evidence, occurrences: Vec<Occurrence>, edit: Edit) -> Option<Fault> {
    let place = evidence.place(occurrences.first()?, "system");
    Some(Fault {
        rule: Rule::LineOrder,
        occurrences,
        sentence: format!(
            "{place} has the same lines or items in another order, so nothing after them is read from the cache"
        ),
        place,
        remedy: "sort them".to_owned(),
        edit,
    })
}
