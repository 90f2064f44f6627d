//! Caches whose entries end at chosen points and whose writes are billed: Anthropic's, and OpenAI's from GPT-5.6.

use std::collections::HashMap;
use std::iter::successors;

use super::Quote;
use crate::billing::model::{CacheKind, Model};
use crate::billing::segment::{Section, SegmentKind};
use crate::billing::weighed::{MarkedAt, WeighedRequest};

/// Anthropic tries this many blocks from each marker, and OpenAI this many earlier ends of messages.
pub const LOOK_BACK: usize = 20;
const MOST_WRITES: usize = 4;
/// OpenAI tries a request's first and last markers. That is its guide's account. Its SDK says the latest 80 breakpoints,
/// which differs only for a request that changes more than 20 messages from its end.
const FIRST_MARKERS_TRIED: usize = 2;
const LAST_MARKERS_TRIED: usize = 50;
/// A segment is weighed with the token that closes its message, and an OpenAI breakpoint comes before that token.
const CLOSING_TOKENS: u64 = 1;

/// A model of a cache that keeps prefixes up to their markers.
#[derive(Default)]
pub struct MarkedCache {
    /// By the hash of the whole prefix.
    entries: HashMap<u64, CachedPrefix>,
    /// When each request with a server tool expires, by its hash. Anthropic caches the results of such tools by itself.
    served: HashMap<u64, f64>,
}

struct CachedPrefix {
    expires: f64,
    /// How long a read keeps it for.
    renewal: f64,
}

impl MarkedCache {
    pub fn quote(&self, model: &Model, request: &WeighedRequest, now: f64) -> Quote {
        let tokens_at = |position| cached_tokens(model, request, position);
        let is_cached = |position: &usize| {
            self.entries
                .get(&request.key_at(*position))
                .is_some_and(|entry| now <= entry.expires)
                && ends_block(request, *position)
        };
        let hit = match model.cache {
            CacheKind::Markers => request
                .markers
                .iter()
                .rev()
                .find_map(|marker| look_back(request, marker.position).find(is_cached)),
            _ => breakpoints_tried(request).filter(is_cached).max(),
        };
        let read_position = hit
            .max(self.server_result(model, request, now))
            .unwrap_or(0);
        let read = tokens_at(read_position);

        let writes = writes(model, request);
        let furthest = |only_long: bool| {
            let kept = writes.iter().filter(|write| {
                (write.long || !only_long) && tokens_at(write.position) >= model.minimum
            });
            kept.map(|write| write.position)
                .fold(read_position, usize::max)
        };
        let cached_position = furthest(false);
        Quote {
            read,
            written: tokens_at(cached_position) - read,
            written_long: tokens_at(furthest(true)) - read,
            offered: writes.iter().map(|write| tokens_at(write.position)).max(),
            cached: tokens_at(cached_position),
            cached_position,
            read_position,
        }
    }

    /// The end of the last server tool's result that the provider cached while it wrote an earlier reply.
    fn server_result(&self, model: &Model, request: &WeighedRequest, now: f64) -> Option<usize> {
        if !request.has_server_tool || request.markers.is_empty() {
            return None;
        }
        let is_result = |end: &usize| {
            let kind = request.segment(end - 1).map(|segment| &segment.kind);
            matches!(kind, Some(SegmentKind::Opaque { kind, .. }) if kind.ends_with("_tool_result"))
        };
        let was_served = |end: &usize| {
            let asked = request
                .last_input(*end)
                .map(|position| request.key_at(position));
            asked
                .and_then(|key| self.served.get(&key))
                .is_some_and(|expires| now <= *expires)
        };
        let end = (1..=request.len())
            .rev()
            .filter(is_result)
            .find(was_served)?;
        (request.tokens_at(end) >= model.minimum).then_some(end)
    }

