//! Finds the earlier request that a request follows from, in a log that interleaves conversations.
//!
//! That is the one with the most text in common, wherever the text lies. The longest shared start would not do: when an
//! early message changes, a conversation's first request shares as long a start as its last.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::cache::{Sent, neighbours};
use super::miss::fork::{common_segments, first_message, is_edit_of};
use super::segment::{Segment, SegmentKind};
use super::weighed::WeighedRequest;
use crate::base::diff::differing_middles;

/// Comparing with every earlier request would be too slow. This many recent ones are tried, beside the indexes' picks.
const RECENT: usize = 16;
/// An edited text's likeness counts in steps of this many bytes, so that a clock's digit cannot outweigh being recent.
const LIKENESS_STEP: usize = 64;

/// The requests that have been sent, arranged to find the closest of them quickly.
#[derive(Default)]
pub struct Index {
    earlier: Vec<Sent>,
    /// Requests that start alike are neighbours here.
    sorted: BTreeMap<Arc<WeighedRequest>, usize>,
    /// The latest request that ends in a message, by its fingerprint. That finds a conversation whose start has changed.
    by_last_messages: HashMap<u64, usize>,
}

/// What a request has in common with an earlier one. More is closer, field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    /// False for the very same request on another model, which is a twin and no forerunner.
    can_precede: bool,
    bytes: usize,
    segments: usize,
    is_whole: bool,
    is_same_model: bool,
    index: usize,
}

/// A request may end in passing text, so this many of its last messages are indexed.
const LAST_MESSAGES: usize = 3;
/// And this many of a request's last messages are looked up.
const MESSAGES_LOOKED_UP: usize = 8;

impl Index {
    pub fn add(&mut self, sent: &Sent) {
        let (request, index) = (&sent.request, self.earlier.len());
        self.earlier.push(sent.clone());
        self.sorted.insert(request.clone(), index);
        for key in message_keys(request, LAST_MESSAGES) {
            self.by_last_messages.insert(key, index);
        }
    }

    /// None if the closest has nothing in common with the request.
    pub fn closest(&self, request: &WeighedRequest, model: &str) -> Option<usize> {
        let earlier = &self.earlier;
        let mut candidates: Vec<usize> =
            (earlier.len().saturating_sub(RECENT)..earlier.len()).collect();
        candidates.extend(neighbours(&self.sorted, request, 1).map(|(_, index)| *index));
        candidates.extend(
            message_keys(request, MESSAGES_LOOKED_UP)
                .filter_map(|key| self.by_last_messages.get(&key)),
        );
        candidates.sort_unstable();
        candidates.dedup();

        // For each position, the segments and the bytes that the app wrote before it.
        let mut written = vec![(0, 0)];
        for segment in request.segments() {
            let (segments, bytes) = written[written.len() - 1];
            written.push(if is_worded(&segment) {
                (segments + 1, bytes + segment.text.len())
            } else {
                (segments, bytes)
            });
        }
        let likeness = |index: usize| {
            let other = &*earlier[index].request;
            let shared = request.shared_segments(other);
            let (segments, bytes) = common_segments(from(other, shared), from(request, shared));
            let edited = first_texts(request, other, shared).map_or(0, |(ours, theirs)| {
                match ours == theirs {
                    true => 0,
                    false => ours.len() - differing_middles(ours, theirs).0.len(),
                }
            });
            let is_same_model = earlier[index].model.name == model;
            let segments = written[shared].0 + segments;
            Likeness {
                can_precede: segments > 0 && (is_same_model || segments < written[request.len()].0)
                    || edited >= LIKENESS_STEP,
                bytes: written[shared].1 + bytes + edited / LIKENESS_STEP * LIKENESS_STEP,
                segments,
                is_whole: shared == other.len(),
                is_same_model,
                index,
            }
        };
        let best = candidates.into_iter().map(likeness).max()?;
        let other = &earlier[best.index].request;
        let is_edit = || {
            first_texts(request, other, request.shared_segments(other))
                .is_some_and(|(ours, theirs)| is_edit_of(ours, theirs))
        };
        (best.segments > 0 || is_edit()).then_some(best.index)
    }
}

/// A key for each of the last messages. It covers the message before too, since many conversations have a "Yes".
fn message_keys(request: &WeighedRequest, count: usize) -> impl Iterator<Item = u64> {
    let first = first_message(request);
    let fingerprint = move |index: usize| {
        request
            .segment(index)
            .map_or(0, |segment| segment.fingerprint)
    };
    (first..request.len()).rev().take(count).map(move |index| {
        let before = if index > first {
            fingerprint(index - 1)
        } else {
            0
        };
        fingerprint(index) ^ before.rotate_left(1)
    })
}

fn is_worded(segment: &&Segment) -> bool {
    segment.kind != SegmentKind::Hidden
}

fn from(request: &WeighedRequest, position: usize) -> impl Iterator<Item = &Segment> {
    (position..)
        .map_while(|index| request.segment(index))
        .filter(is_worded)
}

/// The first texts after what the two requests start with.
fn first_texts<'a>(
    ours: &'a WeighedRequest,
    theirs: &'a WeighedRequest,
    shared: usize,
) -> Option<(&'a str, &'a str)> {
    Some((
        &from(ours, shared).next()?.text,
        &from(theirs, shared).next()?.text,
    ))
}
