//! Finds the earlier request that a request follows from, in a log that interleaves conversations.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::Traced;
use crate::billing::cache::neighbours;
use crate::billing::segment::{Form, shared_start};
use crate::billing::weighed::WeighedRequest;

/// A request that changed near its start sorts far from its forerunner, so this many recent ones are tried too.
const RECENT: usize = 16;
/// Likeness is measured in steps of this many bytes, so that a digit of a clock cannot outweigh being more recent.
const LIKENESS_STEP: usize = 64;

/// Every request so far, with its index.
#[derive(Default)]
pub(super) struct Index(BTreeMap<Arc<WeighedRequest>, usize>);

impl Index {
    pub fn add(&mut self, request: &Arc<WeighedRequest>, index: usize) {
        self.0.insert(request.clone(), index);
    }

    /// The request with the longest start in common; of equals, the most alike after that, then the latest. None if
    /// that one has nothing in common with it.
    pub fn closest(
        &self,
        request: &WeighedRequest,
        model: &str,
        earlier: &[Traced],
    ) -> Option<usize> {
        let sorted_beside = neighbours(&self.0, request, 1).map(|(_, index)| *index);
        let candidates = sorted_beside.chain(earlier.len().saturating_sub(RECENT)..earlier.len());
        let shared: Vec<_> = candidates
            .map(|index| (request.shared_segments(&earlier[index].sent.request), index))
            .collect();
        let most = shared.iter().map(|(segments, _)| *segments).max()?;
        let rest: HashSet<u64> = worded(request, most)
            .map(|(fingerprint, _)| fingerprint)
            .collect();
        let ranked = shared
            .into_iter()
            .filter(|(segments, _)| *segments == most)
            .map(|(_, index)| {
                let other = &*earlier[index].sent.request;
                let moved: usize = worded(other, most)
                    .filter(|(key, _)| rest.contains(key))
                    .map(|(_, text)| text.len())
                    .sum();
                let edited = first_texts(request, other, most)
                    .map_or(0, |(ours, theirs)| shared_ends(ours, theirs));
                let likeness = (moved + edited) / LIKENESS_STEP;
                (
                    (
                        other.len() == most,
                        likeness,
                        earlier[index].model.name == model,
                        index,
                    ),
                    moved,
                )
            });
        let ((.., index), moved) = ranked.max()?;
        let starts_alike = request
            .segments()
            .take(most)
            .any(|segment| segment.form != Form::Hidden);
        let is_edit = || {
            first_texts(request, &earlier[index].sent.request, most)
                .is_some_and(|(a, b)| is_edit_of(a, b))
        };
        (starts_alike || moved > 0 || is_edit()).then_some(index)
    }
}

/// The fingerprints and texts of the segments from a position on, without what the provider adds.
fn worded(request: &WeighedRequest, from: usize) -> impl Iterator<Item = (u64, &str)> {
    let segments = request
        .segments()
        .skip(from)
        .filter(|segment| segment.form != Form::Hidden);
    segments.map(|segment| (segment.fingerprint, &*segment.text))
}

fn first_texts<'a>(
    ours: &'a WeighedRequest,
    theirs: &'a WeighedRequest,
    from: usize,
) -> Option<(&'a str, &'a str)> {
    Some((worded(ours, from).next()?.1, worded(theirs, from).next()?.1))
}

/// The bytes that two texts have in common at their starts and at their ends.
fn shared_ends(ours: &str, theirs: &str) -> usize {
    let start = shared_start(ours, theirs).len();
    start
        + ours[start..]
            .bytes()
            .rev()
            .zip(theirs[start..].bytes().rev())
            .take_while(|(a, b)| a == b)
            .count()
}

/// Whether half of the shorter text is in the other, at its ends or sentence by sentence.
fn is_edit_of(ours: &str, theirs: &str) -> bool {
    let sentences = |text| str::split_inclusive(text, ['\n', '.']);
    let known: HashSet<_> = sentences(theirs).collect();
    let repeated: usize = sentences(ours)
        .filter(|sentence| known.contains(sentence))
        .map(str::len)
        .sum();
    2 * repeated.max(shared_ends(ours, theirs)) >= ours.len().min(theirs.len())
}
