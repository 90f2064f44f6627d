//! What a request's messages make of an earlier request's.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::api::Role;
use crate::billing::Entry;
use crate::billing::miss::fork::{Fork, common_segments, first_message, is_edit_of};
use crate::billing::segment::{Segment, SegmentKind};

/// A conversation's first turn is taken to be revised only within this many seconds. Later it is another caller's.
const REVISED_WITHIN: f64 = 3.0;
/// One shorter message, such as "Yes.", is in two histories by chance.
const FEWEST_BYTES_KEPT: usize = 8;
/// How many of the messages that two requests end in are held against each other.
const MESSAGES_COMPARED: usize = 4;

/// What a request is to the one that it follows from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequel {
    /// The same agent's next request, whatever became of the history.
    GoesOn,
    /// The same messages again.
    Retry,
    /// The same history, with the last turn put in another way.
    Revision,
    /// Another agent has the history.
    Handoff,
}

impl Sequel {
    pub fn is_same_turn(self) -> bool {
        matches!(self, Sequel::Retry | Sequel::Revision)
    }
}

/// A request's messages.
pub struct Messages<'e> {
    entry: &'e Entry,
    first: usize,
}

impl<'e> Messages<'e> {
    pub fn of(entry: &'e Entry) -> Messages<'e> {
        let first = first_message(&entry.sent.request);
        Messages { entry, first }
    }

    pub fn len(&self) -> usize {
        self.entry.sent.request.len() - self.first
    }

    pub fn shared_with(&self, later: &Messages) -> usize {
        Fork::of_messages(&self.entry.sent.request, &later.entry.sent.request).shared
    }

    /// The index that follows the model's last reply, or 0.
    pub fn turn_start(&self) -> usize {
        self.len()
            - self
                .from(0)
                .rev()
                .take_while(|said| !said.is_reply())
                .count()
    }

    /// The fingerprints of each message and the one before it, the last first. Many conversations have a "Yes".
    pub fn twos_from_the_end(&self) -> impl Iterator<Item = (u64, u64)> {
        let backwards = || self.from(0).rev().map(|message| message.fingerprint);
        backwards().zip(backwards().skip(1))
    }

    /// Whether the model calls a tool that is named as frameworks name a handoff.
    pub fn has_transfer_from(&self, index: usize) -> bool {
        self.from(index).any(|message| match &message.kind {
            SegmentKind::Call { name, .. } => {
                let name = name.to_lowercase().replace(['_', '-'], "");
                name.starts_with("transferto") || name.starts_with("handoff")
            }
            _ => false,
        })
    }

    fn from(&self, index: usize) -> impl DoubleEndedIterator<Item = &'e Segment> + use<'e> {
        let request = &self.entry.sent.request;
        (self.first + index..request.len()).filter_map(|index| request.segment(index))
    }
}

/// A hash of the first message, one of the first two, and so on.
pub fn prefix_keys(messages: &Messages) -> Vec<u64> {
    let mut hasher = DefaultHasher::new();
    let key = |message: &Segment| {
        message.fingerprint.hash(&mut hasher);
        hasher.finish()
    };
    let segments = messages.entry.sent.request.segments();
    segments.skip(messages.first).map(key).collect()
}

/// None if the two are of different conversations. `is_opener` says that the earlier one is the first of its own.
pub fn of(earlier: &Messages, later: &Messages, shared: usize, is_opener: bool) -> Option<Sequel> {
    let has_reply = later.from(shared).any(Segment::is_reply);
    if shared == earlier.len() {
        return match shared == later.len() {
            // Any number of callers may say "Hello".
            true => (!is_opener).then_some(Sequel::Retry),
            false => (shared > 0 || has_reply).then_some(Sequel::GoesOn),
        };
    }
    let is_passing = |message: &Segment| {
        !message.is_reply() && !matches!(message.kind, SegmentKind::Result { .. })
    };
    if !earlier.from(shared).all(is_passing) {
        return (has_reply && is_rewritten(earlier, later, shared)).then_some(Sequel::GoesOn);
    }
    let keeps_the_turn = shared > earlier.turn_start();
    if !keeps_the_turn && says_it_again(earlier, later, shared) {
        let seconds = later.entry.sent.time - earlier.entry.sent.time;
        let is_prompt = seconds > 0.0 && seconds <= REVISED_WITHIN;
        return (!is_opener || is_prompt).then_some(Sequel::Revision);
    }
    if !has_reply {
        return (!is_opener && shared > 0).then_some(Sequel::Revision);
    }
    let is_kept = |old: &Segment| {
        let mut added = later.from(shared).take(MESSAGES_COMPARED);
        added.any(|new| new.role() == old.role() && is_edit_of(&old.text, &new.text))
    };
    let mut dropped = earlier.from(shared).rev().take(MESSAGES_COMPARED);
    (keeps_the_turn || dropped.any(is_kept)).then_some(Sequel::GoesOn)
}

/// Whether the later request ends in the words that the user had said, or in more of them, and has no further turn.
fn says_it_again(earlier: &Messages, later: &Messages, shared: usize) -> bool {
    let [old, new] = [earlier, later].map(|messages| {
        let is_said = |message: &&Segment| {
            matches!(message.kind, SegmentKind::Text { role, .. } if role == Role::User)
        };
        Vec::from_iter(messages.from(shared).filter(is_said))
    });
    let later_turn = later.from(later.turn_start().max(shared));
    let is_one_turn = later_turn.filter(|message| message.is_input()).count() >= new.len();
    match (&old[..], new.last()) {
        ([old], Some(new)) => is_one_turn && new.text.starts_with(&*old.text),
        _ => false,
    }
}

/// Whether the later request has some of what the earlier one had after they part, and the model has replied since.
fn is_rewritten(earlier: &Messages, later: &Messages, shared: usize) -> bool {
    let known: HashSet<u64> = earlier.from(shared).map(|old| old.fingerprint).collect();
    let is_new_reply = |new: &Segment| new.is_reply() && !known.contains(&new.fingerprint);
    if later.len() <= earlier.len() && !later.from(shared).any(is_new_reply) {
        return false;
    }
    let (count, bytes) = common_segments(earlier.from(shared), later.from(shared));
    let is_edited = |(old, new): (&Segment, &Segment)| match &old.kind {
        _ if old.kind != new.kind => false,
        SegmentKind::Call { .. } | SegmentKind::Result { .. } => true,
        _ => is_edit_of(&old.text, &new.text),
    };
    let parting = earlier.from(shared).next().zip(later.from(shared).next());
    count > 1 || bytes >= FEWEST_BYTES_KEPT || parting.is_some_and(is_edited)
}
