//! `unmarked-tail` on the models that read `instructions` after the input, where no cache reaches them.

use super::draft::ContentBlock;
use super::pairs::Evidence;
use super::{Fault, Occurrence};
use crate::base::Rule;
use crate::billing::segment::Segment;
use crate::billing::{Counter, Section};

pub fn find(evidence: &Evidence, _: &mut Counter) -> Vec<Fault> {
    let mut occurrences = Vec::new();
    let mut keys = std::collections::HashSet::new();
    for (index, draft) in evidence
        .drafts
        .iter()
        .enumerate()
        .filter(|(_, draft)| draft.model.instructions_last)
    {
        if let Some(last) = draft
            .messages
            .last()
            .filter(|last| evidence.path(index, last.position) == "instructions")
        {
            occurrences.push(Occurrence::at(index, last.position));
            keys.insert(last.key());
        }
    }
    if occurrences.is_empty() {
        return Vec::new();
    }
    vec![Fault {
        rule: Rule::UnmarkedTail,
        occurrences,
        place: "instructions".to_owned(),
        sentence:
            "this model reads `instructions` after the input, so they are billed in full each time"
                .to_owned(),
        remedy: "send them as a developer message at the start of `input`".to_owned(),
        edit: Box::new(move |_, draft, _| {
            if let Some(last) = draft.messages.pop_if(|last| keys.contains(&last.key())) {
                draft.system.insert(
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
