//! `below-minimum`: the prefix is too short to be cached. The remedy lengthens the system text, which seldom pays.

use std::collections::{BTreeMap, HashSet};

use super::pairs::Evidence;
use super::row::ContentBlock;
use super::{FindingKind, RequestFault, Sighting, pricing};
use crate::api::Role;
use crate::base::words::{clip, grouped};
use crate::billing::meter::Meter;
use crate::billing::segment::{Segment, WEIGHT_OF_TOKEN};
use crate::billing::{Cause, Counter, Part, Section};
use crate::script::BlockName;
use crate::trace::Traced;

pub fn find(evidence: &Evidence, counter: &mut Counter) -> Vec<RequestFault> {
    let mut by_model: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, traced) in evidence.requests.iter().enumerate() {
        let is_short = match traced.cause() {
            Some(Cause::BelowMinimum) => true,
            Some(Cause::NoMarker) => traced.predicted.total < traced.model.minimum,
            _ => false,
        };
        // What could not be counted may well reach the minimum.
        if is_short && !traced.partial {
            by_model.entry(&traced.model.name).or_default().push(index);
        }
    }
    pricing::most_frequent(by_model.into_values(), Vec::len)
        .into_iter()
        .map(|short| fault(evidence, short, counter))
        .collect()
}

/// The tokens of the tools and the system text.
fn static_tokens(traced: &Traced) -> u64 {
    let request = &traced.sent.request;
    request.tokens_at(request.start_of(Section::Messages))
}

fn fault(evidence: &Evidence, short: Vec<usize>, counter: &mut Counter) -> RequestFault {
    let model = evidence.requests[short[0]].model.clone();
    let shortest = short
        .iter()
        .map(|index| static_tokens(&evidence.requests[*index]))
        .min()
        .unwrap_or(0);
    // One more, since some caches leave out the token that closes a message.
    let lacking = (model.minimum.next_multiple_of(model.step) + 1).saturating_sub(shortest);
    let part = Part::Block(BlockName::Identity);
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
    let row = &evidence.rows[short[0]];
    let block = row.system.last().or(row.messages.first());
    RequestFault {
        kind: FindingKind::BelowMinimum,
        place: evidence.path(short[0], block.map_or(0, |block| block.position)),
        sightings: short.into_iter().map(Sighting::of).collect(),
        sentence: format!(
            "the prefix is under the {} tokens that {} needs, so nothing is cached",
            grouped(model.minimum),
            clip(&model.name, 60)
        ),
        remedy: format!(
            "add {} tokens that never change, such as examples, to the system text",
            model.tokens(lacking)
        ),
        edit: Box::new(move |index, row, _| {
            if is_padded[index] && row.model.name == model.name {
                row.system.insert(0, padding.clone());
                if model.takes_markers() {
                    row.mark_static_end();
                }
            }
        }),
    }
}
