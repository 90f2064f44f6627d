//! A call as its author writes it: how it opens, its steps, and what each is expected to come to.
//!
//! These are plain values. `files::call_file` reads and writes them, and `agent::call` plays them.

mod block_name;
mod channel;
mod http;
mod live;
mod step;

use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;

pub use block_name::BlockName;
pub use channel::{CHANNEL_RULES, Channel, Medium};
pub use http::{Http, HttpAnswer, HttpEntry};
pub use live::{Live, LiveCall, MeasuredUsage};
pub use step::{Action, Chunk, Expect, ExpectedCall, Kind, ReplyExpect, Step, ToolCall, WrittenAt};

use crate::base::{Object, Place, Problem};

/// One call: its opening, its steps, and the file that it came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub opening: Opening,
    pub steps: Vec<Step>,
    pub origin: Origin,
}

/// How a call starts, before its first step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Opening {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The call holds no real person, so its report shows all of its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub made_up: bool,
    /// The call really took place. Where it no longer fits the agent, that is a note, and none of its words goes into a
    /// pull request. `cutline import` writes this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    /// A caption for step 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The default is phone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Channel>,
    /// The default is voice on the phone and the web, and text elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub medium: Option<Medium>,
    /// The caller's number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The call's date, as YYYY-MM-DD.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub today: Option<Date>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resumed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contact: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<Value>,
    /// Answers to a TSX agent's `fetch`, each under a method and an address. `*` matches any text.
    #[serde(skip_serializing_if = "Http::is_empty")]
    pub http: Http,
    /// Fields laid over the state once the call hook has run.
    #[serde(skip_serializing_if = "Object::is_empty")]
    pub state: Object,
    /// What step 0 must come to.
    #[serde(rename = "expect_open", skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expect>,
}

impl Opening {
    /// The opening without what only people and checks read. To name the date that the call is played on
    /// anyway changes nothing, so that pinning it runs no tool again.
    pub fn as_played(&self, today: Date) -> Opening {
        Opening {
            schema: None,
            made_up: false,
            today: self.today.or(Some(today)),
            note: None,
            expect: None,
            ..self.clone()
        }
    }

    pub fn channel_and_medium(&self) -> (Channel, Medium) {
        let channel = self.channel.unwrap_or_default();
        (channel, channel.medium_or_default(self.medium))
    }
}

/// Where a script came from. It is not part of the call, so it does not count when scripts are compared.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub file: Option<Arc<Path>>,
    pub state_line: Option<u32>,
    pub golden: Option<Golden>,
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// What a Pinecall golden holds beyond a call's steps.
#[derive(Clone, Debug)]
pub struct Golden {
    pub name: String,
    /// What the golden asks of a model, over the whole call. Only `check --live` checks this and `then`.
    pub expect: Option<Value>,
    pub then: Vec<Then>,
    /// Keys that were passed over.
    pub notes: Vec<Problem>,
}

/// What a golden asks of a model after one of its turns.
#[derive(Clone, Debug)]
pub struct Then {
    /// The caller's step, or the event.
    pub step: usize,
    pub items: Vec<Value>,
}

impl Script {
    /// The call as it goes into another file. Only a person can say that a file holds nobody real.
    pub fn derived(&self) -> Script {
        let mut script = self.clone();
        script.opening.made_up = false;
        script
    }

    pub fn is_imported(&self) -> bool {
        self.opening.imported
    }

    pub fn is_golden(&self) -> bool {
        self.origin.golden.is_some()
    }

    /// Where step `index` is written; step 0 is the opening.
    pub fn place_of(&self, index: usize) -> Option<Place> {
        let line = match self.step(index) {
            Some(step) => step.line.0?,
            None => self.origin.state_line.unwrap_or(1),
        };
        Some(Place {
            file: self.origin.file.clone()?,
            line,
        })
    }

    pub fn step(&self, index: usize) -> Option<&Step> {
        self.steps.get(index.checked_sub(1)?)
    }

    pub fn note_of(&self, index: usize) -> Option<&str> {
        self.step(index)
            .map_or(&self.opening.note, |step| &step.note)
            .as_deref()
    }

    pub fn expect_of(&self, index: usize) -> Option<&Expect> {
        match self.step(index) {
            Some(step) => step.expect.as_deref(),
            None => self.opening.expect.as_ref(),
        }
    }
}
