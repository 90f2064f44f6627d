//! `unmarked-tail` on the models that read `instructions` after the input, where no cache reaches them.

use super::pairs::Evidence;
use super::row::ContentBlock;
use super::{FindingKind, RequestFault, Sighting};
use crate::billing::segment::Segment;
use crate::billing::{Counter, Section};

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<RequestFault> {
    let mut sightings = Vec::new();
    let mut keys = std::collections::HashSet::new();
    for (index, row) in evidence
        .rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.model.instructions_last)
    {
        if let Some(last) = row
            .messages
            .last()
            .filter(|last| evidence.path(index, last.position) == "instructions")
        {
            sightings.push(Sighting::at(index, last.position));
            keys.insert(last.key());
        }
    }
    if sightings.is_empty() {
        return Vec::new();
    }
    vec![RequestFault {
        kind: FindingKind::UnmarkedTail,
        sightings,
        place: "instructions".to_owned(),
        sentence:
            "this model reads `instructions` after the input, so they are billed in full each time"
                .to_owned(),
        remedy: "send them as a developer message at the start of `input`".to_owned(),
        edit: Box::new(move |_, row, _| {
            if let Some(last) = row.messages.pop_if(|last| keys.contains(&last.key())) {
                row.system.insert(
                    0,
                    ContentBlock::new(Segment {
                        section: Section::System,
                        ..Segment::clone(&last)
                    }),
                );
            }
        }),
    }]
}
