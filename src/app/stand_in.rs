//! The model that an app talks to. It reads the app's requests, and answers in the API that each was for.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::{Value, json};

use super::recorded::RecordedResults;
use crate::agent::host::protocol::{AppRequest, StandInResponse, Stub};
use crate::api::json::{items, string};
use crate::api::{Api, Reply, ReplyCall, ResponseHead, chat, gateway};
use crate::base::words;
use crate::script::{Action, Step};
use crate::timeline::{Captured, ElementPool, Exchange, Item, Output};

/// What a request gets when the call has no reply for it.
pub const PLACEHOLDER: &str = "(no reply)";

/// Remembers what it has answered, as a provider does.
#[derive(Default)]
pub struct StandIn {
    pool: ElementPool,
    replies_given: usize,
    /// By the id of a response, all the items up to its end.
    conversations: HashMap<String, Vec<Value>>,
    /// The items of those responses, by their own ids.
    items: HashMap<String, Value>,
    /// By the text of a body.
    answered: HashMap<String, (StandInResponse, Output)>,
    recorded: RecordedResults,
}

/// A request that the app is waiting on.
pub struct Waiting {
    pub exchange: Exchange,
    sent: AppRequest,
    is_streamed: bool,
    /// Set for a request to Vercel's gateway.
    gateway_version: Option<String>,
}

impl StandIn {
    /// The error says why the request cannot be read.
    pub fn read(&mut self, sent: AppRequest, speaker: Option<Arc<str>>) -> Result<Waiting, String> {
        let (path, query) = sent.url.split_once('?').unwrap_or((&sent.url, ""));
        let is_for_gateway = path.ends_with(gateway::PATH_END);
        let api = is_for_gateway.then_some(&chat::API).or(Api::of_path(path));
        let api = api.ok_or_else(|| {
            format!(
                "cutline does not speak the API of {}",
                words::clip(path, 100)
            )
        })?;
        let mut body: Value = serde_json::from_str(&sent.body)
            .map_err(|error| format!("its body is not JSON: {error}"))?;
        let mut gateway_version = None;
        if is_for_gateway {
            // The host has moved these here from the request's headers.
            let told: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
            let told = |name| told.get(name).map_or("", |value| value);
            body = gateway::as_chat(&body, told("model"), told("stream") == "true");
            gateway_version = Some(told("version").to_owned());
        }
        self.put_back_what_is_remembered(&mut body);
        self.recorded.put_into(&mut body);
        let request = api.read(&body)?;
        // Gemini has the model, and whether to stream, in the path.
        let in_path = path
            .rsplit('/')
            .next()
            .and_then(|last| last.rsplit_once(':'));
        let model = body["model"].as_str().or(in_path.map(|(model, _)| model));
        Ok(Waiting {
            gateway_version,
            is_streamed: body["stream"] == true
                || in_path.is_some_and(|(_, verb)| verb.starts_with("stream")),
            exchange: Exchange {
                model: model.unwrap_or_default().into(),
                is_partial: request.is_partial(|_| false),
                request: Arc::new(self.pool.share(request)),
                reply: Output::Items(Vec::new()),
                captured: Some(Captured {
                    api,
                    body: Arc::new(body),
                    speaker,
                }),
                ..Exchange::default()
            },
            sent,
        })
    }

    /// The answer that the very same body has had before.
    pub fn repeat(&self, waiting: &mut Waiting) -> Option<StandInResponse> {
        let (response, output) = self.answered.get(&waiting.sent.body)?;
        waiting.exchange.reply = output.clone();
        Some(response.clone())
    }

