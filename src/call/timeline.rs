//! What playing a call leaves: one immutable frame per step.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::civil::Date;

use super::State;
use crate::base::Problem;
use crate::host::protocol::Description;
use crate::prompt::{Blocks, Item};
use crate::script::{BlockName, Channel, Kind, Medium, Script};

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub agent: Arc<Description>,
    pub script: Arc<Script>,
    pub today: Date,
    /// Frame 0 is the opening, so there is always one.
    pub frames: Vec<Frame>,
    /// Every file that the play read or looked for.
    pub files: Vec<PathBuf>,
    /// Every item that any step added. Frames point into it.
    pub history: Vec<Item>,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub kind: Kind,
    pub channel: Channel,
    pub medium: Medium,
    /// Seconds since the call opened.
    pub elapsed: f64,
    pub state: State,
    pub blocks: Blocks,
    /// The language's own print of the prompt, where it has one.
    pub raw: Option<Arc<str>>,
    /// In declaration order.
    pub open_tools: Arc<[String]>,
    /// In send order.
    pub resent: Vec<BlockName>,
    /// The items that the model reads now. A collapse moves the start to its summary.
    pub history: Range<usize>,
    /// How many of them this step added.
    pub added: usize,
    /// The view failed to render, so it is an earlier one.
    pub stale: bool,
    /// A golden's tool step that was not played. It changes nothing and asks the model nothing.
    pub skipped: bool,
    /// What the agent printed and did.
    pub log: Vec<LogLine>,
    pub problems: Vec<Problem>,
    /// The blocks on each of [`Channel::EVERY`], if the play was asked for them.
    pub channels: Option<Arc<[Result<Blocks, Problem>; 4]>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogLine {
    Printed(String),
    Did(String),
}

impl Timeline {
    pub fn history_at(&self, index: usize) -> &[Item] {
        &self.history[self.frames[index].history.clone()]
    }

    pub fn added_at(&self, index: usize) -> &[Item] {
        let items = self.history_at(index);
        &items[items.len() - self.frames[index].added..]
    }

    pub fn last(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub fn before(&self, index: usize) -> Option<&Frame> {
        self.frames.get(index.checked_sub(1)?)
    }

    /// Whether the block's text, and not only the set of open tools, changed at this step.
    pub fn text_changed(&self, index: usize, name: BlockName) -> bool {
        let block = &self.frames[index].blocks[name];
        self.before(index).map_or(!block.text.is_empty(), |before| {
            !before.blocks[name].same_words(block)
        })
    }

    /// A golden has no replies in it, so a real call would cost more.
    pub fn is_lower_bound(&self) -> bool {
        self.script.origin.golden.is_some()
    }
}
