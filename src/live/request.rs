//! The request that a real model is sent after a step: the one that cutline composes, or the one that an app built.

use std::sync::Arc;

use serde_json::Value;

use super::client::dialect_of;
use crate::agent::arrange::{ToolNames, request_after};
use crate::api::Dialect;
use crate::billing::{Ledger, Model};
use crate::timeline::{Description, Fingerprinter, Timeline};

/// A body, and what it takes to send it and to keep its reply.
pub struct LiveRequest {
    pub body: Value,
    pub model: Arc<Model>,
    pub dialect: Dialect,
    pub fingerprint: String,
    pub tool_names: ToolNames,
}

impl LiveRequest {
    pub fn after(timeline: &Timeline, ledger: &Ledger, step: usize) -> LiveRequest {
        let entry = ledger.at(step);
        let mut dialect = dialect_of(&entry.model);
        let Some(captured) = &entry.exchange.captured else {
            let request =
                request_after(timeline, step, &dialect, ledger.layout.unwrap_or_default());
            return LiveRequest {
                body: dialect.body(&request),
                model: entry.model.clone(),
                dialect,
                fingerprint: Fingerprinter::default().at(timeline, step),
                tool_names: ToolNames::of(&timeline.agent),
            };
        };
        // The model's own provider is asked, and never the app's gateway. One with another API gets the body in that.
        let body = if captured.api.vendor == dialect.api.vendor {
            dialect.api = captured.api;
            addressed_to(entry.body(), &dialect.model_id)
        } else {
            dialect.body(&entry.exchange.request.to_request())
        };
        LiveRequest {
            body,
            model: entry.model.clone(),
            dialect,
            fingerprint: entry.exchange.request.fingerprint(),
            // An app's tools have the names that they are sent under.
            tool_names: ToolNames::of(&Description::default()),
        }
    }
}

/// Whether the model has a request to answer after this step. A composed agent can be asked after any.
pub fn can_ask_after(timeline: &Timeline, ledger: &Ledger, step: usize) -> bool {
    !timeline.is_captured() || ledger.request_at(step).is_some()
}

fn addressed_to(mut body: Value, model_id: &str) -> Value {
    if let Some(model) = body.get_mut("model") {
        *model = model_id.into();
    }
    // The stand-in made these ids up, and a provider would look for them among its own.
    let items = body.get_mut("input").and_then(Value::as_array_mut);
    for item in items.into_iter().flatten().filter_map(Value::as_object_mut) {
        if item
            .get("type")
            .is_some_and(|kind| kind == "message" || kind == "function_call")
        {
            item.shift_remove("id");
        }
    }
    body
}
