//! The workbench as the shell sees it: events go to the open mode or the updates, and the state to the panes.

use std::io::Write;
use std::sync::mpsc;
use std::time::Instant;

use crossterm::event::{Event, MouseEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::modes::{self, OpenMode};
use super::panes::{self, BlockDiffs, Canvas};
use super::state::{KEEP_NEW, KEEP_OLD, OpenLog, Setup, Workbench};
use super::update::{drafts, following, keys, messages, mouse, opening, playing, talking};
use super::worker::{Mailbox, WorkerMessage};
use crate::base::words;
use crate::billing::Counter;
use crate::live::Client;
use crate::log::LogReader;
use crate::script::Kind;
use crate::simulate::{Follower, Trace};
use crate::tui::keymap::{self, Binding, Group, KeyAction};
use crate::tui::shell::{Effect, Screen, Waker};
use crate::tui::widgets::Passage;
use crate::tui::widgets::hints::Hint;

/// The workbench's state, with its modes and its inbox.
pub struct WorkbenchScreen {
    pub(super) bench: Workbench,
    mode: OpenMode,
    inbox: mpsc::Receiver<WorkerMessage>,
    diffs: BlockDiffs,
    /// Where the last frame had the cursor of the line to talk on.
    text_cursor: Option<Position>,
}

impl WorkbenchScreen {
    pub fn new(mut setup: Setup, waker: Waker) -> WorkbenchScreen {
        let first = setup.first.take();
        let mut screen = WorkbenchScreen::empty(setup, waker);
        match first {
            Some((agent, call)) => opening::open_agent(&mut screen.bench, agent, call),
            None => opening::pick(&mut screen.bench),
        }
        screen
    }

    /// The message stands in the footer until the first key.
    pub fn saying(mut self, message: &str) -> WorkbenchScreen {
        self.bench.say(message);
        self
    }

    /// Shows what the reader has read, and whatever the log gains.
    pub fn on_a_log(
        reader: LogReader,
        counter: Counter,
        trace: Trace,
        waker: Waker,
    ) -> WorkbenchScreen {
        let nothing_to_play = Setup {
            agents: Vec::new(),
            first: None,
            hosts: Default::default(),
            play: Default::default(),
            overrides: Default::default(),
            poll: false,
            client: Client::new(Default::default()),
        };
        let mut screen = WorkbenchScreen::empty(nothing_to_play, waker.clone());
        screen.bench.log = Some(OpenLog {
            path: reader.path().to_owned(),
            trace: Trace::default(),
            cost: None,
            without_findings: String::new(),
            follower: Follower::start(reader, counter, move || waker.wake()),
        });
        let simulation = trace.simulation();
        following::show(&mut screen.bench, trace, simulation);
        screen
    }

    /// The open log, as it was last read.
    pub fn trace(mut self) -> Trace {
        self.bench
            .log
            .take()
            .map(|log| log.trace)
            .unwrap_or_default()
    }

    fn empty(setup: Setup, waker: Waker) -> WorkbenchScreen {
        let (sender, inbox) = mpsc::channel();
        WorkbenchScreen {
            bench: Workbench::new(setup, Mailbox { sender, waker }),
            mode: modes::none_open(),
            inbox,
            diffs: BlockDiffs::default(),
            text_cursor: None,
        }
    }
}

impl Screen for WorkbenchScreen {
    fn bindings(&self) -> Vec<Binding> {
        // Of two bindings of one key, the first wins.
        let mut bindings = Vec::new();
        if self.bench.talk.is_choosing() {
            bindings.extend([KEEP_NEW, KEEP_OLD]);
        }
        bindings.extend(self.mode.bindings());
        bindings.extend(keymap::bindings_with(|action| {
            action != KeyAction::Autoplay
        }));
        bindings.extend(modes::bindings());
        match self.bench.log {
            Some(_) => bindings.into_iter().filter_map(for_a_log).collect(),
            None => bindings,
        }
    }

    fn offered(&self) -> Vec<Binding> {
        let mut bindings = self.bindings();
        bindings.retain(|binding| keys::why_not(&self.bench, binding.action).is_none());
        bindings
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = panes::hints(&self.bench, self.mode.hints(&self.bench));
        let lacking = |binding: &Binding| keys::why_not(&self.bench, binding.action).is_some();
        for binding in keymap::bindings().filter(lacking) {
            hints.retain(|hint| hint.keys != binding.first_key());
        }
        hints
    }

    fn draw(&mut self, buffer: &mut Buffer, area: Rect) {
        let bench = &self.bench;
        let mut canvas = Canvas::new(buffer, bench, &mut self.diffs);
        self.mode.draw_with_panes(bench, &mut canvas, area);
        self.text_cursor = canvas.text_cursor;
        self.bench.drawn = canvas.drawn;
    }

    fn draw_over(&mut self, buffer: &mut Buffer) -> Option<Position> {
        match &mut self.bench.dialog {
            Some(dialog) => dialog.draw(buffer),
            None => self.text_cursor,
        }
    }

    fn is_typing(&self) -> bool {
        self.bench.is_typing()
    }

    fn notice(&self) -> Option<Passage<'_>> {
        let (message, style) = self.bench.notice.as_ref()?;
        Some(Passage::new(message, *style))
    }

    fn intercept(&mut self, event: &Event) -> bool {
        let bench = &mut self.bench;
        if event.is_key() || event.is_paste() {
            bench.notice = None;
        }
        if let Some(mut dialog) = bench.dialog.take() {
            if dialog.input(event, bench) {
                bench.dialog = Some(dialog);
            }
            return true;
        }
        if talking::intercept(bench, event) {
            return true;
        }
        if event.is_paste() && bench.log.is_none() {
            let key = KeyAction::Add(Kind::Caller).key();
            bench.say(format!("To paste a caller's turn, press {key} first."));
        }
        false
    }

    fn act(&mut self, action: KeyAction) {
        let is_the_shells = matches!(action, KeyAction::Help | KeyAction::Commands);
        if self.bench.agent.is_none() && self.bench.log.is_none() && !is_the_shells {
            opening::pick(&mut self.bench);
        } else if let Some(why) = keys::why_not(&self.bench, action) {
            self.bench.say(why);
        } else if !self.mode.act(&mut self.bench, action) {
            keys::act(&mut self.bench, action);
        }
        self.mode.follow(&mut self.bench);
    }

    fn point(&mut self, event: MouseEvent) {
        if !self.mode.point(&mut self.bench, event) {
            mouse::point(&mut self.bench, event);
        }
    }

    fn may_quit(&mut self) -> bool {
        talking::stop(&mut self.bench);
        opening::quit(&mut self.bench);
        false
    }

    fn take_effect(&mut self) -> Option<Effect> {
        self.bench.effect.take()
    }

    fn effect_failed(&mut self, why: String) {
        self.bench.complain(why);
    }

    fn catch_up(&mut self) {
        messages::take(&mut self.bench, self.inbox.try_iter().collect());
        playing::follow_held_reload(&mut self.bench);
        drafts::keep_up(&mut self.bench);
        following::catch_up(&mut self.bench);
        self.mode.catch_up(&mut self.bench);
    }

    fn due(&self) -> Option<Instant> {
        let turns_slow = self
            .bench
            .playback
            .slow_at()
            .filter(|at| *at > Instant::now());
        turns_slow
            .into_iter()
            .chain(self.bench.talk.next_tick())
            .min()
    }
}

/// A log is only read, so it has just the keys that move and look.
fn for_a_log(binding: Binding) -> Option<Binding> {
    use KeyAction::*;
    let meaning = match binding.action {
        Next => "next request",
        Previous => "previous request",
        First => "first request",
        Last => "follow the newest",
        Choose => "step through the finding",
        NextFile => "next conversation",
        PreviousFile => "previous conversation",
        CopyPane | Commands | Help | Suspend | Quit | Own("problems" | "chart" | "parts") => {
            binding.meaning
        }
        _ if binding.group == Group::Move => binding.meaning,
        _ => return None,
    };
    Some(Binding { meaning, ..binding })
}

/// However the workbench ends, even by a panic, unsaved steps are kept.
impl Drop for WorkbenchScreen {
    fn drop(&mut self) {
        let said = match drafts::rescue(&mut self.bench) {
            Ok(None) => return,
            Ok(Some(path)) => format!("The unsaved call is kept in {}", words::shown_path(&path)),
            Err(problem) => format!("The unsaved call could not be kept: {problem}"),
        };
        let _ = writeln!(std::io::stderr(), "{said}");
    }
}
