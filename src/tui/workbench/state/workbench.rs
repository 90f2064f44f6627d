//! The state as a whole, and the questions that both the updates and the panes ask of it.

use std::sync::Arc;

use ratatui::style::Style;

use super::drawn::{Drawn, Pane};
use super::latest_play::LatestPlay;
use super::open_call::OpenCall;
use super::open_log::OpenLog;
use super::search::Search;
use super::source_file::SourceFile;
use super::talk::Talk;
use crate::agent::call::PlayOptions;
use crate::agent::host::HostOptions;
use crate::base::{Place, Problem, Rule, Severity, words};
use crate::billing::{Ledger, Model, Overrides};
use crate::files::agent::AgentFile;
use crate::files::project::CallRef;
use crate::files::trust::Permission;
use crate::live::Client;
use crate::review::findings::{Finding, Occurrence};
use crate::timeline::{Frame, Part};
use crate::tui::dialogs::{Contents, Dialog};
use crate::tui::scene::Scene;
use crate::tui::shell::{Effect, Task, Waker};
use crate::tui::theme;
use crate::tui::workbench::worker::{self, Mailbox};

/// What the workbench starts with.
pub struct Setup {
    pub agents: Vec<AgentFile>,
    /// The agent to open, with a call of its own or the one given. Without one, the user picks.
    pub first: Option<(AgentFile, Option<CallRef>)>,
    pub hosts: HostOptions,
    pub play: PlayOptions,
    pub overrides: Overrides,
    pub poll: bool,
    pub client: Client,
}

/// All that the workbench knows. Updates change it, and panes read it.
pub struct Workbench {
    pub agents: Vec<AgentFile>,
    pub agent: Option<AgentFile>,
    /// The user's answer for the agent's project. It counts only while the agent is not sandboxed.
    pub permission: Permission,
    pub call: OpenCall,
    /// With a log there is no agent, and the call is empty.
    pub log: Option<OpenLog>,
    /// A step of the open call. The scene may lag behind the call for a moment.
    pub cursor: usize,
    /// The cursor steps only through the requests of the selected finding.
    pub is_narrowed: bool,

    pub hosts: HostOptions,
    pub options: PlayOptions,
    pub overrides: Overrides,
    pub playback: LatestPlay,
    pub talk: Talk,
    pub waker: Waker,

    /// The word of the mode that is open.
    pub mode: Option<&'static str>,
    /// The source and the view stand in place of the regions.
    pub shows_source: bool,
    pub shows_coverage: bool,
    pub focus: Pane,
    pub is_zoomed: bool,
    pub drawn: Drawn,
    pub source: SourceFile,
    pub search: Search,

    pub dialog: Option<Dialog<Workbench>>,
    pub costing: Option<Costing>,
    /// Reads the imported calls that the open picker lists, and gives each row's number, detail and turns.
    pub listing: Option<Task<Vec<(usize, String, Contents)>>>,
    /// Shown in the footer until the next key.
    pub notice: Option<(String, Style)>,
    /// What the shell is to do once this event is dealt with.
    pub effect: Option<Effect>,
}

/// The work on what the call would cost with each choice of a picker.
pub struct Costing {
    /// The picker's title.
    pub picker: &'static str,
    pub task: Task<Vec<String>>,
}

