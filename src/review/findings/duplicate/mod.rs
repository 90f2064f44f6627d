//! `duplicate`: a turn, earlier history, a passage or the system text is in a request twice. The remedy keeps the first.

mod passages;
mod turns;

use std::collections::HashMap;

use super::draft::ContentBlock;
use super::pairs::Evidence;
use super::{Fault, Occurrence};
use crate::base::Rule;
use crate::billing::miss::{Difference, excerpt};

pub use passages::find as in_texts;
pub use turns::find as in_history;

/// The copies that were found, with what mends them.
#[derive(Default)]
struct Copies {
    occurrences: Vec<Occurrence>,
    /// By request and then by position, what takes a block's place. With nothing, it goes.
    mended: HashMap<usize, HashMap<usize, Option<ContentBlock>>>,
}

impl Copies {
    /// The copy starts at the byte `at` of the block.
    fn add(&mut self, request: usize, block: &ContentBlock, at: usize, rest: Option<ContentBlock>) {
        let mended = self.mended.entry(request).or_default();
        if mended.is_empty() {
            let copy = block.text[at..].trim_start();
            self.occurrences.push(Occurrence {
                difference: Some(Difference {
                    before: String::new(),
                    after: excerpt(copy, 0),
                }),
                ..Occurrence::at(request, block.position).with_clue(copy)
            });
        }
        mended.insert(block.position, rest);
    }

    /// `what` says the fault, given the place of the first copy.
    fn fault(self, evidence: &Evidence, what: impl FnOnce(&str) -> String) -> Option<Fault> {
        let place = evidence.place(self.occurrences.first()?, "messages");
        let mended = self.mended;
        Some(Fault {
            rule: Rule::Duplicate,
            sentence: format!(
                "{}, in {} of {} requests",
                what(&place),
                self.occurrences.len(),
                evidence.drafts.len()
            ),
            occurrences: self.occurrences,
            place,
            remedy: "send it once".to_owned(),
            edit: Box::new(move |index, draft, _| {
                if let Some(mended) = mended.get(&index) {
                    draft.rewrite(|block| mended.get(&block.position).cloned());
                }
            }),
        })
    }
}
