//! Plays calls on one app, and does no more work for the next than has changed since the last.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::frames;
use super::play::Play;
use crate::agent::call::{FileListener, PlayOptions};
use crate::agent::host::protocol::{AppLoad, Fault, Load};
use crate::agent::host::{HostOptions, Launcher};
use crate::base::{Cancel, Problem, Rule, today};
use crate::files::agent::AgentFile;
use crate::files::app::App;
use crate::files::config::Config;
use crate::files::node_app;
use crate::files::snapshot::Snapshot;
use crate::files::watch::changed_at;
use crate::script::{Script, Step};
use crate::timeline::Timeline;

/// Keeps an app's interpreter, and its last play, from one call to the next.
pub struct AppPlayer {
    agent: AgentFile,
    app: App,
    launcher: Launcher,
    open: Option<OpenPlay>,
    /// Every file that the last play read or looked for.
    inputs: Snapshot,
    on_load: Option<FileListener>,
}

/// A play whose app waits for another step.
struct OpenPlay {
    play: Play,
    options: PlayOptions,
    /// It has no frames, and its script may go on past the steps that were played.
    timeline: Timeline,
}

impl AppPlayer {
    /// `None` for an agent that is no app.
    pub fn new(agent: &AgentFile, options: &HostOptions) -> Option<AppPlayer> {
        Some(AppPlayer {
            app: agent.app.clone()?,
            launcher: Launcher::new(agent.clone(), options.clone()),
            agent: agent.clone(),
            open: None,
            inputs: Snapshot::default(),
            on_load: None,
        })
    }

    /// What the last play read or looked for, even if it failed.
    pub fn files(&self) -> Vec<PathBuf> {
        self.inputs.files().cloned().collect()
    }

    pub fn on_load(&mut self, listener: FileListener) {
        self.on_load = Some(listener);
    }

    /// Starts the next play's process ahead of time, where there is no interpreter to fork.
    pub fn warm_up(&mut self) {
        if self.app.framework.is_ok() {
            self.launcher.warm_up();
        }
    }

    /// Makes the next play start the app again.
    pub fn start_afresh(&mut self) {
        self.open = None;
    }

    /// If the script only adds steps to the last one, and no file has changed, only those steps are played.
    /// It stops at the first reply's end past `last_step`.
    pub fn play(
        &mut self,
        script: Arc<Script>,
        last_step: usize,
        options: &PlayOptions,
        cancel: &Cancel,
    ) -> Result<Timeline, Problem> {
        let started = SystemTime::now();
        let last = self.open.take();
        let mut open = match last
            .filter(|open| open.can_go_on_to(&script, options) && self.inputs.is_current())
        {
            Some(open) => open,
            None => self.open(&script, options, cancel, started)?,
        };
        open.timeline.script = script.clone();
        open.play.host.heed(cancel);
        let is_one_reply = |step: &Step, next: &Step| {
            next.same_reply
                && [step, next]
                    .iter()
                    .all(|step| step.action.kind().is_the_models())
        };
        for steps in script.steps[open.play.played.len() - 1..].chunk_by(is_one_reply) {
            if open.play.played.len() > last_step.saturating_add(1) {
                break;
            }
            open.play.step(steps);
            if cancel.is_set() {
                return Err(Problem::cancelled());
            }
        }
        self.note_files(&open.play, started);
        let timeline = Timeline {
            files: self.files(),
            ..open.timeline.clone()
        };
        let timeline = frames::of(&mut open.play, timeline, &self.agent.slug);
        self.open = Some(open);
        Ok(timeline)
    }

    fn open(
        &mut self,
        script: &Arc<Script>,
        options: &PlayOptions,
        cancel: &Cancel,
        started: SystemTime,
    ) -> Result<OpenPlay, Problem> {
        // Files are read before the app reads them, so that a save during the load leaves a play that looks old.
        let known = self
            .files()
            .into_iter()
            .chain(Config::candidates(self.agent.folder()));
        self.inputs = Snapshot::of(known.chain([self.agent.file.clone()]));
        let config = Config::nearest(self.agent.folder())?.for_agent(&self.agent.slug);
        let app =
            App::of(&self.agent.file, self.app.name.clone()).unwrap_or_else(|| self.app.clone());
        let load = Load {
            app: Some(AppLoad {
                name: app.name,
                setup: app.setup,
                state: script.opening.state.clone(),
                run_tools: options.run_code && self.agent.runs_tools,
            }),
            ..Load::of(
                &self.agent,
                &script.opening,
                options.today.unwrap_or_else(today),
                self.launcher.options.timeout,
            )
        };
        let timeline = Timeline {
            agent_file: self.agent.file.clone(),
            config: Arc::new(config),
            today: load.call.today,
            ..Timeline::default()
        };

        let framework = self.app.framework.clone()?;
        let file = self.agent.file.clone();
        let failed = |fault: Fault| {
            let problem = fault.into_problem(Rule::LoadFailed);
            if problem.file.is_some() {
                problem
            } else {
                problem.at(&file, None)
            }
        };
        let mut play = Play::new(self.launcher.launch(cancel).map_err(failed)?, framework);
        let opened = play.open(load);
        self.note_files(&play, started);
        opened.map_err(failed)?;
        if let Some(listener) = &self.on_load {
            listener(&self.files(), started);
        }
        Ok(OpenPlay {
            play,
            options: options.clone(),
            timeline,
        })
    }

    fn note_files(&mut self, play: &Play, started: SystemTime) {
        for file in &play.files {
            let is_code =
                file.extension().is_some_and(|ending| ending == "py") || node_app::is_source(file);
            let has_changed = changed_at(file).is_some_and(|time| time >= started);
            match self.inputs.get(file) {
                // What the app read is not known, so the next play starts over.
                None if has_changed && is_code => self.inputs.set(file, None),
                None => self.inputs.take(file),
                // If data that a tool writes counted as a change, each play would set off the next.
                Some(_) if has_changed && !is_code && play.has_run_a_tool() => {
                    self.inputs.take(file)
                }
                Some(_) => {}
            }
        }
    }
}

impl OpenPlay {
    /// Whether playing this script from its start would give the steps so far.
    fn can_go_on_to(&self, script: &Script, options: &PlayOptions) -> bool {
        let ours = &self.timeline.script;
        let (played, today) = (self.play.played.len() - 1, self.timeline.today);
        let is_alike = |(old, new): (&Step, &Step)| old.plays_like(new);
        *options == self.options
            && script.opening.as_played(today) == ours.opening.as_played(today)
            && script.steps.len() >= played
            && ours.steps[..played].iter().zip(&script.steps).all(is_alike)
            // A reply that the app has had cannot grow.
            && script.steps.get(played).is_none_or(|next| !next.same_reply)
    }
}
