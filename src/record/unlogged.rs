//! Traffic that the recorder sees and cannot log, counted by its kind and host.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::base::{lock, words};

/// Why there is no line for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Traffic {
    WebSocket,
    /// A request to a model, in an API that `trace` does not read.
    OtherApi,
    /// A request whose client or body the hook cannot copy.
    Unread,
    /// A request from a Python or Node without the hook, at a variable that was unset. That stands for its host.
    Refused,
}

/// The counts. Clones share them.
#[derive(Clone, Default)]
pub struct Unlogged(Arc<Mutex<BTreeMap<(Traffic, String), usize>>>);

impl Unlogged {
    /// Only the host is kept, as the rest of an address may hold a key.
    pub fn count(&self, traffic: Traffic, host: &str) {
        *lock(&self.0).entry((traffic, host.to_owned())).or_default() += 1;
    }

    /// One for each kind and host.
    pub fn phrases(&self) -> Vec<String> {
        let phrase = |((traffic, host), count): (&(Traffic, String), &usize)| {
            let requests = words::counted(*count, "request");
            match traffic {
                Traffic::WebSocket => format!("{} to {host}", words::counted(*count, "WebSocket")),
                Traffic::OtherApi => {
                    format!("{requests} to {host}, in an API that cutline does not read")
                }
                Traffic::Unread => {
                    format!("{requests} to {host}, sent as a stream or through undici itself")
                }
                Traffic::Refused => format!("{requests} for {host}, which the recorder refused"),
            }
        };
        lock(&self.0).iter().map(phrase).collect()
    }
}
