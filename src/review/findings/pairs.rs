//! What the rules work from: each request beside the earlier one that it follows from.
//!
//! A cache stops at the first difference, but a pair is compared in every section. So a fault that hides behind another
//! is found in the same run.

use std::collections::HashMap;

use super::draft::{ContentBlock, Draft, is_reordered};
use super::{Occurrence, clock};
use crate::api::Role;
use crate::billing::Entry;
use crate::billing::miss::Difference;
use crate::billing::miss::fork::{Fork, Relation, is_edit_of};
use crate::billing::segment::SegmentKind;

/// The requests that the rules look at, each as a draft and beside the one that it follows from.
pub struct Evidence<'t> {
    pub requests: Vec<&'t Entry>,
    /// One for each request.
    pub drafts: Vec<Draft>,
    /// In the order of their later requests.
    pub pairs: Vec<Pair>,
    /// For each request, the first of those that it follows from, pair by pair. They are one app's requests.
    pub origins: Vec<usize>,
}

/// Two requests that are of one conversation, or that have the same instructions.
pub struct Pair {
    pub earlier: usize,
    pub later: usize,
    /// How many messages they start with in common.
    pub shared: usize,
    pub relation: Relation,
    /// Set where the relation is [`Relation::Differs`].
    pub change: Option<MessageChange>,
    pub is_same_model: bool,
}

/// What kind of change made a request's messages part from the earlier one's.
#[derive(Clone, Copy, PartialEq)]
pub enum MessageChange {
    /// The same JSON, written in another way.
    KeyOrder,
    /// Text that the app puts ahead of the first reply.
    Context,
    History,
}

impl<'t> Evidence<'t> {
    pub fn of(requests: Vec<&'t Entry>) -> Evidence<'t> {
        let drafts: Vec<Draft> = requests.iter().copied().map(Draft::of).collect();
        let mut origins: Vec<usize> = (0..requests.len()).collect();
        let mut pairs = Vec::new();
        for (later, entry) in requests.iter().enumerate() {
            let Some(earlier) = entry.compared_with else {
                continue;
            };
            let fork = Fork::of_messages(&requests[earlier].sent.request, &entry.sent.request);
            let relation = fork.relation(entry.model.takes_markers());
            // A handoff is meant to change the prompt.
            let is_one_agent = requests[earlier].exchange.speaker() == entry.exchange.speaker();
            if is_one_agent && is_one_app(&drafts[earlier], &drafts[later], relation) {
                origins[later] = origins[earlier];
                let is_same_model = requests[earlier].model.name == entry.model.name;
                pairs.push(Pair {
                    earlier,
                    later,
                    shared: fork.shared,
                    relation,
                    change: None,
                    is_same_model,
                });
            }
        }
        let mut evidence = Evidence {
            requests,
            drafts,
            pairs,
            origins,
        };
        evidence.name_changes();
        evidence
    }

    /// The pairs that share a cache, each with its earlier and its later draft.
    pub fn on_one_model(&self) -> impl Iterator<Item = (&Pair, &Draft, &Draft)> {
        let pairs = self.pairs.iter().filter(|pair| pair.is_same_model);
        pairs.map(|pair| (pair, &self.drafts[pair.earlier], &self.drafts[pair.later]))
    }

    /// Where a request has this segment, in words.
    pub fn path(&self, request: usize, segment: usize) -> String {
        self.requests[request].sent.request.place_of(segment)
    }

    /// The path of a occurrence's segment, or else `fallback`.
    pub fn place(&self, occurrence: &Occurrence, fallback: &str) -> String {
        occurrence.segment.map_or(fallback.to_owned(), |segment| {
            self.path(occurrence.request, segment)
        })
    }

    fn name_changes(&mut self) {
        // An edit to a conversation's first turn is history, unless it happens again and again.
        let mut edits: HashMap<(usize, usize), usize> = HashMap::new();
        for pair in self
            .pairs
            .iter()
            .filter(|pair| pair.relation == Relation::Differs)
        {
            *edits
                .entry((self.origins[pair.later], pair.shared))
                .or_default() += 1;
        }
        for pair in self
            .pairs
            .iter_mut()
            .filter(|pair| pair.relation == Relation::Differs)
        {
            let (earlier, later) = (
                &self.drafts[pair.earlier].messages,
                &self.drafts[pair.later].messages,
            );
            let recurs = edits[&(self.origins[pair.later], pair.shared)] > 1;
            let blocks = earlier.get(pair.shared).zip(later.get(pair.shared));
            pair.change = Some(if blocks.is_some_and(|(old, new)| is_reordered(old, new)) {
                MessageChange::KeyOrder
            } else if is_context(earlier, later, pair.shared, recurs) {
                MessageChange::Context
            } else {
                MessageChange::History
            });
        }
    }
}

impl Pair {
    /// This pair's later request, with how one of its blocks differs from the earlier request's.
    pub fn occurrence(&self, old: Option<&ContentBlock>, new: Option<&ContentBlock>) -> Occurrence {
        Occurrence {
            request: self.later,
            segment: new.map(|block| block.position),
            difference: Some(Difference::between(
                old.map(|block| &**block),
                new.map(|block| &**block),
            )),
        }
    }
}

/// Two agents that were each told "Hello" have something in common too, and it means nothing.
fn is_one_app(earlier: &Draft, later: &Draft, relation: Relation) -> bool {
    let goes_on =
        relation != Relation::Branches && later.messages.iter().any(|block| block.is_reply());
    let alike = |(old, new): (&ContentBlock, &ContentBlock)| {
        old.fingerprint == new.fingerprint || is_edit_of(&old.text, &new.text)
    };
    let ends = [
        earlier.system.first().zip(later.system.first()),
        earlier.system.last().zip(later.system.last()),
    ];
    goes_on
        || (earlier.system.is_empty() && later.system.is_empty())
        || ends.into_iter().flatten().any(alike)
}

/// The messages ahead of the model's first reply.
pub fn opening(messages: &[ContentBlock]) -> &[ContentBlock] {
    &messages[..messages
        .iter()
        .position(|block| block.is_reply())
        .unwrap_or(messages.len())]
}

/// The index that follows the model's last reply, if it has replied.
pub fn after_last_reply(messages: &[ContentBlock]) -> Option<usize> {
    let last = messages.iter().rposition(|block| block.is_reply())?;
    Some(last + 1)
}

/// Whether only the opening differs, and in something other than what the user said.
fn is_context(
    earlier: &[ContentBlock],
    later: &[ContentBlock],
    shared: usize,
    recurs: bool,
) -> bool {
    let (old, new) = (opening(earlier), opening(later));
    let history_end = after_last_reply(earlier).unwrap_or(old.len());
    let mut history = earlier[old.len()..history_end]
        .iter()
        .zip(&later[new.len()..]);
    let is_text = |block: &ContentBlock| matches!(block.kind, SegmentKind::Text { .. });
    if shared >= old.len().max(new.len())
        || !history.all(|(old, new)| old.fingerprint == new.fingerprint)
        || !old
            .get(shared)
            .into_iter()
            .chain(new.get(shared))
            .all(is_text)
    {
        return false;
    }
    match (old, new) {
        ([old], [new]) if old.role() == Some(Role::User) && earlier.len() > 1 => {
            recurs || clock::changed_in(&old.text, &new.text).is_some()
        }
        _ => true,
    }
}
