//! Tells apart the conversations that a log interleaves, and says how each request follows from an earlier one.

mod agents;
mod sequel;

use std::collections::HashMap;

use crate::billing::Entry;
use crate::billing::miss::fork::first_message;
pub use agents::{Agents, Likeness};
pub use sequel::Sequel;
use sequel::{Messages, prefix_keys};

/// A request may end in this many messages that the next one drops.
const LONGEST_TAIL: usize = 2;
/// Many conversations start alike. This many of their shared starts are tried, and this many requests for each.
const STARTS_TRIED: usize = 3;
const REQUESTS_TRIED: usize = 4;
/// The request before lacks at most this many of the last messages, if it is to be found by its own last ones.
const MESSAGES_LOOKED_UP: usize = 16;

/// The conversations of some requests. A request goes by its index among them.
pub struct Conversations {
    /// For each request, the one that it follows from. One that opens a conversation has none, and nor has a side call.
    pub links: Vec<Option<Link>>,
    /// For each request, the first of its conversation.
    pub openers: Vec<usize>,
    pub agents: Agents,
    /// By a hash of some messages, the requests that have just those, or a tail after them.
    ending_in: HashMap<u64, Vec<usize>>,
}

/// How a request follows from an earlier one of its conversation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub from: usize,
    pub sequel: Sequel,
}

impl Conversations {
    /// The requests are in the order in which they were sent, from the first.
    pub fn of(requests: &[&Entry]) -> Conversations {
        let mut linker = Linker {
            requests,
            agents: Agents::of(requests),
            links: Vec::new(),
            turns: Vec::new(),
            is_over: vec![false; requests.len()],
            handed_on: HashMap::new(),
            by_last_messages: HashMap::new(),
            ending_in: HashMap::new(),
        };
        (0..requests.len()).for_each(|request| linker.add(request));
        let mut openers: Vec<usize> = Vec::new();
        for (request, link) in linker.links.iter().enumerate() {
            openers.push(link.map_or(request, |link| openers[link.from]));
        }
        Conversations {
            links: linker.links,
            openers,
            agents: linker.agents,
            ending_in: linker.ending_in,
        }
    }

    /// Each conversation as its requests, the oldest conversation first.
    pub fn lists(&self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.openers.len()];
        for (request, opener) in self.openers.iter().enumerate() {
            lists[*opener].push(request);
        }
        lists.retain(|list| !list.is_empty());
        lists
    }

    /// For each of a request's messages, whether some request ended there.
    pub fn asked_after(&self, entry: &Entry) -> Vec<bool> {
        let keys = prefix_keys(&Messages::of(entry)).into_iter();
        keys.map(|key| self.ending_in.contains_key(&key)).collect()
    }
}

struct Linker<'r> {
    requests: &'r [&'r Entry],
    agents: Agents,
    links: Vec<Option<Link>>,
    /// For each request, the first one for the same turn.
    turns: Vec<usize>,
    /// By turn, whether its agent has gone on from it.
    is_over: Vec<bool>,
    /// By turn, the requests that took its history to another agent.
    handed_on: HashMap<usize, Vec<usize>>,
    /// The latest request to end in two messages. That finds a conversation whose start has changed.
    by_last_messages: HashMap<(u64, u64), usize>,
    ending_in: HashMap<u64, Vec<usize>>,
}

