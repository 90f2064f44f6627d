//! Asks a model, within the budget, and tries again where that may help.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::address::{Address, process_environment};
use super::attempt::{Attempt, FailedAttempt, PATIENCE_IN_ALL, quote};
use super::budget::{Budget, Spent};
use super::retry::{ErrorResponse, pause_after_no_answer};
use super::transfer::{self, GLANCE, Post, Transfer};
use super::{AskError, AskEvent};
use crate::api::{Reply, Request};
use crate::base::{Problem, Rule, limits};
use crate::billing::Model;
use crate::host::Cancel;
use crate::script::{Recorded, Usage};

/// A rough count, for the budget alone, where a server gives none.
const BYTES_PER_TOKEN: u64 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct ClientOptions {
    pub base_url: Option<String>,
    /// In dollars.
    pub budget: f64,
    /// For models with no price.
    pub max_requests: usize,
    pub stall: Duration,
}

/// Clones share the budget and the connections, and may be sent to other threads. Making one sends nothing.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    options: ClientOptions,
    budget: Budget,
    /// A proxy could not reach a server on this machine, so that gets an agent with none.
    local: ureq::Agent,
    remote: ureq::Agent,
    has_had_a_reply: AtomicBool,
}

impl Default for ClientOptions {
    fn default() -> ClientOptions {
        ClientOptions {
            base_url: None,
            budget: limits::BUDGET_DOLLARS,
            max_requests: limits::UNPRICED_REQUESTS,
            stall: Duration::from_secs_f64(limits::STALL_SECONDS),
        }
    }
}

impl Client {
    pub fn new(options: ClientOptions) -> Client {
        let longest_silence = options.stall * PATIENCE_IN_ALL;
        Client(Arc::new(Shared {
            budget: Budget::new(options.budget, options.max_requests),
            local: transfer::agent(false, longest_silence),
            remote: transfer::agent(true, longest_silence),
            has_had_a_reply: AtomicBool::new(false),
            options,
        }))
    }

    /// Where this model would be asked. The problem says what is missing, such as a key.
    pub fn address(&self, model: &Model) -> Result<Address, Problem> {
        let flag = self.0.options.base_url.as_deref();
        Address::of(model, flag, &process_environment)
    }

    pub fn spent(&self) -> Spent {
        self.0.budget.spent()
    }

    /// What to tell the user before the first request, if the model has no price.
    pub fn notice(&self, model: &Model) -> Option<String> {
        self.0.budget.notice(model)
    }

    /// Sends one request, and waits for its whole reply.
    pub(super) fn send(
        &self,
        request: &Request,
        model: &Model,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(AskEvent),
    ) -> Result<(Reply, Recorded), AskError> {
        let address = self.address(model)?;
        let post = post_of(request, model, &address);
        if cancel.is_set() {
            return Err(AskError::Cancelled);
        }
        self.0.budget.admit(model)?;
        let agent = if address.is_on_this_machine() {
            &self.0.local
        } else {
            &self.0.remote
        };
        let mut attempt = Attempt {
            address: &address,
            endpoint: model.dialect.endpoint(),
            stall: self.0.options.stall,
            cancel,
            on_event,
        };
        let may_reuse_connection = self.0.has_had_a_reply.load(Ordering::Relaxed);
        let mut retries_made = 0;
        loop {
            let sent = Instant::now();
            let (problem, pause) = match attempt.read(&Transfer::start(agent, &post), sent) {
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
                    let message = format!("cannot reach {address}: {}", address.scrub(&why));
                    let problem = Problem::new(Rule::ModelFailed, message);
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
        let recorded = model.recorded_cost(&reply.usage);
        self.0
            .budget
            .charge(recorded, model.recorded_cost(&guessed));
    }
}

/// The body that `--request` prints, with the fields that streaming needs.
fn post_of(request: &Request, model: &Model, address: &Address) -> Post {
    let dialect = &model.dialect;
    let endpoint = dialect.endpoint();
    let mut body = dialect.body(request);
    let path = (endpoint.ask_for_stream)(&mut body, &dialect.model_id);
    let mut headers = vec![("accept", "text/event-stream".to_owned())];
    for (name, value) in endpoint.other_headers {
        headers.push((name, (*value).to_owned()));
    }
    if let Some(key) = &address.key {
        let (name, prefix) = endpoint.key_header;
        headers.push((name, key.header_value(prefix)));
    }
    Post {
        url: address.url(&path),
        headers,
        body: body.to_string().into(),
    }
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
    match (refusal.status, &address.key) {
        (300..=399, _) => {
            problem.hint("a redirect is never followed; give the final address with --base-url")
        }
        (401 | 403, Some(key)) => problem.hint(format!("check the key in {}", key.variable)),
        (401 | 403, None) => {
            problem.hint("no key was sent; set the API's variable, such as OPENAI_API_KEY")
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
        std::thread::sleep(left.min(GLANCE));
    }
    Err(AskError::Cancelled)
}
