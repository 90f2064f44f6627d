//! The workbench: one agent, one call, and a cursor on its steps.

mod dialogs;
mod draft;
mod editing;
mod input;
mod layout;
mod mapping;
mod opening;
mod panes;
mod replay;
mod search;
mod seen;
mod status;
#[cfg(test)]
mod tests;
mod worker;

use std::io::Write;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::style::Style;

use self::dialogs::Dialog;
use self::draft::Draft;
use self::replay::Replay;
use self::search::Search;
use self::seen::{Main, Pane, Seen};
use self::worker::{Mailbox, Message};
use super::scene::Scene;
use super::shell::{Effect, Screen, Waker};
use super::theme;
use crate::base::{Problem, words};
use crate::billing::Wishes;
use crate::call::PlayOptions;
use crate::files::agent::AgentFile;
use crate::files::project::CallRef;
use crate::host::HostOptions;

pub struct Setup {
    pub agents: Vec<AgentFile>,
    /// The agent to open, with a call of its own or the one given. Without one, the user picks.
    pub first: Option<(AgentFile, Option<CallRef>)>,
    pub hosts: HostOptions,
    pub play: PlayOptions,
    pub wishes: Wishes,
    pub poll: bool,
}

pub struct Workbench {
    agents: Vec<AgentFile>,
    agent: Option<AgentFile>,
    /// The user lets this project's hooks and tools run.
    is_trusted: bool,
    draft: Draft,
    /// A step of the draft. The scene may lag behind the draft for a moment.
    cursor: usize,

    options: PlayOptions,
    wishes: Wishes,
    replay: Replay,
    inbox: mpsc::Receiver<Message>,

    main: Main,
    focus: Pane,
    is_zoomed: bool,
    shows_coverage: bool,
    seen: Seen,
    search: Search,
    dialog: Option<Dialog>,
    /// Shown in the footer until the next key.
    toast: Option<(String, Style)>,
}

impl Workbench {
    pub fn new(setup: Setup, waker: Waker) -> Workbench {
        let (sender, inbox) = mpsc::channel();
        let mailbox = Mailbox(sender, waker);
        let mut bench = Workbench {
            agents: setup.agents,
            agent: None,
            is_trusted: false,
            draft: Draft::default(),
            cursor: 0,
            options: setup.play,
            wishes: setup.wishes,
            replay: Replay::new(worker::start(setup.hosts, setup.poll, mailbox.clone())),
            inbox,
            main: Main::Regions,
            focus: Pane::Call,
            is_zoomed: false,
            shows_coverage: false,
            seen: Seen::new(mailbox),
            search: Search::default(),
            dialog: None,
            toast: None,
        };
        match setup.first {
            Some((agent, call)) => bench.open_agent(agent, call),
            None => bench.pick_what_to_open(),
        }
        bench
    }

    fn scene(&self) -> Option<Arc<Scene>> {
        self.replay.scene.clone()
    }

    /// The cursor's step in the scene.
    fn step(&self) -> usize {
        self.replay
            .scene
            .as_ref()
            .map_or(0, |scene| self.cursor.min(scene.last_step()))
    }

    /// Why the prompt on the screen is not the one that the files give.
    fn failure(&self) -> Option<&Problem> {
        self.draft
            .unreadable
            .as_ref()
            .or(self.replay.failure.as_ref())
    }

    fn go_to(&mut self, step: usize) {
        self.cursor = step.min(self.draft.script.steps.len());
        self.search.revealed = None;
        self.seen.follow_step();
        if self.focus == Pane::Rendered {
            self.move_in_rendered(0);
        }
    }

    fn say(&mut self, message: impl Into<String>) {
        self.toast = Some((message.into(), theme::STRONG));
    }

    fn complain(&mut self, message: impl ToString) {
        self.toast = Some((format!("✗ {}", message.to_string()), theme::ERROR));
    }
}

impl Screen for Workbench {
    fn draw(&mut self, frame: &mut Frame) {
        self.draw_screen(frame.buffer_mut());
        if let Some(cursor) = self
            .dialog
            .as_mut()
            .and_then(|dialog| dialog.draw(frame.buffer_mut()))
        {
            frame.set_cursor_position(cursor);
        }
    }

    fn input(&mut self, event: &Event) -> Option<Effect> {
        self.take_input(event)
    }

    fn catch_up(&mut self) {
        self.take_messages(self.inbox.try_iter().collect());
    }

    fn due(&self) -> Option<Instant> {
        self.replay.slow_at().filter(|at| *at > Instant::now())
    }

    fn effect_failed(&mut self, why: String) {
        self.complain(why);
    }
}

impl Drop for Workbench {
    fn drop(&mut self) {
        if let Some(path) = cfg!(not(test)).then(|| self.draft.rescue()).flatten() {
            let _ = writeln!(
                std::io::stderr(),
                "The unsaved call is kept in {}",
                words::shown_path(&path)
            );
        }
    }
}
