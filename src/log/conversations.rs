//! Tells apart the conversations that a log interleaves.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::billing::miss::fork::{Fork, Relation, first_message};
use crate::billing::segment::Segment;
use crate::billing::{Entry, Ledger};

/// A request may end in this many messages that the next one drops.
const LONGEST_TAIL: usize = 2;

/// Each conversation as the indexes of its requests, the oldest conversation first.
pub fn conversations(ledger: &Ledger) -> Vec<Vec<usize>> {
    let mut found = Conversations::default();
    for entry in ledger.sent() {
        found.add(entry, ledger);
    }
    found.all
}

#[derive(Default)]
struct Conversations {
    all: Vec<Vec<usize>>,
    /// For each request, the conversation that it is in.
    of_request: Vec<usize>,
    /// By a hash of some messages, the requests that have just those, or a tail after them.
    ending_in: HashMap<u64, Vec<usize>>,
}

impl Conversations {
    fn add(&mut self, entry: &Entry, ledger: &Ledger) {
        let index = self.of_request.len();
        let keys = keys_of_prefixes(entry);
        let conversation = match self.forerunner(entry, &keys, ledger) {
            Some(earlier) => self.of_request[earlier],
            None => {
                self.all.push(Vec::new());
                self.all.len() - 1
            }
        };
        self.all[conversation].push(index);
        self.of_request.push(conversation);
        // A reply is never part of a tail.
        let is_passing = |message: &&Segment| !message.is_reply();
        let tail = messages_of(entry).into_iter().rev().take_while(is_passing);
        for key in keys.iter().rev().take(1 + tail.count().min(LONGEST_TAIL)) {
            self.ending_in.entry(*key).or_default().push(index);
        }
    }

    /// The request that this one goes on from. One in which the model has not spoken yet opens a conversation.
    fn forerunner(&mut self, entry: &Entry, keys: &[u64], ledger: &Ledger) -> Option<usize> {
        let messages = messages_of(entry);
        let last_reply = messages.iter().rposition(|message| message.is_reply())?;
        let closest = entry.compared_with?;
        let fork = Fork::of_messages(&ledger.request(closest).sent.request, &entry.sent.request);
        let relation = fork.relation(false);
        // With no reply after what they share, the two may be conversations that part at a caller's turn.
        let drops_tail = relation == Relation::DropsTail && fork.shared <= last_reply;
        if self.is_newest(closest) && (relation == Relation::Extends || drops_tail) {
            return Some(closest);
        }
        // Conversations that start alike are as close as each other, and another may have gone on from the closest.
        for key in keys[..last_reply].iter().rev() {
            while let Some(waiting) = self.ending_in.get_mut(key).and_then(Vec::pop) {
                if self.is_newest(waiting) {
                    return Some(waiting);
                }
            }
        }
        // It is a retry, or its history was rewritten, unless all that the two share is a greeting.
        let shares_a_turn = messages[..fork.shared]
            .iter()
            .any(|message| message.is_input());
        (relation != Relation::Branches || (shares_a_turn && fork.shared > last_reply))
            .then_some(closest)
    }

    fn is_newest(&self, request: usize) -> bool {
        self.all[self.of_request[request]].last() == Some(&request)
    }
}

fn messages_of(entry: &Entry) -> Vec<&Segment> {
    let request = &entry.sent.request;
    request.segments().skip(first_message(request)).collect()
}

/// A hash of the first message, one of the first two, and so on.
fn keys_of_prefixes(entry: &Entry) -> Vec<u64> {
    let mut hasher = DefaultHasher::new();
    let key = |message: &Segment| {
        message.fingerprint.hash(&mut hasher);
        hasher.finish()
    };
    messages_of(entry).into_iter().map(key).collect()
}
