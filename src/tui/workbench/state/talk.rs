//! Talking to a real model: the line to type on, and the reply that is on its way.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::base::{Problem, Rule};
use crate::live::{AskError, AskEvent, Client, ModelReply, ToolLoop};
use crate::script::{Script, Step};
use crate::tui::dialogs::TextBox;
use crate::tui::keymap::Binding;
use crate::tui::shell::Task;

/// These two work while old and new stand side by side.
pub const KEEP_NEW: Binding = Binding::own("n Enter", "keep new", "keep the new reply");
pub const KEEP_OLD: Binding = Binding::own("o", "keep old", "keep the old reply");

/// The workbench's state for live mode.
pub struct Talk {
    pub client: Client,
    /// The user has turned to the model, so the header says which, where, and what has been spent.
    pub is_in_use: bool,
    /// A model with no price has answered, so the note that it has none has been there to read.
    pub knows_of_no_price: bool,
    pub line: Option<TextBox>,
    pub asking: Option<PendingReply>,
    /// Why the last request gave no reply, or what was wrong with it.
    pub trouble: Option<Problem>,
}

/// One turn of the model. It may take several requests, as tools are played between them.
pub struct PendingReply {
    /// The step that the reply goes after.
    pub after: usize,
    /// The reply that stands there already, if the model is being asked again.
    pub old: Vec<Step>,
    pub phase: Phase,
    /// The call as it was when last looked at, to tell whether an edit has touched what is being answered.
    pub call: Arc<Script>,
    pub tool_loop: ToolLoop,
}

/// What a request to the model is waiting for.
pub enum Phase {
    /// The steps before the reply are being played.
    Playing,
    Streaming(StreamingReply),
    /// The new reply is whole, and the user has yet to keep it or the old one.
    Choosing(ModelReply),
}

/// A request that is under way. Dropping it stops the request.
pub struct StreamingReply {
    pub task: Task<Result<ModelReply, AskError>>,
    pub progress: mpsc::Receiver<AskEvent>,
    pub words: String,
    /// When the request will be tried again, and why it failed.
    pub retry: Option<(Instant, String)>,
}

impl Talk {
    pub fn new(client: Client) -> Talk {
        Talk {
            client,
            is_in_use: false,
            knows_of_no_price: false,
            line: None,
            asking: None,
            trouble: None,
        }
    }

    /// The asking, while old and new stand side by side.
    pub fn comparison(&self) -> Option<&PendingReply> {
        self.asking.as_ref().filter(|asking| !asking.old.is_empty())
    }

    pub fn is_choosing(&self) -> bool {
        self.asking
            .as_ref()
            .is_some_and(|asking| matches!(asking.phase, Phase::Choosing(_)))
    }

    /// The last request failed, so Enter on an empty line sends it again.
    pub fn can_try_again(&self) -> bool {
        self.trouble
            .as_ref()
            .is_some_and(|problem| problem.rule == Rule::ModelFailed)
    }

    /// The row of the conversation that shows the reply on its way. Later steps stand one row lower.
    pub fn incoming_row(&self) -> Option<usize> {
        let asking = self
            .asking
            .as_ref()
            .filter(|asking| asking.old.is_empty())?;
        Some(asking.after + 1)
    }

    pub fn step_of_row(&self, row: usize) -> usize {
        row - usize::from(self.incoming_row().is_some_and(|incoming| row >= incoming))
    }

    /// When the count of seconds before a retry next changes.
    pub fn next_tick(&self) -> Option<Instant> {
        let Phase::Streaming(incoming) = &self.asking.as_ref()?.phase else {
            return None;
        };
        let left = incoming.time_to_retry()?;
        Some(Instant::now() + Duration::from_nanos(left.subsec_nanos().into()))
    }
}

impl StreamingReply {
    pub fn time_to_retry(&self) -> Option<Duration> {
        self.retry
            .as_ref()?
            .0
            .checked_duration_since(Instant::now())
    }
}
