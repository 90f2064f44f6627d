//! Why a request did not read what the one before it left cached.

mod change;
mod difference;
pub mod fork;

use serde::Serialize;

use super::Model;
use super::cache::{LOOK_BACK, Quote, Sent, blocks_between, shared_tokens};
use super::meter::Meter;
use super::model::{AgainstMinimum, CacheKind, duration};
use super::segment::SegmentKind;
use super::weighed::WeighedRequest;
use crate::base::words::{clip, grouped};
use crate::timeline::Exchange;
pub use difference::{Difference, excerpt};
use fork::{Fork, Relation, first_message};

/// The reason for a cache miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    NoMarker,
    BelowMinimum,
    Cold,
    ModelChanged,
    Changed,
    Expired,
    OutOfReach,
    /// The request asks the server not to use its cache.
    TurnedOff,
    /// The log does not hold what decides it.
    Unknown,
}

/// A cache miss: its cause, its place, and a sentence that explains it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Miss {
    pub cause: Cause,
    /// The first part that differs. This and the two texts come with [`Cause::Changed`] alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<&'static str>,
    /// The earlier request's text around the difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    sentence: String,
}

impl Miss {
    pub fn sentence(&self) -> String {
        self.sentence.clone()
    }

    pub fn unknown() -> Miss {
        Miss::new(
            Cause::Unknown,
            "the log does not keep cache markers, so whether anything was cached cannot be told",
        )
    }

    fn new(cause: Cause, sentence: impl Into<String>) -> Miss {
        Miss {
            cause,
            at: None,
            before: None,
            after: None,
            sentence: sentence.into(),
        }
    }
}

/// A request and the cache's answer to it, to be held against an earlier request.
pub struct MissFinder<'a> {
    pub model: &'a Model,
    pub exchange: &'a Exchange,
    pub request: &'a WeighedRequest,
    pub quote: &'a Quote,
}