impl Linker<'_> {
    fn add(&mut self, request: usize) {
        let entry = self.requests[request];
        if entry.exchange.composed.is_some() {
            self.links.push(request.checked_sub(1).map(|from| Link {
                from,
                sequel: Sequel::GoesOn,
            }));
            return;
        }
        let messages = Messages::of(entry);
        let keys = prefix_keys(&messages);
        let link = self.best_link(request, &messages, &keys);
        let link = link.map(|link| self.past_side_call(request, link));
        self.links.push(link);
        self.turns.push(match link {
            Some(Link { from, sequel }) if sequel.is_same_turn() => self.turns[from],
            _ => request,
        });
        match link.map(|link| (self.turns[link.from], link.sequel)) {
            Some((turn, Sequel::GoesOn)) => self.end_turn(turn, &messages),
            Some((turn, Sequel::Handoff)) => self.handed_on.entry(turn).or_default().push(request),
            _ => {}
        }
        let tail = (messages.len() - messages.turn_start()).min(LONGEST_TAIL);
        for key in keys.iter().rev().take(1 + tail) {
            self.ending_in.entry(*key).or_default().push(request);
        }
        for last in messages.twos_from_the_end().take(1 + tail) {
            self.by_last_messages.insert(last, request);
        }
    }

    fn best_link(&mut self, request: usize, messages: &Messages, keys: &[u64]) -> Option<Link> {
        let closest = self.requests[request].compared_with;
        let mut lately = messages.twos_from_the_end().take(MESSAGES_LOOKED_UP);
        let by_its_end = lately.find_map(|two| self.by_last_messages.get(&two).copied());
        let mut candidates = self.starting_alike(keys);
        candidates.extend(closest.into_iter().chain(by_its_end));
        candidates.sort_unstable();
        candidates.dedup();
        let mut best = None;
        for from in candidates {
            let earlier = Messages::of(self.requests[from]);
            let shared = earlier.shared_with(messages);
            let is_open = !self.is_over[self.turns[from]];
            let is_opener = self.links[from].is_none();
            let Some(sequel) = sequel::of(&earlier, messages, shared, is_opener) else {
                continue;
            };
            let likeness = self.agents.likeness(self.requests, from, request);
            let is_handed_over = likeness == Likeness::Other
                || (likeness != Likeness::Same && messages.has_transfer_from(shared));
            let sequel = match sequel {
                Sequel::Revision if is_handed_over || !is_open => continue,
                _ if is_handed_over => Sequel::Handoff,
                sequel => sequel,
            };
            let is_same = likeness == Likeness::Same;
            // Callers with the same script send each other's messages, and each has a request of its own to go on from.
            let is_plain =
                sequel == Sequel::GoesOn && shared > 0 && (is_same || shared == earlier.len());
            let rank = (!is_handed_over, is_open, is_plain, shared, is_same, from);
            if best.is_none_or(|(best, _)| rank > best) {
                best = Some((rank, Link { from, sequel }));
            }
        }
        best.map(|(_, link)| link)
    }

    /// The requests whose messages this one starts with, and from which no other has gone on.
    fn starting_alike(&mut self, keys: &[u64]) -> Vec<usize> {
        let mut candidates = Vec::new();
        let mut starts = 0;
        for key in keys.iter().rev() {
            let Some(waiting) = self.ending_in.get_mut(key) else {
                continue;
            };
            let mut open = Vec::new();
            while open.len() < REQUESTS_TRIED
                && let Some(request) = waiting.pop()
            {
                if !self.is_over[self.turns[request]] {
                    open.push(request);
                }
            }
            waiting.extend(open.iter().rev());
            starts += usize::from(!open.is_empty());
            candidates.extend(open);
            if starts == STARTS_TRIED {
                break;
            }
        }
        candidates
    }

    /// A side call may use the agent's own text, with other tools or on another model. It looks like the next turn,
    /// until the real one takes its place with the prefix that the conversation had before.
    fn past_side_call(&mut self, request: usize, link: Link) -> Link {
        let prefix = |request: usize| {
            let entry = self.requests[request];
            let weighed = &entry.sent.request;
            (&entry.model.name, weighed.key_at(first_message(weighed)))
        };
        match self.links[link.from] {
            Some(before)
                if link.sequel == Sequel::Revision
                    && before.sequel == Sequel::GoesOn
                    && prefix(before.from) == prefix(request)
                    && prefix(link.from) != prefix(request) =>
            {
                self.links[link.from] = None;
                self.is_over[link.from] = true;
                before
            }
            _ => link,
        }
    }

    /// Another agent that got the turn's history was a side call, unless the first agent comes back to what it added.
    fn end_turn(&mut self, turn: usize, next: &Messages) {
        self.is_over[turn] = true;
        let length = Messages::of(self.requests[turn]).len();
        for other in self.handed_on.remove(&turn).unwrap_or_default() {
            let theirs = Messages::of(self.requests[other]);
            if theirs.len() <= length || theirs.shared_with(next) < theirs.len() {
                self.links[other] = None;
            }
        }
    }
}
