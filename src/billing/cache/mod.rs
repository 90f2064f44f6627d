//! A provider's prompt cache, for one model.

mod marked;
mod prefix;

use std::sync::Arc;

use super::Model;
use super::meter::Meter;
use super::weighed::WeighedRequest;
use marked::MarkedCache;
pub use marked::{LOOK_BACK, blocks_between};
use prefix::PrefixCache;
pub use prefix::{neighbours, shared_tokens};

/// What one model has cached.
pub struct Cache {
    model: Arc<Model>,
    store: Store,
}

enum Store {
    Marked(MarkedCache),
    Prefix(PrefixCache),
}

/// What the cache would do with a request. Counts are tokens.
#[derive(Clone, Debug, Default)]
pub struct Quote {
    pub read: u64,
    pub written: u64,
    /// The part of `written` that gets the longer lifetime.
    pub written_long: u64,
    /// The longest prefix that the request offers for caching, whatever the minimum. None if it marks nothing.
    pub offered: Option<u64>,
    /// The prefix that is cached afterwards.
    pub cached: u64,
    /// Where that prefix ends, and where the one that is read does, in a cache that has markers.
    cached_position: usize,
    read_position: usize,
}

/// A request that was sent, and what it left cached.
#[derive(Clone, Debug)]
pub struct Sent {
    pub model: Arc<Model>,
    pub request: Arc<WeighedRequest>,
    pub time: f64,
    pub expires: f64,
    pub cached: u64,
    pub cached_position: usize,
}

impl Cache {
    pub fn new(model: &Arc<Model>) -> Cache {
        let store = match model.takes_markers() {
            true => Store::Marked(MarkedCache::default()),
            false => Store::Prefix(PrefixCache::default()),
        };
        Cache {
            model: model.clone(),
            store,
        }
    }

    /// Stores nothing and renews nothing, so it serves for a forecast too. Times are in seconds.
    pub fn quote(&mut self, request: &WeighedRequest, now: f64, meter: &mut Meter) -> Quote {
        match &mut self.store {
            Store::Marked(store) => store.quote(&self.model, request, now),
            Store::Prefix(store) => store.quote(meter, request, now),
        }
    }

    /// Keeps what the quote says that the request leaves cached.
    pub fn send(&mut self, request: &Arc<WeighedRequest>, now: f64, quote: &Quote) -> Sent {
        let expires = match &mut self.store {
            Store::Marked(store) => store.keep(&self.model, request, now, quote),
            Store::Prefix(store) => store.keep(&self.model, request, now),
        };
        Sent {
            expires,
            ..self.pass_over(request, now, quote)
        }
    }

    /// The same, for a request that leaves nothing in the cache.
    pub fn pass_over(&self, request: &Arc<WeighedRequest>, now: f64, quote: &Quote) -> Sent {
        Sent {
            model: self.model.clone(),
            request: request.clone(),
            time: now,
            expires: now,
            cached: quote.cached,
            cached_position: quote.cached_position,
        }
    }
}