impl MissFinder<'_> {
    pub fn miss(&self, earlier: Option<&Sent>, meter: &mut Meter) -> Option<Miss> {
        let read = self.quote.read;
        if read > 0 && earlier.is_none_or(|earlier| read >= earlier.cached) {
            return None;
        }
        if self.request.skips_cache {
            return Some(Miss::new(
                Cause::TurnedOff,
                "`cache_prompt` is false, so nothing is read",
            ));
        }
        let Some(offered) = self.quote.offered else {
            return Some(Miss::new(
                Cause::NoMarker,
                "the request has no cache marker, so nothing is cached",
            ));
        };
        if self.quote.cached == 0 {
            return Some(self.below_minimum(offered));
        }
        let Some(earlier) = earlier.filter(|earlier| earlier.cached > 0) else {
            return Some(Miss::new(Cause::Cold, "nothing was cached yet"));
        };
        let loss = self.loss(earlier.cached);
        if earlier.model.name != self.model.name {
            let from = clip(&earlier.model.name, 60);
            return Some(Miss::new(
                Cause::ModelChanged,
                format!("the model changed from {from}, so {loss}"),
            ));
        }
        if !self.differs_inside(earlier, meter) {
            return Some(self.unchanged_and_unread(earlier, &loss));
        }
        match self.harmless_fork(earlier) {
            Some((fork, relation)) => self.unread_before_fork(earlier, &fork, relation, meter),
            None => Some(self.changed(&earlier.request, &self.loss(self.still_sent(earlier)))),
        }
    }

    /// What a hit rests on, where that is a rule that no recording has confirmed.
    pub fn remark(&self, earlier: Option<&Sent>) -> Option<&'static str> {
        let cached = earlier?.cached_position;
        let next = self
            .request
            .markers
            .iter()
            .find(|marker| marker.position >= cached)?;
        let is_hit = self.model.cache == CacheKind::Markers
            && self.quote.read == earlier?.cached
            && cached > 0;
        (is_hit && next.position - cached > LOOK_BACK).then_some(
            "the hit holds because a run of parallel tool calls, or of their results, counts as one block; that is documented, and not measured",
        )
    }

    /// The place where two requests part, if what the earlier one has after it was never going to be read again.
    fn harmless_fork<'a>(&'a self, earlier: &'a Sent) -> Option<(Fork<'a>, Relation)> {
        let is_captured = self.exchange.composed.is_none();
        // A composed call is one conversation, and where it has markers, a marked view that moves is a real loss.
        if (!is_captured && self.model.takes_markers())
            || self.request.shared_segments(&earlier.request)
                < first_message(self.request).max(first_message(&earlier.request))
        {
            return None;
        }
        let fork = Fork::of_messages(&earlier.request, self.request);
        match fork.relation(self.model.takes_markers()) {
            Relation::DropsTail => Some((fork, Relation::DropsTail)),
            Relation::Branches if is_captured => Some((fork, Relation::Branches)),
            _ => None,
        }
    }

    /// After a harmless fork, only the start that the two requests share can be missed.
    fn unread_before_fork(
        &self,
        earlier: &Sent,
        fork: &Fork,
        relation: Relation,
        meter: &mut Meter,
    ) -> Option<Miss> {
        let shared = match self.model.takes_markers() {
            // A breakpoint may lie one token short of its message's end.
            true => self
                .request
                .tokens_at(fork.last_shared_block())
                .saturating_sub(1),
            false => {
                shared_tokens(meter, self.request, &earlier.request) / self.model.step
                    * self.model.step
            }
        };
        // Two conversations may also share a greeting and the provider's words after the system text, which is no loss to speak of.
        let enough = if relation == Relation::Branches {
            shared - shared / 10
        } else {
            shared
        };
        if self.quote.read > 0 && self.quote.read >= enough {
            return None;
        }
        if shared < self.model.minimum.max(1) {
            return Some(Miss::new(
                Cause::Cold,
                "nothing that it starts with was cached yet",
            ));
        }
        let loss = format!(
            "{} that the two share are {} again",
            self.count(shared - self.quote.read),
            self.billed()
        );
        if self.exchange.time > earlier.expires || !self.model.takes_markers() {
            return Some(self.unchanged_and_unread(earlier, &loss));
        }
        let is_marked_by_hand = earlier.request.is_marked(earlier.cached_position - 1);
        if relation == Relation::Branches && (fork.earlier_has_reply() || !is_marked_by_hand) {
            let sentence = format!(
                "a new conversation, and no marker ends the start that it shares with the last, so {loss}"
            );
            return Some(Miss::new(Cause::Cold, sentence));
        }
        let mut miss = self.changed(&earlier.request, &loss);
        miss.sentence =
            format!("the cached prefix ended on text that this request lacks, so {loss}");
        if relation == Relation::DropsTail {
            // What stands in its place is the next reply, which has nothing to do with it.
            miss.after = Some(String::new());
        }
        Some(miss)
    }

    fn unchanged_and_unread(&self, earlier: &Sent, loss: &str) -> Miss {
        if self.exchange.time > earlier.expires {
            let pause = duration(self.exchange.time - earlier.time);
            let lifetime = duration(((earlier.expires - earlier.time) * 1000.0).round() / 1000.0);
            return Miss::new(
                Cause::Expired,
                format!("{pause} passed and the cache lasts {lifetime}, so {loss}"),
            );
        }
        let cached = earlier.cached_position;
        let next = self
            .request
            .markers
            .iter()
            .find(|marker| marker.position > cached);
        let why = match (self.model.cache, next) {
            (CacheKind::Markers, Some(next)) => format!(
                "the next marker is {} blocks after the cached prefix and a read looks back {LOOK_BACK}",
                blocks_between(self.request, cached, next.position)
            ),
            (CacheKind::Markers, None) => {
                "no marker is on the cached prefix's last block or after it".to_owned()
            }
            (CacheKind::Breakpoints, _) => {
                "the cached prefix ends at no breakpoint that this request tries".to_owned()
            }
            (CacheKind::Prefix | CacheKind::Units, _) => {
                "the shared prefix is not yet stored as a unit".to_owned()
            }
        };
        Miss::new(Cause::OutOfReach, format!("{why}, so {loss}"))
    }

    fn below_minimum(&self, offered: u64) -> Miss {
        if self.exchange.is_partial {
            return Miss::new(
                Cause::Unknown,
                "the count is partial, so whether the request reaches the minimum cannot be told",
            );
        }
        let prefix = if self.model.takes_markers() {
            "marked prefix"
        } else {
            "request"
        };
        let verdict = match self.model.against_minimum(offered) {
            AgainstMinimum::TooClose => "too close to call, and counted as not cached",
            _ => "so nothing is cached",
        };
        let (tokens, minimum) = (self.count(offered), grouped(self.model.minimum));
        Miss::new(
            Cause::BelowMinimum,
            format!("the {prefix} has {tokens} and the minimum is {minimum}, {verdict}"),
        )
    }

    fn loss(&self, was_cached: u64) -> String {
        match was_cached
            .min(self.quote.cached)
            .saturating_sub(self.quote.read)
        {
            0 => "less of the cache is of use".to_owned(),
            lost => format!(
                "{} that had been cached are {} again",
                self.count(lost),
                self.billed()
            ),
        }
    }

    fn billed(&self) -> &'static str {
        if self.quote.written > 0 {
            "written"
        } else {
            "billed in full"
        }
    }

    fn count(&self, tokens: u64) -> String {
        format!("{}{} tokens", self.model.approx(), grouped(tokens))
    }

    fn differs_inside(&self, earlier: &Sent, meter: &mut Meter) -> bool {
        if !self.model.takes_markers() {
            return shared_tokens(meter, self.request, &earlier.request) < earlier.cached;
        }
        let last_block_grew = self
            .request
            .segment(earlier.cached_position)
            .is_some_and(|next| next.kind == SegmentKind::Continuation);
        last_block_grew || self.request.shared_segments(&earlier.request) < earlier.cached_position
    }
}
