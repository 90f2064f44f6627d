//! One request to a model, with all that is known of it.

use std::sync::Arc;

use serde_json::Value;

use super::{Item, SharedRequest};
use crate::api::Api;
use crate::script::MeasuredUsage;

/// A request with its time, its model and its reply, whoever made it.
#[derive(Clone, Debug, Default)]
pub struct Exchange {
    /// The frame that it belongs to.
    pub step: usize,
    /// Seconds since the timeline began.
    pub time: f64,
    /// The model's name.
    pub model: Arc<str>,
    pub request: Arc<SharedRequest>,
    /// How many of its last messages the next request does not keep, where that has been worked out.
    pub tail: usize,
    pub reply: Output,
    /// What was measured, if a real model answered.
    pub recorded: Option<MeasuredUsage>,
    /// It was not sent. It shows what a request would be at a step that has none.
    pub is_forecast: bool,
    /// It holds something that cannot be counted, such as an image.
    pub is_partial: bool,
    /// The model needs markers and the log's format drops them, so only the total can be predicted.
    pub markers_lost: bool,
    /// Where a log has it.
    pub line: Option<u32>,
    /// Set if cutline put the request together, and not if an app did.
    pub composed: Option<Composed>,
    /// Set if cutline ran the app that made it.
    pub captured: Option<Captured>,
}

/// What is known of the model's reply, apart from its recorded usage.
#[derive(Clone, Debug, Default)]
pub enum Output {
    #[default]
    Unknown,
    /// What it said and called.
    Items(Vec<Item>),
    /// Only its length.
    Tokens(u64),
}

/// What is known only of a request that cutline composed. Each such request follows from the one before it.
#[derive(Clone, Debug, Default)]
pub struct Composed {
    /// The static region that another call sent a moment earlier, if other traffic is assumed.
    pub other_call: Option<SharedRequest>,
    /// The first thing to differ from the last request's `identity` is the channel's note.
    pub has_new_channel_note: bool,
}

/// What is known only of a request that was caught on its way out of an app.
#[derive(Clone, Debug)]
pub struct Captured {
    pub api: &'static Api,
    /// As the app built it, with what it left to the provider's memory put back.
    pub body: Arc<Value>,
    /// The agent that had the call.
    pub speaker: Option<Arc<str>>,
}

impl Exchange {
    pub fn speaker(&self) -> Option<&str> {
        self.captured.as_ref()?.speaker.as_deref()
    }

    pub fn has_new_channel_note(&self) -> bool {
        let composed = self.composed.as_ref();
        composed.is_some_and(|composed| composed.has_new_channel_note)
    }
}
