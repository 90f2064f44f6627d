//! What the rules work from: each request beside the earlier one that it follows from.
//!
//! A cache stops at the first difference, but a pair is compared in every section. So a fault that hides behind another
//! is found in the same run.

use std::collections::HashMap;

use super::draft::{ContentBlock, Draft, is_reordered};
use super::{Fault, Occurrence, clock};
use crate::api::Role;
use crate::billing::miss::Difference;
use crate::billing::miss::fork::{Fork, Relation, sentences};
use crate::billing::segment::SegmentKind;
use crate::billing::{Counter, Entry};
use crate::log::conversations::{Conversations, Likeness, Link, Sequel};

/// The requests that the rules look at, each as a draft and beside the one that it follows from.
pub struct Evidence<'t> {
    pub requests: Vec<&'t Entry>,
    /// When the requests' times start, in seconds since 1970, if that is known.
    pub start: Option<f64>,
    /// One for each request, with the faults that have been explained so far mended.
    pub drafts: Vec<Draft>,
    pub conversations: Conversations,
    /// In the order of their later requests.
    pub pairs: Vec<Pair>,
    /// For each request, the first of those that it follows from, pair by pair. They are one agent's requests.
    pub origins: Vec<usize>,
    /// By a conversation's first request, whether it has another.
    has_sequel: Vec<bool>,
}

/// Two requests of one agent.
pub struct Pair {
    pub earlier: usize,
    pub later: usize,
    pub tie: Tie,
    /// How many messages they start with in common.
    pub shared: usize,
    pub relation: Relation,
    /// Set where the relation is [`Relation::Differs`].
    pub change: Option<MessageChange>,
    pub is_same_model: bool,
}

