//! The panes, and what each remembers from one frame to the next.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, mpsc};

use ratatui::layout::Rect;

use super::panes::{BlockDiff, Body};
use super::worker::{Mailbox, Message};
use crate::prompt::diff::line_ranges;
use crate::script::BlockName;
use crate::tui::highlight::{self, Colours};
use crate::tui::widgets::Viewport;

/// What fills the middle of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Main {
    Regions,
    Source,
    Channels,
    Body,
    Presenter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Call,
    State,
    Block(BlockName),
    History,
    Source,
    /// The view, beside its source.
    Rendered,
    Channels,
    Body,
    Log,
    Problems,
    Chart,
}

pub struct Seen {
    viewports: HashMap<Pane, Viewport>,
    /// The panes of the last frame that was not zoomed, in the order that Tab visits them.
    pub placed: Vec<(Pane, Rect)>,
    pub channels: [Viewport; 4],
    /// The focused pane had the whole screen.
    pub is_filled: bool,
    pub diffs: [Rc<BlockDiff>; 4],
    pub source: SourceFile,
    /// The columns of the chart, each with its step.
    pub chart: Vec<(Range<u16>, usize)>,
    pub body: Option<Body>,
}

pub struct SourceFile {
    pub path: Option<PathBuf>,
    pub text: Arc<str>,
    pub lines: Vec<Range<usize>>,
    pub colours: Colours,
    highlighter: mpsc::Sender<(PathBuf, Arc<str>)>,
}

impl Seen {
    pub fn new(mailbox: Mailbox) -> Seen {
        let highlighter = highlight::start(move |colours| mailbox.post(Message::Coloured(colours)));
        Seen {
            viewports: HashMap::new(),
            placed: Vec::new(),
            channels: Default::default(),
            is_filled: false,
            diffs: Default::default(),
            source: SourceFile {
                path: None,
                text: "".into(),
                lines: Vec::new(),
                colours: Colours::default(),
                highlighter,
            },
            chart: Vec::new(),
            body: None,
        }
    }

    pub fn viewport(&mut self, pane: Pane) -> &mut Viewport {
        self.viewports.entry(pane).or_default()
    }

    pub fn selected(&self, pane: Pane) -> usize {
        self.viewports
            .get(&pane)
            .map_or(0, |viewport| viewport.selected)
    }

    /// Lets the panes that change with the step show what changed. A long page stays where it was scrolled to.
    pub fn follow_step(&mut self) {
        let changing = self
            .viewports
            .iter_mut()
            .filter(|(pane, _)| !matches!(pane, Pane::Block(BlockName::Knowledge) | Pane::Body));
        changing
            .map(|(_, viewport)| viewport)
            .chain(&mut self.channels)
            .for_each(Viewport::follow_anchor);
    }

    pub fn start_over(&mut self) {
        self.viewports.clear();
        self.source.path = None;
    }
}

impl SourceFile {
    pub fn show(&mut self, text: Arc<str>) {
        if Arc::ptr_eq(&self.text, &text) {
            return;
        }
        if let Some(path) = self.path.clone().filter(|_| self.text != text) {
            self.lines = line_ranges(&text).collect();
            let _ = self.highlighter.send((path, text.clone()));
        }
        self.text = text;
    }
}
