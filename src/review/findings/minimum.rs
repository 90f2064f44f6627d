//! `below-minimum`: the prefix is too short to be cached. The remedy lengthens the system text, which seldom pays.

use std::collections::{BTreeMap, HashSet};

use super::draft::ContentBlock;
use super::pairs::Evidence;
use super::{Fault, Occurrence, pricing};
use crate::api::Role;
use crate::base::Rule;
use crate::base::words::{clip, grouped};
use crate::billing::meter::Meter;
use crate::billing::segment::{Segment, WEIGHT_OF_TOKEN};
use crate::billing::{Cause, Counter, Section};
use crate::timeline::Part;

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<Fault> {
    let mut by_model: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, entry) in evidence.requests.iter().enumerate() {
        let is_short = match entry.cause() {
            Some(Cause::BelowMinimum) => true,
            Some(Cause::NoMarker) => entry.bill.total < entry.model.minimum,
            _ => false,
        };
        // What could not be counted may well reach the minimum.
        if is_short && !entry.exchange.is_partial {
            by_model.entry(&entry.model.name).or_default().push(index);
        }
    }
    pricing::most_frequent(by_model.into_values(), Vec::len)
        .into_iter()
        .map(|short| fault(evidence, short, counter))
        .collect()
}

fn fault(evidence: &Evidence, short: Vec<usize>, counter: &mut Counter) -> Fault {
    let model = evidence.requests[short[0]].model.clone();
    let shortest = short
        .iter()
        .map(|index| evidence.requests[*index].static_tokens())
        .min()
        .unwrap_or(0);
    // One more, since some caches leave out the token that closes a message.
    let lacking = (model.minimum.next_multiple_of(model.step) + 1).saturating_sub(shortest);
    let part = Part::System;
    let words = Meter {
        model: &model,
        counter,
    }
    .text(
        Role::System,
        true,
        "(examples)".into(),
        part,
        Section::System,
    );
    let padding = ContentBlock::new(Segment {
        weight: lacking * WEIGHT_OF_TOKEN,
        ..words
    });

    let apps: HashSet<usize> = short.iter().map(|index| evidence.origins[*index]).collect();
    let is_padded: Vec<bool> = evidence
        .origins
        .iter()
        .map(|app| apps.contains(app))
        .collect();
    let draft = &evidence.drafts[short[0]];
    let block = draft.system.last().or(draft.messages.first());
    Fault {
        rule: Rule::BelowMinimum,
        place: evidence.path(short[0], block.map_or(0, |block| block.position)),
        occurrences: short.into_iter().map(Occurrence::of).collect(),
        sentence: format!(
            "the prefix is under the {} tokens that {} needs, so nothing is cached",
            grouped(model.minimum),
            clip(&model.name, 60)
        ),
        remedy: format!(
            "add {} tokens that never change, such as examples, to the system text",
            model.tokens(lacking)
        ),
        edit: Box::new(move |index, draft, _| {
            if is_padded[index] && draft.model.name == model.name {
                draft.system.insert(0, padding.clone());
                if model.takes_markers() {
                    draft.mark_static_end();
                }
            }
        }),
    }
}
