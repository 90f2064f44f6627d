//! Has a real model take the agent's side of a call. Its replies become ordinary steps.
//!
//! A [`Client`] asks once: it finds the `address` and the `credentials`, keeps to the `budget`, makes the `transfer` and may
//! `retry` it, and gives the reply as `steps`. A [`Conversation`] is the loop around that: play, ask, play the tools,
//! ask again. A [`Trial`] holds a conversation to what its call expects, with a `judge` where that takes one. Nothing here
//! sends anything unless it is told to.

mod address;
mod attempt;
mod budget;
mod caller;
mod client;
mod conversation;
mod credentials;
mod cues;
mod golden;
mod judge;
mod measure;
mod options;
mod request;
mod retry;
mod scripted;
mod shift;
mod steps;
mod tool_loop;
mod transfer;
mod trial;

use std::time::Duration;

use crate::base::{Problem, Rule};

pub use budget::Spent;
pub use caller::ModelCaller;
pub use client::Client;
pub use conversation::{Conversation, ConversationContext, ConversationEvent};
pub use cues::{Cue, cues_of};
pub use measure::{Measured, median};
pub use options::ClientOptions;
pub use request::can_ask_after;
pub use shift::{Passes, Shift, TestedShift, shifts};
pub use steps::ModelReply;
pub use tool_loop::{AfterReply, ToolLoop};
pub use trial::{Run, RunOutcome, Trial, faults_of};

/// What happens while a model is being asked.
#[derive(Clone, Debug, PartialEq)]
pub enum AskEvent {
    /// More of the reply's words. They may hold control characters.
    Words(String),
    /// The request failed in a way that may pass, and is sent again after the pause.
    Waiting { pause: Duration, why: String },
}

/// Why there is no reply.
#[derive(Clone, Debug, PartialEq)]
pub enum AskError {
    Cancelled,
    Failed(Box<Problem>),
}

impl AskError {
    fn view_failed() -> AskError {
        let message = "the view failed to render, so the model was not asked";
        Problem::new(Rule::RenderFailed, message).into()
    }

    fn model_failed(message: impl Into<String>) -> AskError {
        Problem::new(Rule::ModelFailed, message).into()
    }
}

impl From<Problem> for AskError {
    fn from(problem: Problem) -> AskError {
        AskError::Failed(Box::new(problem))
    }
}