    /// Returns the time at which the longest prefix expires.
    pub fn keep(
        &mut self,
        model: &Model,
        request: &WeighedRequest,
        now: f64,
        quote: &Quote,
    ) -> f64 {
        if request.has_server_tool
            && !request.markers.is_empty()
            && model.cache == CacheKind::Markers
        {
            self.served
                .insert(request.key_at(request.len()), now + model.lifetime);
        }
        let hit = MarkedAt {
            position: quote.read_position,
            long: false,
        };
        for MarkedAt { position, long } in writes(model, request).into_iter().chain([hit]) {
            if position == 0 || cached_tokens(model, request, position) < model.minimum {
                continue;
            }
            let lifetime = model.lifetime_of(long);
            let renewal = if model.cache == CacheKind::Markers {
                lifetime
            } else {
                model.lifetime
            };
            let entry = self
                .entries
                .entry(request.key_at(position))
                .or_insert(CachedPrefix {
                    expires: f64::MIN,
                    renewal,
                });
            if now <= entry.expires {
                entry.expires = entry.expires.max(now + entry.renewal);
            } else {
                *entry = CachedPrefix {
                    expires: now + lifetime,
                    renewal,
                };
            }
        }
        self.entries
            .get(&request.key_at(quote.cached_position))
            .map_or(now, |entry| entry.expires)
    }
}

fn cached_tokens(model: &Model, request: &WeighedRequest, position: usize) -> u64 {
    let closing = if model.cache == CacheKind::Breakpoints {
        CLOSING_TOKENS
    } else {
        0
    };
    request.tokens_at(position).saturating_sub(closing)
}

/// The points at which the request asks for an entry.
fn writes(model: &Model, request: &WeighedRequest) -> Vec<MarkedAt> {
    let implicit = (model.cache == CacheKind::Breakpoints && !request.explicit_only)
        .then(|| message_ends(request).next().or_else(|| system_end(request)))
        .flatten()
        .map(|position| MarkedAt {
            position,
            long: request.long,
        });
    implicit
        .into_iter()
        .chain(request.markers.iter().rev().copied())
        .take(MOST_WRITES)
        .collect()
}

fn ends_block(request: &WeighedRequest, position: usize) -> bool {
    request
        .segment(position)
        .is_none_or(|next| next.kind != SegmentKind::Continuation)
}

/// The positions within reach of a marker, nearest first.
fn look_back(request: &WeighedRequest, marker: usize) -> impl Iterator<Item = usize> {
    let mut blocks = 0;
    (1..=marker).rev().take_while(move |&position| {
        let within_reach = blocks < LOOK_BACK;
        blocks += usize::from(starts_block(request, position - 1));
        within_reach
    })
}

/// How far apart two positions are, as a read counts it.
pub fn blocks_between(request: &WeighedRequest, from: usize, to: usize) -> usize {
    (from..to)
        .filter(|index| starts_block(request, *index))
        .count()
}

/// A run of tool calls, or of results, counts as one block.
fn starts_block(request: &WeighedRequest, index: usize) -> bool {
    let kind = |index: usize| Some(&request.segment(index)?.kind);
    !matches!(
        (index.checked_sub(1).and_then(kind), kind(index)),
        (_, Some(SegmentKind::Hidden | SegmentKind::Continuation))
            | (
                Some(SegmentKind::Call { .. }),
                Some(SegmentKind::Call { .. })
            )
            | (
                Some(SegmentKind::Result { .. }),
                Some(SegmentKind::Result { .. })
            )
    )
}

fn breakpoints_tried(request: &WeighedRequest) -> impl Iterator<Item = usize> {
    let marked = request.markers.iter().map(|marker| marker.position);
    let explicit = marked
        .clone()
        .take(FIRST_MARKERS_TRIED)
        .chain(marked.rev().take(LAST_MARKERS_TRIED));
    let implicit = message_ends(request)
        .take(1 + LOOK_BACK)
        .chain(system_end(request));
    explicit.chain(implicit.take_while(|_| !request.explicit_only))
}

/// The ends of users' messages and of runs of tool results, newest first.
fn message_ends(request: &WeighedRequest) -> impl Iterator<Item = usize> {
    let inputs = successors(request.last_input(request.len()), |position| {
        request.last_input(position - 1)
    });
    inputs.filter(|&position| {
        let kind = |index| request.segment(index).map(|segment| &segment.kind);
        !matches!(
            (kind(position - 1), kind(position)),
            (_, Some(SegmentKind::Text { opens: false, .. }))
                | (
                    Some(SegmentKind::Result { .. }),
                    Some(SegmentKind::Result { .. })
                )
        )
    })
}

fn system_end(request: &WeighedRequest) -> Option<usize> {
    let position = request.start_of(Section::Messages);
    (request.segment(position.checked_sub(1)?)?.section == Section::System).then_some(position)
}
