//! The rule of a model's turn: it is asked again after each round of tool calls, until it only speaks.
//!
//! This does no waiting of its own, so a command and the workbench, which must not block, follow the same loop.

use super::ModelReply;
use super::scripted::ScriptedTools;
use crate::base::{Problem, Rule, limits};
use crate::script::Script;

/// The state of the loop over a model's replies and their tool calls.
pub struct ToolLoop {
    scripted: ScriptedTools,
    /// The source's step that this turn answers.
    after: usize,
    rounds: usize,
    /// An app may ask again after words too, so its turn ends when it has no request.
    is_app: bool,
}

/// What follows once a reply's steps have been played.
pub enum AfterReply {
    AskAgain,
    TurnEnds,
    /// The model still calls tools after the last round that it is allowed.
    GiveUp(Problem),
}

impl ToolLoop {
    /// The tools that `source` scripts answer in place of their bodies.
    pub fn new(source: &Script, is_app: bool) -> ToolLoop {
        ToolLoop {
            scripted: ScriptedTools::of(source),
            after: 0,
            rounds: 0,
            is_app,
        }
    }

    /// Starts the turn that answers this step of the source.
    pub fn start_turn(&mut self, after: usize) {
        (self.after, self.rounds) = (after, 0);
    }

    /// Gives the reply's tool calls their scripted results.
    pub fn take(&mut self, reply: &mut ModelReply) -> AfterReply {
        self.scripted.answer(&mut reply.steps, self.after);
        self.rounds += 1;
        if !reply.calls_tools() && !self.is_app {
            return AfterReply::TurnEnds;
        }
        if self.rounds < limits::TOOL_ROUNDS {
            return AfterReply::AskAgain;
        }
        let message = format!(
            "the model called tools for {} rounds in one turn, so it was not asked again",
            self.rounds
        );
        AfterReply::GiveUp(Problem::new(Rule::ToolRounds, message))
    }
}
