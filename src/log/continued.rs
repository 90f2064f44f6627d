//! Puts back what a request leaves to the provider's memory, by naming an earlier reply in place of its history.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::api::{Api, BodyPath, Content};
use crate::timeline::{ElementPool, Exchange, Part, SharedRequest, Stretch};

/// Each request holds its whole history, so a chain costs memory with the square of its length. It ends here.
const MOST_PUT_BACK: usize = 2000;

/// The items of a logged reply, as the next request has them.
#[derive(Clone)]
pub struct ReplyItems {
    stretches: Vec<Stretch>,
    is_partial: bool,
}

/// The requests so far, for later ones to go on from.
#[derive(Default)]
pub struct Memory {
    /// By the id of the reply.
    answered: HashMap<String, Answered>,
    /// The newest request whose reply has no id, by its model and its tools.
    nameless: HashMap<(Arc<str>, Vec<u64>), Answered>,
    /// Whether any request was taken to go on from one of those.
    pub has_guessed: bool,
}

#[derive(Clone)]
struct Answered {
    exchange: Arc<Exchange>,
    reply: Option<ReplyItems>,
}

impl ReplyItems {
    pub fn of(output: Value, pool: &mut ElementPool) -> Option<ReplyItems> {
        let body = json!({ "input": output });
        let read = Api::of_body(&body)?.read(&body).ok()?;
        let is_partial = read.is_partial(|_| false);
        let mut stretches = pool.share(read).messages;
        for stretch in &mut stretches {
            stretch.path = stretch.path.map(|path| BodyPath {
                field: "output",
                ..path
            });
        }
        Some(ReplyItems {
            stretches,
            is_partial,
        })
    }
}

impl Memory {
    pub fn remember(
        &mut self,
        exchange: &Arc<Exchange>,
        id: Option<&str>,
        reply: Option<&ReplyItems>,
    ) {
        let answered = Answered {
            exchange: exchange.clone(),
            reply: reply.cloned(),
        };
        match id {
            Some(id) => self.answered.insert(id.to_owned(), answered),
            None => self.nameless.insert(key_of(exchange), answered),
        };
    }

    /// What the log does not have stays out, and the count is then partial.
    pub fn put_back(&mut self, exchange: &mut Exchange) {
        let Some(id) = &exchange.request.settings.continues else {
            return;
        };
        let named = self.answered.get(id);
        let earlier = named
            .or_else(|| self.nameless.get(&key_of(exchange)))
            .filter(|earlier| {
                let request = &earlier.exchange.request;
                request.settings.continues.is_none() && request.messages.len() < MOST_PUT_BACK
            });
        let Some(earlier) = earlier else {
            exchange.is_partial = true;
            return;
        };
        self.has_guessed |= named.is_none();
        exchange.is_partial |= named.is_none()
            || earlier.exchange.is_partial
            || earlier.reply.as_ref().is_none_or(|reply| reply.is_partial);
        exchange.request = Arc::new(earlier.followed_by(&exchange.request));
    }
}

impl Answered {
    /// `instructions` hold for one request, and the system messages of `input` are kept like any other item.
    fn followed_by(&self, next: &SharedRequest) -> SharedRequest {
        let is_item = |stretch: &&Stretch| stretch.path.is_some_and(|path| path.field == "input");
        let earlier = &self.exchange.request;
        let instructions = next.system.iter().filter(|stretch| !is_item(stretch));
        let system = instructions.chain(earlier.system.iter().filter(is_item));

        // Some clients send the reply's calls again, with their results.
        let resent: Vec<&str> = next.messages.iter().filter_map(call_id).collect();
        let reply = self.reply.iter().flat_map(|reply| &reply.stretches);
        let reply = reply.filter(|stretch| call_id(stretch).is_none_or(|id| !resent.contains(&id)));
        let new = next.system.iter().filter(is_item).chain(&next.messages);
        let in_history = |stretch: &Stretch| Stretch {
            part: Part::History,
            ..stretch.clone()
        };
        let mut settings = next.settings.clone();
        settings.continues = None;
        SharedRequest {
            tools: next.tools.clone(),
            system: system.cloned().collect(),
            messages: earlier
                .messages
                .iter()
                .chain(reply)
                .chain(new)
                .map(in_history)
                .collect(),
            settings,
        }
    }
}

fn key_of(exchange: &Exchange) -> (Arc<str>, Vec<u64>) {
    let tools = exchange.request.tools.iter().map(|tool| tool.list.id());
    (exchange.model.clone(), tools.collect())
}

fn call_id(stretch: &Stretch) -> Option<&str> {
    match &stretch.elements().next()?.content {
        Content::Call { id, .. } => Some(id),
        _ => None,
    }
}
