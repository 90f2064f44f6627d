//! The timeline, and the immutable frame that it has for each step.

pub mod other_calls;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use imbl::Vector;
use jiff::civil::Date;

use super::{Blocks, Description, Exchange, History, Item, OtherCalls, Part, State};
use crate::base::{Place, Problem, Rule};
use crate::files::config::Config;
use crate::script::{Action, BlockName, Channel, Kind, Medium, Script};

/// All that happened in a call or a log. Cloning shares the frames, so a play can hand one out and go on.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub agent: Arc<Description>,
    pub agent_file: PathBuf,
    pub script: Arc<Script>,
    pub config: Arc<Config>,
    pub today: Date,
    /// Frame 0 is the opening, so there is always one.
    pub frames: Vector<Frame>,
    /// In the order of their frames, each of which has any number. A call has none until it is laid out for a model.
    pub exchanges: Vector<Arc<Exchange>>,
    /// Every file that the play read or looked for.
    pub files: Vec<PathBuf>,
    /// The file that the knowledge page came from, if it came from one.
    pub knowledge_file: Option<PathBuf>,
    /// Where the page is written or declared, or where it would be.
    pub knowledge_place: Option<Place>,
    /// Data files that changed while the call played. A tool may have written them, or else the
    /// frames show what they held before.
    pub changed_data: Vec<PathBuf>,
    /// How far the agent's other calls share this one's static region.
    pub other_calls: Arc<OtherCalls>,
}

/// All there is to know at one step. A log has a frame for each request, and no state, gates or spans.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// A frame that opens a conversation has the kind `Open`. Only a log has more than one such.
    pub kind: Kind,
    /// Which of the timeline's conversations it is in, from 0.
    pub conversation: usize,
    /// The step goes on with the model's reply of the step before, so no request comes between.
    pub same_reply: bool,
    pub channel: Channel,
    pub medium: Medium,
    /// Seconds since the call opened.
    pub elapsed: f64,
    pub state: State,
    /// The framework's name for the agent of an app that has the call.
    pub speaker: Option<Arc<str>>,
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
    /// The step is part of a real model's reply, and the prompt that it answered has changed since.
    pub is_outdated: bool,
    /// The step's `confirm` tool has run before, and is held until the user says to run it again.
    pub awaits_confirmation: bool,
    /// What the agent printed and did.
    pub log: Vec<LogLine>,
    /// One without a file is the step's own. A review gives it the step's line.
    pub problems: Vec<Problem>,
    /// The blocks on each of [`Channel::EVERY`], if the play was asked for them.
    pub channels: Option<Arc<[Result<Blocks, Problem>; 4]>>,
}

/// Something that an agent printed or did during a step.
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
        for frame in &self.frames {
            let turns = frame.history.turns().len();
            if self.is_captured()
                && (frame.kind == Kind::Open || items.len() - start + frame.added.len() != turns)
            {
                // The app rewrote its history, so what it kept comes again.
                start = items.len();
                items.extend(
                    frame
                        .history
                        .items()
                        .into_iter()
                        .take(turns - frame.added.len()),
                );
            }
            for item in &frame.added {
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

    /// The frame before this one in its conversation.
    pub fn before(&self, index: usize) -> Option<&Frame> {
        let before = self.frames.get(index.checked_sub(1)?)?;
        let conversation = self.frames.get(index).map(|frame| frame.conversation);
        conversation
            .is_none_or(|own| own == before.conversation)
            .then_some(before)
    }

    /// The agent that takes the call over at this step.
    pub fn handoff_at(&self, index: usize) -> Option<&str> {
        let (before, now) = (
            self.before(index)?.speaker.as_ref()?,
            self.frames[index].speaker.as_ref()?,
        );
        (before != now).then_some(now)
    }

    /// An app made its requests, so it has no blocks.
    pub fn is_captured(&self) -> bool {
        let first = self.exchanges.front();
        first.is_some_and(|exchange| exchange.composed.is_none())
    }

    /// The texts of the static region, in order.
    pub fn static_parts(&self) -> &'static [Part] {
        match self.is_captured() {
            true => &[Part::Definitions, Part::System],
            false => &[Part::IDENTITY, Part::KNOWLEDGE, Part::TOOLS],
        }
    }

    /// The text after the history.
    pub fn dynamic_part(&self) -> Part {
        if self.is_captured() {
            Part::Tail
        } else {
            Part::VIEW
        }
    }

    /// The text that the author works on most, which stands beside the source.
    pub fn authored_part(&self) -> Part {
        if self.is_captured() {
            Part::System
        } else {
            Part::VIEW
        }
    }

    /// The parts of both regions.
    pub fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        self.static_parts()
            .iter()
            .copied()
            .chain([self.dynamic_part()])
    }

    /// In send order.
    pub fn resent(&self, index: usize) -> impl Iterator<Item = Part> {
        self.parts()
            .filter(move |part| self.is_resent(index, *part))
    }

    pub fn is_resent(&self, index: usize, part: Part) -> bool {
        match part {
            Part::Block(name) => self.frames[index].resent.contains(&name),
            _ => self.text_changed(index, part),
        }
    }

    /// Whether this is the same play as `earlier`, so that it starts with the same frames.
    pub fn continues(&self, earlier: &Timeline) -> bool {
        // Each opening of a play describes the agent anew.
        Arc::ptr_eq(&self.agent, &earlier.agent) && self.frames.len() >= earlier.frames.len()
    }

    /// Whether the block's text, and not only the set of open tools, changed at this step.
    pub fn text_changed(&self, index: usize, part: impl Into<Part> + Copy) -> bool {
        let block = &self.frames[index].blocks[part];
        match self.before(index) {
            Some(before) => !before.blocks[part].same_words(block),
            None => !block.text.is_empty(),
        }
    }

    /// Whether the step calls a tool that is closed there. A tool that does not exist is a slip, and no refusal,
    /// but an app shows only the tools that are open.
    pub fn is_refused(&self, index: usize) -> bool {
        let Some(Action::Tool(call)) = self.script.step(index).map(|step| &step.action) else {
            return false;
        };
        let mut problems = self.frames[index].problems.iter();
        problems.any(|problem| problem.rule == Rule::ClosedTool)
            && (self.is_captured() || self.agent.tool(&call.name).is_some())
    }

    /// Whether this error of the step is the refusal that it expects.
    pub fn expects(&self, index: usize, problem: &Problem) -> bool {
        problem.rule == Rule::ClosedTool
            && problem.is_error()
            && self.script.expect_of(index).is_some_and(|own| own.refused)
            && self.is_refused(index)
    }

    /// A golden has no replies in it, so a real call would cost more.
    pub fn is_lower_bound(&self) -> bool {
        self.script.is_golden()
    }
}
