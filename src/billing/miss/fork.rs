//! Where the messages of two requests part, and what kind of parting it is.
//!
//! Not every difference is a fault. A new conversation, or a last message that was only meant for one request, leaves
//! nothing behind that could have been read.

use std::collections::HashSet;

use crate::base::diff::differing_middles;
use crate::billing::segment::{Section, Segment, SegmentKind};
use crate::billing::weighed::WeighedRequest;

/// Unrelated turns may have this many bytes in common by chance, or as a template's frame.
const BY_CHANCE: usize = 256;

/// How a later request's messages stand to an earlier one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// The later request has all of the earlier one's messages.
    Extends,
    /// It goes on with the conversation, but without what the app had put at the earlier one's end.
    DropsTail,
    /// It is another conversation, or another try from some point of this one.
    Branches,
    /// It repeats some of the earlier one's text after a difference.
    Differs,
}

/// The messages of two requests, and how many of them they share.
pub struct Fork<'a> {
    earlier: &'a WeighedRequest,
    later: &'a WeighedRequest,
    /// How many messages they start with in common.
    pub shared: usize,
}

impl<'a> Fork<'a> {
    /// Whatever differs ahead of the messages is ignored.
    pub fn of_messages(earlier: &'a WeighedRequest, later: &'a WeighedRequest) -> Fork<'a> {
        let mut fork = Fork {
            earlier,
            later,
            shared: 0,
        };
        fork.shared = match later
            .shared_segments(earlier)
            .checked_sub(first_message(later))
        {
            Some(shared) if first_message(earlier) == first_message(later) => shared,
            _ => {
                let both = fork.rest(earlier).zip(fork.rest(later));
                both.take_while(|(old, new)| old.fingerprint == new.fingerprint)
                    .count()
            }
        };
        fork
    }

    /// `whole_blocks` is for a cache that reads no part of a block, so that a block's unchanged start is lost too.
    pub fn relation(&self, whole_blocks: bool) -> Relation {
        let Some(old) = self.rest(self.earlier).next() else {
            return Relation::Extends;
        };
        let new = self.rest(self.later).next();
        if new.is_some_and(|new| new.text == old.text && new.role() != old.role()) {
            return Relation::Differs;
        }
        let new = new.filter(|new| new.kind == old.kind);
        let (same_start, same_end) = new.map_or((0, 0), |new| {
            let middle = differing_middles(&old.text, &new.text).0;
            (middle.start, old.text.len() - middle.end)
        });
        if !self.rest(self.later).any(Segment::is_reply) {
            let repeated =
                same_end + self.repeated_bytes() + if whole_blocks { same_start } else { 0 };
            return if repeated > BY_CHANCE {
                Relation::Differs
            } else {
                Relation::Branches
            };
        }
        let is_passing = |segment: &Segment| {
            !segment.is_reply() && !matches!(segment.kind, SegmentKind::Result { .. })
        };
        if self.rest(self.earlier).all(is_passing) {
            let next = self
                .rest(self.earlier)
                .nth(1)
                .zip(self.rest(self.later).nth(1));
            let is_in_place =
                new.is_some() && next.is_some_and(|(old, new)| old.fingerprint == new.fingerprint);
            return if is_in_place || same_end > BY_CHANCE {
                Relation::Differs
            } else {
                Relation::DropsTail
            };
        }
        if self.shared == 0 && same_end <= BY_CHANCE && self.repeated_bytes() == 0 {
            Relation::Branches
        } else {
            Relation::Differs
        }
    }

    /// Whether the earlier request's conversation went on past the fork.
    pub fn earlier_has_reply(&self) -> bool {
        self.rest(self.earlier).any(Segment::is_reply)
    }

    /// The position in the later request after the last block that both have.
    pub fn last_shared_block(&self) -> usize {
        match self.shared {
            0 => self.later.start_of(Section::Messages),
            shared => first_message(self.later) + shared,
        }
    }

    /// One request's messages after the fork.
    fn rest(&self, request: &'a WeighedRequest) -> impl Iterator<Item = &'a Segment> + use<'a> {
        (first_message(request) + self.shared..).map_while(|index| request.segment(index))
    }

    fn repeated_bytes(&self) -> usize {
        common_segments(self.rest(self.earlier), self.rest(self.later)).1
    }
}

/// The position of the first message, after what the provider puts ahead of it.
pub fn first_message(request: &WeighedRequest) -> usize {
    let start = request.start_of(Section::Messages);
    let is_hidden = request
        .segment(start)
        .is_some_and(|segment| segment.kind == SegmentKind::Hidden);
    start + usize::from(is_hidden)
}

/// How many segments two rows have in common in any order, and their bytes. The provider's own do not count.
pub fn common_segments<'a>(
    ours: impl Iterator<Item = &'a Segment>,
    theirs: impl Iterator<Item = &'a Segment>,
) -> (usize, usize) {
    fn sorted<'a>(segments: impl Iterator<Item = &'a Segment>) -> Vec<(u64, usize)> {
        let worded = segments.filter(|segment| segment.kind != SegmentKind::Hidden);
        let mut keys: Vec<_> = worded
            .map(|segment| (segment.fingerprint, segment.text.len()))
            .collect();
        keys.sort_unstable();
        keys
    }
    let ours = sorted(ours);
    if ours.is_empty() {
        return (0, 0);
    }
    let mut theirs = sorted(theirs).into_iter().peekable();
    let (mut count, mut bytes) = (0, 0);
    for key in ours {
        while theirs.next_if(|their_key| *their_key < key).is_some() {}
        if theirs.next_if_eq(&key).is_some() {
            count += 1;
            bytes += key.1;
        }
    }
    (count, bytes)
}

/// A text in the parts that an edit leaves whole.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['\n', '.'])
}

/// Whether half of the shorter text is in the other, at its ends or sentence by sentence.
pub fn is_edit_of(ours: &str, theirs: &str) -> bool {
    let half = ours.len().min(theirs.len()).div_ceil(2);
    if ours.len() - differing_middles(ours, theirs).0.len() >= half {
        return true;
    }
    let known: HashSet<_> = sentences(theirs).collect();
    let repeated = sentences(ours).filter(|sentence| known.contains(sentence));
    repeated.map(str::len).sum::<usize>() >= half
}
