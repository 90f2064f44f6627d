//! Asks for the call to be played again, and takes in what comes back.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::Workbench;
use super::seen::Main;
use super::worker::{Inputs, Job, Message, Outcome, Sources};
use crate::base::Problem;
use crate::call::{PlayOptions, Timeline};
use crate::check::coverage::Coverage;
use crate::files::config::Config;
use crate::host::Cancel;
use crate::tui::scene::Scene;

/// A play that takes longer than this is said to be under way. A quicker one would only flicker.
const SLOW: Duration = Duration::from_millis(150);
/// Editors write a file in several steps. Changes closer together than this are one edit.
const ONE_EDIT: Duration = Duration::from_millis(100);

pub struct Replay {
    /// The last play that opened. With a `failure`, it is stale.
    pub scene: Option<Arc<Scene>>,
    pub failure: Option<Problem>,
    /// The last timeline in which every view rendered.
    pub last_whole: Option<Arc<Timeline>>,
    /// The same call before the latest save.
    pub before_edit: Option<Arc<Timeline>>,
    pub config: Config,
    pub sources: Arc<Sources>,
    pub coverage: Option<Coverage>,
    pub watching: Result<usize, String>,
    pub reruns: u64,

    jobs: mpsc::Sender<Job>,
    latest_job: u64,
    /// Jobs before this one were for another agent or call.
    first_job: u64,
    asked: Option<(Inputs, Cancel)>,
    busy_since: Option<Instant>,
    saves: u64,
    last_save: Option<Instant>,
    /// The call as it was when the latest run of saves began.
    before_saves: Option<Arc<Timeline>>,
}

impl Replay {
    pub fn new(jobs: mpsc::Sender<Job>) -> Replay {
        Replay {
            scene: None,
            failure: None,
            last_whole: None,
            before_edit: None,
            config: Config::default(),
            sources: Arc::default(),
            coverage: None,
            watching: Ok(0),
            reruns: 0,
            jobs,
            latest_job: 0,
            first_job: 0,
            asked: None,
            busy_since: None,
            saves: 0,
            last_save: None,
            before_saves: None,
        }
    }

    /// Forgets the scene, as another call is being opened.
    pub fn start_over(&mut self) {
        (self.scene, self.failure, self.last_whole) = (None, None, None);
        self.clear_edit_marks();
        self.first_job = self.latest_job + 1;
    }

    pub fn clear_edit_marks(&mut self) {
        (self.before_edit, self.before_saves) = (None, None);
    }

    /// When the play under way counts as slow.
    pub fn slow_at(&self) -> Option<Instant> {
        self.busy_since.map(|since| since + SLOW)
    }

    pub fn is_slow(&self) -> bool {
        self.slow_at().is_some_and(|at| at <= Instant::now())
    }

    fn take(&mut self, outcome: Outcome) {
        if outcome.job == self.latest_job {
            self.busy_since = None;
        }
        // What a file held halfway through a save is not worth an error on the screen.
        if outcome.job < self.first_job || outcome.scene.is_err() && outcome.saves != self.saves {
            return;
        }
        self.sources = outcome.sources;
        self.failure = outcome.scene.as_ref().err().cloned();
        let Ok(scene) = outcome.scene else { return };
        let is_other_call =
            |timeline: &mut Arc<Timeline>| !Arc::ptr_eq(&timeline.script, &scene.timeline.script);
        // A save that changes no word leaves the marks of the one before it.
        if self
            .before_saves
            .as_ref()
            .is_some_and(|before| reads_differently(before, &scene.timeline))
        {
            self.before_edit = self.before_saves.clone();
        }
        self.before_saves.take_if(is_other_call);
        self.before_edit.take_if(is_other_call);
        self.last_whole.take_if(is_other_call);
        if !scene.timeline.frames.iter().any(|frame| frame.stale) {
            self.last_whole = Some(scene.timeline.clone());
        }
        (self.scene, self.config) = (Some(Arc::new(scene)), outcome.config);
    }
}

fn reads_differently(one: &Timeline, other: &Timeline) -> bool {
    one.frames.iter().zip(&other.frames).any(|(one, other)| {
        one.resent != other.resent
            || one
                .resent
                .iter()
                .any(|name| !one.blocks[*name].same_words(&other.blocks[*name]))
    })
}

impl Workbench {
    pub(super) fn play(&mut self) {
        let Some(agent) = self.agent.clone() else {
            return;
        };
        let is_sandboxed = agent.is_sandboxed();
        let replay = &mut self.replay;
        let options = PlayOptions {
            run_code: self.options.run_code && (is_sandboxed || self.is_trusted),
            every_channel: self.main == Main::Channels,
            ..self.options.clone()
        };
        let (call, script) = (self.draft.call.clone(), self.draft.script.clone());
        let inputs = Inputs {
            agent,
            call,
            script,
            options,
            saves: replay.saves,
            reruns: replay.reruns,
        };
        let cancel = match replay.asked.take() {
            Some((asked, cancel)) if asked.play_alike(&inputs) => cancel,
            outdated => {
                outdated.inspect(|(_, cancel)| cancel.set());
                replay.coverage = None;
                // Coverage runs every call's tools, which only a key press may do outside the sandbox.
                self.shows_coverage &= is_sandboxed;
                Cancel::default()
            }
        };
        replay.asked = Some((inputs.clone(), cancel.clone()));
        replay.latest_job += 1;
        replay.busy_since.get_or_insert_with(Instant::now);
        let job = Job {
            id: replay.latest_job,
            inputs,
            wishes: self.wishes.clone(),
            wants_coverage: self.shows_coverage,
            cancel,
        };
        let _ = replay.jobs.send(job);
    }

    pub(super) fn take_messages(&mut self, messages: Vec<Message>) {
        let mut files_changed = false;
        for message in messages {
            match message {
                Message::Played(outcome) => self.replay.take(*outcome),
                Message::Covered { job, coverage } if job == self.replay.latest_job => {
                    self.replay.coverage = Some(coverage)
                }
                Message::Covered { .. } => {}
                Message::Watching(watching) => self.replay.watching = watching,
                Message::FilesChanged => files_changed = true,
                Message::Coloured(colours) => self.seen.source.colours = colours,
            }
        }
        if files_changed {
            self.follow_files();
        }
    }

    pub(super) fn follow_files(&mut self) {
        let replay = &mut self.replay;
        if replay
            .last_save
            .replace(Instant::now())
            .is_none_or(|last| last.elapsed() > ONE_EDIT)
        {
            replay.before_saves = replay.last_whole.clone();
        }
        replay.saves += 1;
        self.draft.reload();
        if self.draft.is_unsaved && self.draft.changed_on_disk() {
            self.say("The call's file changed on disk. Your unsaved steps are kept.");
        }
        self.cursor = self.cursor.min(self.draft.script.steps.len());
        self.play();
    }
}
