//! `key-order`: the same JSON with its keys in another order. The remedy sends it as it first was.

use std::collections::HashMap;

use super::Fault;
use super::draft::{ContentBlock, is_reordered};
use super::pairs::{Evidence, MessageChange};
use crate::base::Rule;
use crate::billing::Counter;

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let mut first_seen: HashMap<(u64, u64), ContentBlock> = HashMap::new();
    let mut occurrences = Vec::new();
    for (pair, earlier, later) in evidence.on_one_model() {
        let mut candidates = super::tools::redefined(&earlier.tools, &later.tools);
        if pair.change == Some(MessageChange::KeyOrder) {
            candidates.extend(
                earlier
                    .messages
                    .iter()
                    .zip(&later.messages)
                    .skip(pair.shared),
            );
        }
        candidates.retain(|(old, new)| is_reordered(old, new));
        occurrences.extend(
            candidates
                .first()
                .map(|(old, new)| pair.occurrence(Some(old), Some(new))),
        );
        for (old, new) in candidates {
            let original = first_seen
                .entry(old.key())
                .or_insert_with(|| old.clone())
                .clone();
            first_seen.entry(new.key()).or_insert(original);
        }
    }
    let Some(first) = occurrences.first() else {
        return Vec::new();
    };
    let place = evidence.place(first, "messages");
    let remedy = if place.starts_with("tool") {
        "write each tool's schema with its keys in one fixed order"
    } else {
        "send a tool call's arguments back exactly as the model wrote them"
    };
    vec![Fault {
        rule: Rule::KeyOrder,
        sentence: format!(
            "{place} has the same JSON as before, with its keys in another order or other spacing"
        ),
        occurrences,
        place,
        remedy: remedy.to_owned(),
        edit: Box::new(move |_, draft, _| {
            for block in draft.blocks_mut() {
                if let Some(original) = first_seen.get(&block.key()) {
                    block.replace(original);
                }
            }
        }),
    }]
}
