//! Asks a model, within the budget, and tries again where that may help.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hyper::HeaderMap;
use hyper::header::HeaderValue;
use serde_json::Value;

use super::address::{Address, process_environment};
use super::attempt::{Attempt, FailedAttempt, quote};
use super::budget::{Budget, Spent};
use super::retry::{ErrorResponse, pause_after_no_answer};
use super::transfer::{Connections, POLL_INTERVAL, Post};
use super::{AskError, AskEvent, ClientOptions};
use crate::api::{Dialect, Reply, Request, Usage};
use crate::base::{Cancel, Problem, Rule, lock};
use crate::billing::Model;
use crate::script::MeasuredUsage;

/// A rough count, for the budget alone, where a server gives none.
const BYTES_PER_TOKEN: u64 = 4;
const HEADERS: [(&str, &str); 4] = [
    ("user-agent", concat!("cutline/", env!("CARGO_PKG_VERSION"))),
    ("content-type", "application/json"),
    ("accept", "text/event-stream"),
    // A compressor would hold words back, and spoil the time to the first token.
    ("accept-encoding", "identity"),
];

/// Asks models. Clones share the budget and the connections, and may be sent to other threads. Making one sends nothing.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    options: ClientOptions,
    budget: Budget,
    connections: Mutex<Connections>,
    has_had_a_reply: AtomicBool,
}

impl Client {
    pub fn new(options: ClientOptions) -> Client {
        Client(Arc::new(Shared {
            budget: Budget::new(options.budget, options.max_requests),
            connections: Mutex::default(),
            has_had_a_reply: AtomicBool::new(false),
            options,
        }))
    }

    /// Where this model would be asked. The problem says what is missing, such as a key.
    pub fn address(&self, model: &Model) -> Result<Address, Problem> {
        Address::of(model, &self.0.options, &process_environment)
    }

    pub fn spent(&self) -> Spent {
        self.0.budget.spent()
    }

    /// What to tell the user before the first request, if the model has no price or is not asked as its project says.
    pub fn notice(&self, model: &Model) -> Option<String> {
        let (used, written) = (model.built_in().dialect.api, model.dialect.api);
        let of_api = (used != written).then(|| format!("a project cannot choose the API, so {used:?} is used; to use {written:?}, pass --api {written:?}"));
        let notices: Vec<_> = of_api
            .into_iter()
            .chain(self.0.budget.notice(model))
            .collect();
        (!notices.is_empty()).then(|| notices.join(". "))
    }

    /// Sends one request, and waits for its whole reply.
    pub(super) fn send(
        &self,
        request: &Request,
        model: &Model,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(AskEvent),
    ) -> Result<(Reply, MeasuredUsage), AskError> {
        let dialect = dialect_of(model);
        self.send_body(dialect.body(request), &dialect, model, cancel, on_event)
    }

    /// The same for a body that is written already, in this dialect.
    pub(super) fn send_body(
        &self,
        body: Value,
        dialect: &Dialect,
        model: &Model,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(AskEvent),
    ) -> Result<(Reply, MeasuredUsage), AskError> {
        let address = self.address(model)?;
        let post = post_of(body, dialect, &address)?;
        if cancel.is_set() {
            return Err(AskError::Cancelled);
        }
        self.0.budget.admit(model)?;
        let mut attempt = Attempt {
            address: &address,
            endpoint: dialect.endpoint(),
            stall: self.0.options.stall,
            cancel,
            on_event,
        };
        let may_reuse_connection = self.0.has_had_a_reply.load(Ordering::Relaxed);
        let mut retries_made = 0;
        loop {
            let transfer = lock(&self.0.connections).start(&address, &post);
            let transfer = transfer.map_err(|error| {
                AskError::model_failed(format!("cannot reach {address}: {error}"))
            })?;
            let (problem, pause) = match attempt.read(&transfer) {
                Ok((reply, recorded)) => {
                    self.0.has_had_a_reply.store(true, Ordering::Relaxed);
                    self.charge(model, &post, &reply);
                    return Ok((reply, recorded));
                }
                Err(FailedAttempt::Broken(error)) => {
                    self.charge(model, &post, &Reply::default());
                    return Err(error);
                }
                // Some servers close a connection just as it is used again. That is no news, and needs no pause.
                Err(FailedAttempt::NoAnswer(_)) if may_reuse_connection && retries_made == 0 => {
                    retries_made += 1;
                    continue;
                }
                Err(FailedAttempt::NoAnswer(why)) => {
                    let problem = Problem::new(Rule::ModelFailed, address.scrub(&why));
                    (problem, pause_after_no_answer(retries_made))
                }
                Err(FailedAttempt::Refused(refusal)) => {
                    (refused(&refusal, &address), refusal.pause(retries_made))
                }
            };
            let Some(pause) = pause else {
                return Err(problem.into());
            };
            // The provider is quoted once, if the last try fails too.
            let why = problem
                .message
                .split(": ")
                .next()
                .unwrap_or_default()
                .to_owned();
            (attempt.on_event)(AskEvent::Waiting { pause, why });
            wait(pause, cancel)?;
            retries_made += 1;
        }
    }

