//! What playing a call leaves: one immutable frame for each step.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use imbl::Vector;
use jiff::civil::Date;

use super::{OtherCalls, Outcomes, State};
use crate::base::{Place, Problem};
use crate::files::config::Config;
use crate::host::protocol::Description;
use crate::prompt::{Blocks, History, Item};
use crate::script::{BlockName, Channel, Kind, Medium, Script};

/// Cloning shares the frames, so a play can hand one out and go on.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub agent: Arc<Description>,
    pub agent_file: PathBuf,
    pub script: Arc<Script>,
    pub config: Arc<Config>,
    pub today: Date,
    /// Frame 0 is the opening, so there is always one.
    pub frames: Vector<Frame>,
    /// Every file that the play read or looked for.
    pub files: Vec<PathBuf>,
    /// The file that the knowledge page came from, if it came from one.
    pub knowledge_file: Option<PathBuf>,
    /// Where the page is written or declared, or where it would be.
    pub knowledge_place: Option<Place>,
    /// Data files that changed while the call played. A tool may have written them, or else the
    /// frames show what they held before.
    pub changed_data: Vec<PathBuf>,
    /// What hooks and tools outside the sandbox came to.
    pub outcomes: Outcomes,
    /// How far the agent's other calls share this one's static region.
    pub other_calls: Arc<OtherCalls>,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub kind: Kind,
    /// The step goes on with the model's reply of the step before, so no request comes between.
    pub same_reply: bool,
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
    pub history: History,
    /// What this step put in the history.
    pub added: Vec<Item>,
    /// The view failed to render, so it is an earlier one.
    pub stale: bool,
    /// A golden's tool step that was not played. It changes nothing and asks the model nothing.
    pub skipped: bool,
    /// The step's `confirm` tool has run before, and is held until the user says to run it again.
    pub awaits_confirmation: bool,
    /// What the agent printed and did.
    pub log: Vec<LogLine>,
    /// One without a file is the step's own. A review gives it the step's line.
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
    /// What the step added that the model still reads: a collapse hides what came before it.
    pub fn added_at(&self, index: usize) -> &[Item] {
        let added = &self.frames[index].added;
        let summary = added
            .iter()
            .rposition(|item| matches!(item, Item::Summary { .. }));
        &added[summary.unwrap_or(0)..]
    }

    /// Every item that any step added, and for each frame those that the model reads.
    pub fn all_items(&self) -> (Vec<Item>, Vec<Range<usize>>) {
        let mut items = Vec::new();
        let mut ranges = Vec::new();
        let mut start = 0;
        for item_list in self.frames.iter().map(|frame| &frame.added) {
            for item in item_list {
                if matches!(item, Item::Summary { .. }) {
                    start = items.len();
                }
                items.push(item.clone());
            }
            ranges.push(start..items.len());
        }
        (items, ranges)
    }

    pub fn last(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub fn before(&self, index: usize) -> Option<&Frame> {
        self.frames.get(index.checked_sub(1)?)
    }

    /// Whether this is the same play as `earlier`, so that it starts with the same frames.
    pub fn continues(&self, earlier: &Timeline) -> bool {
        // Each opening of a play describes the agent anew.
        Arc::ptr_eq(&self.agent, &earlier.agent) && self.frames.len() >= earlier.frames.len()
    }

    /// Whether the block's text, and not only the set of open tools, changed at this step.
    pub fn text_changed(&self, index: usize, name: BlockName) -> bool {
        let block = &self.frames[index].blocks[name];
        match self.before(index) {
            Some(before) => !before.blocks[name].same_words(block),
            None => !block.text.is_empty(),
        }
    }

    /// A golden has no replies in it, so a real call would cost more.
    pub fn is_lower_bound(&self) -> bool {
        self.script.is_golden()
    }
}
