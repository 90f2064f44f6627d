//! Caches that need no markers and charge nothing for a write: OpenAI's before GPT-5.6, Gemini's, DeepSeek's, and those
//! of self-hosted servers.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use super::Quote;
use crate::base::diff::shared_start;
use crate::billing::meter::Meter;
use crate::billing::model::{CacheKind, Model};
use crate::billing::weighed::{WeighedRequest, tokens};

/// A model of a cache that keeps any prefix that it has seen.
#[derive(Default)]
pub struct PrefixCache {
    /// When each request expires. A request renews the prefix that it reads just by being kept itself.
    kept: BTreeMap<Arc<WeighedRequest>, f64>,
}

impl PrefixCache {
    pub fn quote(&mut self, meter: &mut Meter, request: &WeighedRequest, now: f64) -> Quote {
        let model = meter.model;
        let needs_two = model.cache == CacheKind::Units;
        let nearest = self.live_neighbours(request, if needs_two { 2 } else { 1 }, now);
        let mut shared: Vec<_> = nearest
            .iter()
            .map(|kept| (shared_tokens(meter, request, kept), kept))
            .collect();
        shared.sort_by_key(|(tokens, _)| std::cmp::Reverse(*tokens));
        let is_whole = |kept: &WeighedRequest| request.shared_segments(kept) == kept.len();
        let mut readable = shared
            .iter()
            .enumerate()
            .filter(|(rank, (_, kept))| !needs_two || *rank > 0 || is_whole(kept));
        // The last token is always computed, since the reply starts from it.
        let most = request.total().saturating_sub(1);
        let shared = readable
            .next()
            .map_or(0, |(_, (tokens, _))| most.min(*tokens));
        let always_read = most.min(model.framing.shared_prompt + request.stored_tokens);
        Quote {
            read: if request.skips_cache {
                0
            } else {
                rounded(model, shared).max(always_read)
            },
            offered: Some(request.total()),
            cached: rounded(model, most).max(always_read),
            ..Quote::default()
        }
    }

    /// Returns the time at which the request expires.
    pub fn keep(&mut self, model: &Model, request: &Arc<WeighedRequest>, now: f64) -> f64 {
        let lifetime = match model.short_lifetime {
            Some(short) if request.short => short,
            _ => model.lifetime_of(request.long),
        };
        let expires = self.kept.entry(request.clone()).or_insert(now);
        *expires = expires.max(now + lifetime);
        *expires
    }

    fn live_neighbours(
        &mut self,
        request: &WeighedRequest,
        each_side: usize,
        now: f64,
    ) -> Vec<Arc<WeighedRequest>> {
        loop {
            let near = neighbours(&self.kept, request, each_side)
                .map(|(kept, expires)| (kept.clone(), *expires));
            let (live, expired): (Vec<_>, Vec<_>) = near.partition(|(_, expires)| now <= *expires);
            if expired.is_empty() {
                return live.into_iter().map(|(kept, _)| kept).collect();
            }
            for (kept, _) in expired {
                self.kept.remove(&kept);
            }
        }
    }
}

/// The requests that sort next to this one. Those that share the most with it are among them.
pub fn neighbours<'a, T>(
    sorted: &'a BTreeMap<Arc<WeighedRequest>, T>,
    request: &WeighedRequest,
    each_side: usize,
) -> impl Iterator<Item = (&'a Arc<WeighedRequest>, &'a T)> + use<'a, T> {
    let before = sorted
        .range::<WeighedRequest, _>((Unbounded, Included(request)))
        .rev()
        .take(each_side);
    before.chain(
        sorted
            .range::<WeighedRequest, _>((Excluded(request), Unbounded))
            .take(each_side),
    )
}

/// The tokens that a request starts with in common with an earlier one, into the first segment that differs.
pub fn shared_tokens(meter: &mut Meter, request: &WeighedRequest, earlier: &WeighedRequest) -> u64 {
    let position = request.shared_segments(earlier);
    let partly = match (request.segment(position), earlier.segment(position)) {
        (_, None) => return earlier.total(),
        (Some(ours), Some(theirs)) if ours.kind == theirs.kind => {
            meter.opening_weight(ours, shared_start(&ours.text, &theirs.text))
        }
        _ => 0,
    };
    tokens(request.weight_at(position) + partly)
}

fn rounded(model: &Model, tokens: u64) -> u64 {
    Some(tokens / model.step * model.step)
        .filter(|tokens| *tokens >= model.minimum)
        .unwrap_or(0)
}
