//! A log of real requests, replayed against the cache.
//!
//! `log` reads a file of any format as exchanges, and `reader` weighs their bodies. `replay` sends those to the cache,
//! each beside its `closest` earlier one. `findings` then says what to change, and what that saves.

mod closest;
mod findings;
mod follow;
pub mod log;
mod reader;
mod replay;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::api::{BodyPath, Usage};
use crate::base::Problem;
use crate::billing::cache::Sent;
use crate::billing::{Bill, Cause, Model, Section};
pub use findings::{Finding, FindingKind, Findings, Sighting};
pub use follow::Follower;
use log::{Loss, PassedOver};
pub use reader::LogReader;
pub use summary::TraceTotals;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order in which they were sent.
    pub requests: Vec<Traced>,
    pub findings: Findings,
    /// Errors for the records that were skipped, and a warning for each model that is not known.
    pub problems: Vec<Problem>,
    pub passed_over: BTreeMap<PassedOver, usize>,
    /// What the log's format does not keep.
    pub lost: BTreeSet<Loss>,
}

#[derive(Clone, Debug)]
pub struct Traced {
    pub line: u32,
    pub model: Arc<Model>,
    /// A log has no blocks, so all of its system text is shared out as `identity`.
    pub predicted: Bill,
    /// Its `total` is always known.
    pub recorded: Option<Usage>,
    /// The request holds something that cannot be counted, such as an image.
    pub partial: bool,
    /// The model needs markers and the log's format drops them, so only the total is predicted.
    pub markers_lost: bool,
    /// The index of the closest earlier request, which a miss is explained against.
    pub compared_with: Option<usize>,
    /// What a hit rests on, where that is not certain.
    pub remark: Option<&'static str>,
    sent: Sent,
    paths: Arc<[Option<BodyPath>]>,
}

/// One definition, text, tool call or result of a logged request.
#[derive(Clone, Debug)]
pub struct TracePart {
    pub section: Section,
    pub label: String,
    pub text: Arc<str>,
    pub tokens: u64,
    pub read: u64,
    pub written: u64,
    pub fresh: u64,
    pub marked: bool,
}

impl Traced {
    pub fn cause(&self) -> Option<Cause> {
        self.predicted.miss.as_ref().map(|miss| miss.cause)
    }

    /// Where the body has the segment with this index.
    pub fn path(&self, segment: usize) -> Option<BodyPath> {
        *self.paths.get(segment)?
    }

    /// What to make of it when the prediction and the record disagree on whether anything was read.
    pub fn surprise(&self) -> Option<&'static str> {
        match (self.predicted.read > 0, self.recorded?.read? > 0) {
            _ if self.markers_lost => None,
            (false, true) => Some(
                "the provider read from its cache all the same: it had text that this log does not show",
            ),
            (true, false) => Some(
                "the provider read nothing, though the bodies allow it: look at times, routing and keys",
            ),
            _ => None,
        }
    }

    /// The request in the provider's order. The parts' tokens sum to its total.
    pub fn parts(&self) -> Vec<TracePart> {
        let request = &self.sent.request;
        let parts = request.segments().enumerate().map(|(at, segment)| {
            let is_last = at + 1 == request.len();
            let end = if is_last {
                self.predicted.total
            } else {
                request.tokens_at(at + 1)
            };
            let share = self
                .predicted
                .share_of(segment.part, request.tokens_at(at)..end);
            TracePart {
                section: segment.section,
                label: segment.label(),
                text: segment.text.clone(),
                tokens: share.total(),
                read: share.read,
                written: share.written,
                fresh: share.fresh,
                marked: request.is_marked(at),
            }
        });
        parts.collect()
    }
}
