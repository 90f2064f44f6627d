//! What one model asks of a body, beyond the shape of its API.

use serde::Deserialize;
use serde_json::Value;

use super::{Api, Endpoint, MarkerStyle, Request};

/// Every model takes this much, and a spoken reply needs far less.
const REPLY_LIMIT: u64 = 4096;
/// A limit counts the model's thinking too.
const REPLY_LIMIT_WITH_THINKING: u64 = 16_384;

/// An API, with what one model wants of its bodies.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialect {
    /// One that has an [`Endpoint`].
    pub api: &'static Api,
    /// The model's id as the user typed it. The catalogue may know the model by a shorter name.
    pub model_id: String,
    pub marker: Option<MarkerStyle>,
    pub thinking: Thinking,
    /// How hard to think. Without it, the model thinks as little as it can.
    pub effort: Option<Effort>,
    /// The chat templates of open models refuse a second system message, and some a second user's message in a row.
    pub one_system_message: bool,
    /// A thinking block's signature covers all that came before it, so the block is refused once the view has changed.
    pub binds_thinking: bool,
    /// The most tokens that a reply may have, where the user set it.
    pub reply_limit: Option<u64>,
}

/// How a model is told to think as little as it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Thinking {
    /// It cannot think.
    #[default]
    Never,
    /// It thinks only when it is given an effort.
    Optional,
    /// It is given a budget of tokens in place of an effort, and none turns it off.
    Budget,
    /// The same, but it refuses a budget of 0.
    LeastBudget,
    /// `thinking.type` turns it off.
    Disabled,
    /// `thinking.type` confines it to short notes between tool calls.
    BetweenTools,
    /// The lowest effort that it takes is `none`.
    None,
    Minimal,
    Low,
}

/// How hard a model is asked to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Effort {
    Low,
    Medium,
    High,
}

impl Dialect {
    pub fn endpoint(&self) -> &'static Endpoint {
        let endpoint = self.api.endpoint.as_ref();
        endpoint.expect("`Api::named` gives only the APIs that can be asked")
    }

    /// The request as this model's API takes it.
    pub fn body(&self, request: &Request) -> Value {
        let mut body = (self.endpoint().write_body)(request, self);
        // Providers refuse an empty list of tools, and some refuse a null.
        if let Some(fields) = body.as_object_mut() {
            let is_empty = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
            fields.retain(|_, value| !value.is_null() && !is_empty(value));
        }
        body
    }

    /// The effort that the user asked for, if the model can think at all.
    pub(super) fn asked_effort(&self) -> Option<Effort> {
        self.effort.filter(|_| self.thinking != Thinking::Never)
    }

    /// The word for the effort to send: the one that was asked for, or else the model's lowest.
    pub(super) fn effort_word(&self) -> Option<&'static str> {
        match (self.asked_effort(), self.thinking) {
            (Some(effort), _) => Some(effort.into()),
            (None, Thinking::None) => Some("none"),
            (None, Thinking::Minimal) => Some("minimal"),
            (None, Thinking::Low) => Some("low"),
            (None, _) => None,
        }
    }

    pub(super) fn most_reply_tokens(&self) -> u64 {
        let always_thinks = matches!(self.thinking, Thinking::Minimal | Thinking::Low);
        match self.reply_limit {
            Some(limit) => limit,
            None if always_thinks || self.asked_effort().is_some() => REPLY_LIMIT_WITH_THINKING,
            None => REPLY_LIMIT,
        }
    }
}

impl Effort {
    /// For the models that take a number of tokens in place of an effort.
    pub(super) fn budget(self) -> u64 {
        match self {
            Effort::Low => 1024,
            Effort::Medium => 4096,
            Effort::High => 12_288,
        }
    }
}