impl Workbench {
    /// With nothing open yet.
    pub fn new(setup: Setup, mailbox: Mailbox) -> Workbench {
        let jobs = worker::start(setup.hosts.clone(), setup.poll, mailbox.clone());
        Workbench {
            agents: setup.agents,
            agent: None,
            permission: Permission::NotAsked,
            call: OpenCall::default(),
            log: None,
            cursor: 0,
            is_narrowed: false,
            hosts: setup.hosts,
            options: setup.play,
            overrides: setup.overrides,
            playback: LatestPlay::new(jobs),
            talk: Talk::new(setup.client),
            waker: mailbox.waker.clone(),
            mode: None,
            shows_source: false,
            shows_coverage: false,
            focus: Pane::Conversation,
            is_zoomed: false,
            drawn: Drawn::default(),
            source: SourceFile::new(mailbox),
            search: Search::default(),
            dialog: None,
            costing: None,
            listing: None,
            notice: None,
            effect: None,
        }
    }

    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.playback.scene.as_ref()
    }

    pub fn ledger(&self) -> Option<&Ledger> {
        self.scene()?.ledger.as_ref()
    }

    /// The cursor's step in the scene.
    pub fn step(&self) -> usize {
        self.scene()
            .map_or(0, |scene| self.cursor.min(scene.last_step()))
    }

    pub fn frame(&self) -> Option<&Frame> {
        Some(&self.scene()?.timeline.frames[self.step()])
    }

    pub fn last_step(&self) -> usize {
        match self.log {
            Some(_) => self.scene().map_or(0, |scene| scene.last_step()),
            None => self.call.script.steps.len(),
        }
    }

    pub fn findings(&self) -> &[Finding] {
        self.scene()
            .map_or(&[], |scene| &scene.review.findings.list)
    }

    pub fn selected_finding(&self) -> Option<&Finding> {
        let findings = self.findings();
        findings
            .get(self.drawn.selected(Pane::Findings))
            .or(findings.last())
    }

    pub fn is_app(&self) -> bool {
        self.agent.as_ref().is_some_and(|agent| agent.app.is_some())
    }

    /// The parts of both regions.
    pub fn parts(&self) -> Vec<Part> {
        self.scene()
            .map(|scene| scene.timeline.parts().collect())
            .unwrap_or_default()
    }

    /// The text that stands beside the source.
    pub fn authored_part(&self) -> Part {
        self.scene()
            .map_or(Part::VIEW, |scene| scene.timeline.authored_part())
    }

    /// That of the cursor's request. An app has none until it has built one.
    pub fn model(&self) -> Option<&Model> {
        let model = &self.ledger()?.at(self.step()).model;
        (!model.name.is_empty()).then_some(model)
    }

    /// The finding that the cursor is narrowed to.
    pub fn chosen_finding(&self) -> Option<&Finding> {
        self.selected_finding().filter(|_| self.is_narrowed)
    }

    /// Where the chosen finding shows in the cursor's request.
    pub fn occurrence(&self) -> Option<&Occurrence> {
        let request = self.ledger()?.at(self.step()).number? - 1;
        let occurrences = &self.chosen_finding()?.occurrences;
        let found = occurrences.binary_search_by_key(&request, |occurrence| occurrence.request);
        occurrences.get(found.ok()?)
    }

    /// The step whose request the regions and the bill show.
    pub fn shown_step(&self) -> usize {
        self.scene()
            .map_or(0, |scene| scene.shown_step(self.step()))
    }

    /// Letters are text now, so a question must not come up and take one for its answer.
    pub fn is_typing(&self) -> bool {
        self.dialog.is_some() || self.talk.line.is_some()
    }

    /// The cursor is on a real model's reply to a prompt that has changed since.
    pub fn is_on_an_outdated_reply(&self) -> bool {
        self.frame().is_some_and(|frame| frame.is_outdated)
    }

    /// An open mode takes the focus from every pane.
    pub fn has_focus(&self, pane: Pane) -> bool {
        self.focus == pane && self.mode.is_none()
    }

    pub fn selected_source_line(&self) -> Option<Place> {
        Some(Place {
            file: self.source.path.as_deref()?.into(),
            line: self.drawn.selected(Pane::Source) as u32 + 1,
        })
    }

    pub fn title(&self) -> String {
        match (&self.agent, &self.log) {
            (Some(agent), _) => format!("{} · {}", agent.slug, self.call.name()),
            (_, Some(log)) => words::shown_path(&log.path),
            _ => "cutline".to_owned(),
        }
    }

    pub fn is_sandboxed(&self) -> bool {
        self.agent.as_ref().is_some_and(AgentFile::is_sandboxed)
    }

    /// Hooks and tool bodies are run.
    pub fn runs_code(&self) -> bool {
        self.options.run_code && (self.is_sandboxed() || self.permission.runs_tools())
    }

    /// Makes this the open agent, as its settings, the flags and the user's answer have it now.
    pub fn take_up(&mut self, agent: AgentFile) {
        let mut agent = self.hosts.apply_to(agent.with_current_settings());
        agent.has_network |= self.permission == Permission::RunWithNetwork;
        self.agent = Some(agent);
    }

    pub fn has_network(&self) -> bool {
        !self.is_sandboxed() && self.agent.as_ref().is_some_and(|agent| agent.has_network)
    }

    /// Why the prompt on the screen is not the one that the files give.
    pub fn failure(&self) -> Option<&Problem> {
        self.call
            .unreadable
            .as_ref()
            .or(self.playback.failure.as_ref())
    }

    /// The scene is an earlier one, as the files do not load or their play is slow.
    pub fn is_behind(&self) -> bool {
        self.failure().is_some() || self.playback.is_slow()
    }

    /// An error has left an earlier prompt on the screen.
    pub fn is_stale(&self) -> bool {
        self.frame()
            .is_some_and(|frame| frame.stale || self.failure().is_some())
    }

    /// Why the prompt is stale, or else the gravest error or warning of the cursor's step.
    pub fn pressing_problem(&self) -> Option<&Problem> {
        if let Some(failure) = self.failure() {
            return Some(failure);
        }
        let scene = self.scene()?;
        // A view that fails says so at the first step of a run of stale ones.
        for step in (0..=self.step()).rev() {
            if !scene.timeline.frames[step].stale {
                break;
            }
            let mut problems = scene.review.steps[step].iter();
            if let Some(failed) = problems.find(|problem| problem.rule == Rule::RenderFailed) {
                return Some(failed);
            }
        }
        let own = scene.review.steps[self.step()]
            .iter()
            .filter(|_| self.log.is_none());
        own.min_by_key(|problem| problem.severity)
            .filter(|problem| problem.severity != Severity::Note)
    }

    /// The cursor is on a tool that failed or was held, so that scripting it is the way on.
    pub fn tool_needs_a_script(&self) -> bool {
        let Some(frame) = self.frame().filter(|_| self.failure().is_none()) else {
            return false;
        };
        let is_cured_by_a_script =
            |problem: &Problem| matches!(problem.rule, Rule::ToolFailed | Rule::ToolHeld);
        frame.problems.iter().any(is_cured_by_a_script)
    }

    pub fn say(&mut self, message: impl Into<String>) {
        self.notice = Some((message.into(), theme::STRONG));
    }

    pub fn complain(&mut self, message: impl ToString) {
        self.notice = Some((format!("✗ {}", message.to_string()), theme::ERROR));
    }
}