/// What two requests of one agent have to do with each other.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// The later one is the conversation's next.
    SameCall,
    /// It is a retry, or its last turn is revised.
    SameTurn,
    /// They are of two conversations.
    OtherCall,
    /// Each is a whole conversation, as in a batch of documents.
    OneShots,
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
    pub fn of(requests: Vec<&'t Entry>, start: Option<f64>) -> Evidence<'t> {
        let conversations = Conversations::of(&requests);
        let mut has_sequel = vec![false; requests.len()];
        for (request, opener) in conversations.openers.iter().enumerate() {
            has_sequel[*opener] = *opener != request;
        }
        let mut evidence = Evidence {
            drafts: requests.iter().copied().map(Draft::of).collect(),
            origins: (0..requests.len()).collect(),
            pairs: Vec::new(),
            requests,
            start,
            conversations,
            has_sequel,
        };
        evidence.pair_up();
        evidence.name_changes();
        evidence
    }

    /// Applies the remedies to the drafts, so that no later rule says the same faults in other words.
    pub fn mend(&mut self, faults: &[Fault], counter: &mut Counter) {
        if faults.is_empty() {
            return;
        }
        let mut is_changed = Vec::new();
        for (index, draft) in self.drafts.iter_mut().enumerate() {
            let keys = |draft: &Draft| Vec::from_iter(draft.messages.iter().map(ContentBlock::key));
            let before = keys(draft);
            faults
                .iter()
                .for_each(|fault| (fault.edit)(index, draft, counter));
            is_changed.push(keys(draft) != before);
        }
        let is_a_turn = |request: usize| !self.drafts[request].is_side_call;
        self.pairs
            .retain(|pair| is_a_turn(pair.earlier) && is_a_turn(pair.later));
        for pair in &mut self.pairs {
            if is_changed[pair.earlier] || is_changed[pair.later] {
                let [earlier, later] = [pair.earlier, pair.later]
                    .map(|index| self.drafts[index].weighed(&self.requests[index].sent.request));
                let fork = Fork::of_messages(&earlier, &later);
                pair.shared = fork.shared;
                pair.relation = fork.relation(self.drafts[pair.later].model.takes_markers());
                pair.change = None;
            }
        }
        self.name_changes();
    }

    /// The pairs that share a cache, each with its earlier and its later draft.
    pub fn on_one_model(&self) -> impl Iterator<Item = (&Pair, &Draft, &Draft)> {
        let pairs = self.pairs.iter().filter(|pair| pair.is_same_model);
        pairs.map(|pair| (pair, &self.drafts[pair.earlier], &self.drafts[pair.later]))
    }

    /// Those in which a conversation goes on.
    pub fn within_calls(&self) -> impl Iterator<Item = (&Pair, &Draft, &Draft)> {
        self.on_one_model()
            .filter(|(pair, ..)| pair.tie == Tie::SameCall)
    }

    /// Those that have no reason to differ in their tools or settings, as a sub-agent or another caller may have.
    pub fn in_one_job(&self) -> impl Iterator<Item = (&Pair, &Draft, &Draft)> {
        let one_shots = self.pairs.iter().filter(|pair| pair.tie == Tie::OneShots);
        let is_a_batch = one_shots.count() > 1;
        self.on_one_model().filter(move |(pair, ..)| {
            pair.tie == Tie::SameCall || (pair.tie == Tie::OneShots && is_a_batch)
        })
    }

    pub fn is_composed(&self, request: usize) -> bool {
        self.requests[request].exchange.composed.is_some()
    }

    /// Whether the request is all of its conversation.
    pub fn is_one_shot(&self, request: usize) -> bool {
        !self.has_sequel[self.conversations.openers[request]]
    }

    /// "line 4" or "step 4". An export may have all of its requests on one line.
    pub fn name(&self, request: usize) -> String {
        let line_of = |request: usize| self.requests.get(request)?.exchange.line;
        let neighbours = [request.wrapping_sub(1), request + 1].map(line_of);
        match line_of(request) {
            None => format!("step {}", self.requests[request].exchange.step),
            Some(line) if neighbours.contains(&Some(line)) => format!("request {}", request + 1),
            Some(line) => format!("line {line}"),
        }
    }

    /// Where a request has this segment, in words.
    pub fn path(&self, request: usize, segment: usize) -> String {
        self.requests[request].sent.request.place_of(segment)
    }

    /// The path of an occurrence's segment, or else `fallback`.
    pub fn place(&self, occurrence: &Occurrence, fallback: &str) -> String {
        occurrence.segment.map_or(fallback.to_owned(), |segment| {
            self.path(occurrence.request, segment)
        })
    }

    fn pair_up(&mut self) {
        // By the first sentence of a system text, the last request to have it.
        let mut by_start: HashMap<String, usize> = HashMap::new();
        for later in 0..self.requests.len() {
            let system = self.drafts[later].system.first();
            let start = system.and_then(|block| sentences(&block.text).next());
            let namesake = start.and_then(|start| by_start.insert(start.to_owned(), later));
            let Some((earlier, tie)) = self.partner(later, namesake) else {
                continue;
            };
            let [old, new] = [earlier, later].map(|index| self.requests[index]);
            let fork = Fork::of_messages(&old.sent.request, &new.sent.request);
            self.origins[later] = self.origins[earlier];
            self.pairs.push(Pair {
                earlier,
                later,
                tie,
                shared: fork.shared,
                relation: fork.relation(new.model.takes_markers()),
                change: None,
                is_same_model: old.model.name == new.model.name,
            });
        }
    }

    /// The request before it in its conversation. Where it has none, or that is another agent's, the closest of its own agent's.
    fn partner(&mut self, later: usize, namesake: Option<usize>) -> Option<(usize, Tie)> {
        match self.conversations.links[later] {
            Some(Link {
                from,
                sequel: Sequel::GoesOn,
            }) => return Some((from, Tie::SameCall)),
            Some(Link { from, sequel }) if sequel.is_same_turn() => {
                return Some((from, Tie::SameTurn));
            }
            _ => {}
        }
        let Conversations { agents, links, .. } = &mut self.conversations;
        let handed_from = links[later].map(|link| self.origins[link.from]);
        let is_its_agents = |earlier: &usize| {
            Some(self.origins[*earlier]) != handed_from
                && agents.likeness(&self.requests, *earlier, later) >= Likeness::Alike
        };
        let closest = self.requests[later].compared_with;
        let earlier = closest.into_iter().chain(namesake).find(is_its_agents)?;
        match self.is_one_shot(earlier) && self.is_one_shot(later) {
            true => Some((earlier, Tie::OneShots)),
            false => Some((earlier, Tie::OtherCall)),
        }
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
            clue: None,
        }
    }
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