    /// A server that gives no counts still bills, so the size of what went each way stands in for them.
    fn charge(&self, model: &Model, post: &Post, reply: &Reply) {
        let arguments: usize = reply.calls.iter().map(|call| call.arguments.len()).sum();
        let tokens_in = |bytes: usize| Some(bytes as u64 / BYTES_PER_TOKEN);
        let guessed = Usage {
            total: reply.usage.total.or(tokens_in(post.body.len())),
            output: reply
                .usage
                .output
                .or(tokens_in(reply.words.len() + arguments)),
            ..reply.usage
        };
        self.0.budget.charge(model, &reply.usage, &guessed);
    }
}

/// How a live request is written. A project may adjust a body, but not move it to another API.
pub(super) fn dialect_of(model: &Model) -> Dialect {
    let built_in = &model.built_in().dialect;
    if built_in.api == model.dialect.api {
        return model.dialect.clone();
    }
    Dialect {
        reply_limit: model.dialect.reply_limit,
        ..built_in.clone()
    }
}

/// The body that `--request` prints, with the fields that streaming needs.
fn post_of(mut body: Value, dialect: &Dialect, address: &Address) -> Result<Post, Problem> {
    let endpoint = dialect.endpoint();
    let path = (endpoint.ask_for_stream)(&mut body, &dialect.model_id);
    let mut headers = HeaderMap::new();
    for (name, value) in HEADERS.iter().chain(endpoint.other_headers) {
        headers.insert(*name, HeaderValue::from_static(value));
    }
    headers.extend(address.credentials.headers.clone());
    let uri = address
        .url(&path)
        .parse()
        .map_err(|error| Problem::usage(format!("cannot ask {address}: {error}")))?;
    Ok(Post {
        uri,
        headers,
        body: body.to_string().into(),
    })
}

fn refused(refusal: &ErrorResponse, address: &Address) -> Problem {
    let mut message = format!(
        "{address} refused the request with status {}",
        refusal.status
    );
    let quote = quote(&refusal.body, address);
    if !quote.is_empty() {
        message = format!("{message}: {quote}");
    }
    let problem = Problem::new(Rule::ModelFailed, message);
    match (refusal.status, address.credentials.variable) {
        (300..=399, _) => {
            problem.hint("a redirect is never followed; give the final address with --base-url")
        }
        (401 | 403, Some(variable)) => problem.hint(format!("check the key in {variable}")),
        (401 | 403, None) => {
            problem.hint(format!("no key was sent; {}", address.how_to_give_a_key))
        }
        (404, _) => problem.hint(
            "check --model and --base-url; for Chat and Responses the address usually ends in /v1",
        ),
        _ => problem,
    }
}

fn wait(pause: Duration, cancel: &Cancel) -> Result<(), AskError> {
    let end = Instant::now() + pause;
    while !cancel.is_set() {
        let Some(left) = end.checked_duration_since(Instant::now()) else {
            return Ok(());
        };
        std::thread::sleep(left.min(POLL_INTERVAL));
    }
    Err(AskError::Cancelled)
}