    /// `steps` are those of one reply. With none, the app gets a placeholder.
    pub fn answer(&mut self, waiting: &mut Waiting, steps: &[Step]) -> StandInResponse {
        self.replies_given += 1;
        let exchange = &mut waiting.exchange;
        let Captured { api, body, .. } = exchange.captured.as_ref().expect("`read` made it");
        let id = format!("{:05}", self.replies_given);
        let (reply, stubs) = reply_of(steps, &id, api);
        let head = ResponseHead {
            id: &id,
            model: &exchange.model,
        };
        let endpoint = api.endpoint.as_ref().expect("`read` takes only these");
        let response = match &waiting.gateway_version {
            Some(version) => gateway::response(&reply, version),
            None => endpoint.response(&reply, &head),
        };
        if let Some(output) = response.whole["output"].as_array() {
            let with_id = |item: &Value| (string(&item["id"]).to_owned(), item.clone());
            self.items.extend(output.iter().map(with_id));
            let id = string(&response.whole["id"]).to_owned();
            self.conversations
                .insert(id, [input_of(body), output.clone()].concat());
        }
        exchange.reply = Output::Items(steps.iter().filter_map(item_of).collect());
        exchange.recorded = steps
            .first()
            .and_then(|first| Some(first.live.as_ref()?.recorded()));

        let (content_type, body) = match waiting.is_streamed {
            true => ("text/event-stream", response.stream()),
            false => ("application/json", response.whole.to_string()),
        };
        let recorded = self.recorded.add(&reply.calls, steps);
        let response = StandInResponse {
            status: 200,
            content_type: content_type.to_owned(),
            body,
            words: reply.words,
            tools: reply
                .calls
                .into_iter()
                .map(|call| (call.id, call.name))
                .collect(),
            stubs,
            recorded,
        };
        let answered = (response.clone(), exchange.reply.clone());
        self.answered.insert(waiting.sent.body.clone(), answered);
        response
    }

    /// The Responses API lets a body name an earlier response in place of the history, and an item by its id.
    fn put_back_what_is_remembered(&self, body: &mut Value) {
        let input = body.get_mut("input").and_then(Value::as_array_mut);
        for item in input.into_iter().flatten() {
            if item["type"] == "item_reference"
                && let Some(whole) = self.items.get(string(&item["id"]))
            {
                *item = whole.clone();
            }
        }
        let Some(earlier) = self
            .conversations
            .get(string(&body["previous_response_id"]))
        else {
            return;
        };
        body["input"] = [earlier.clone(), input_of(body)].concat().into();
        if let Some(fields) = body.as_object_mut() {
            fields.shift_remove("previous_response_id");
        }
    }
}

/// What the model writes in this step, if it is one of the model's.
pub fn item_of(step: &Step) -> Option<Item> {
    match &step.action {
        Action::Agent { agent } => Some(Item::Agent {
            text: agent.clone(),
        }),
        Action::Tool(call) => Some(Item::ToolCall {
            name: call.name.clone(),
            args: call.args.clone(),
            lookup: false,
        }),
        _ => None,
    }
}

fn input_of(body: &Value) -> Vec<Value> {
    match &body["input"] {
        Value::String(text) => vec![json!({ "role": "user", "content": text })],
        input => items(input).to_vec(),
    }
}

fn reply_of(steps: &[Step], id: &str, api: &Api) -> (Reply, BTreeMap<String, Stub>) {
    // Signatures and encrypted reasoning mean nothing in another API.
    let live = steps.first().and_then(|first| first.live.as_deref());
    let live = live.filter(|live| live.api == api.name);
    let mut reply = Reply {
        echo: live.map(|live| live.echo.clone()).unwrap_or_default(),
        ..Reply::default()
    };
    let mut words = Vec::from_iter(steps.is_empty().then_some(PLACEHOLDER));
    let mut stubs = BTreeMap::new();
    for step in steps {
        match &step.action {
            Action::Agent { agent } => words.push(agent),
            Action::Tool(call) => {
                let index = reply.calls.len();
                // Some servers take only ids of nine letters and digits.
                let id = format!("c{id}{index:03}");
                if call.is_scripted() {
                    let stub = Stub {
                        result: call.result.clone().unwrap_or_default(),
                        set: call.set.clone().unwrap_or_default(),
                    };
                    stubs.insert(id.clone(), stub);
                }
                let recorded = live.and_then(|live| live.calls.get(index));
                reply.calls.push(ReplyCall {
                    id,
                    name: call.name.clone(),
                    arguments: call
                        .broken_args
                        .clone()
                        .unwrap_or_else(|| json!(call.args).to_string()),
                    echo: recorded.map(|call| call.echo.clone()).unwrap_or_default(),
                });
            }
            _ => {}
        }
    }
    reply.words = words.join("\n\n");
    (reply, stubs)
}
