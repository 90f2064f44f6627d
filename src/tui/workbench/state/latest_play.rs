//! The call as the worker last played it, what the last save changed, and which job is under way.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::base::{Cancel, Problem};
use crate::billing::Overrides;
use crate::review::coverage::Coverage;
use crate::timeline::Timeline;
use crate::tui::scene::Scene;
use crate::tui::workbench::worker::{Inputs, Job, JobResult, SourceTexts};

/// A play that takes longer than this is said to be under way. A quicker one would only flicker.
const SLOW: Duration = Duration::from_millis(150);
/// Editors write a file in several steps. Changes closer together than this are one edit.
const ONE_EDIT: Duration = Duration::from_millis(100);

pub struct LatestPlay {
    /// The last play that opened. With a `failure`, it is stale.
    pub scene: Option<Arc<Scene>>,
    pub failure: Option<Problem>,
    /// The agent is not loaded, as the user has not yet said that its code may run.
    pub needs_permission: bool,
    /// The last timeline in which every view rendered.
    pub last_whole: Option<Arc<Timeline>>,
    pub sources: Arc<SourceTexts>,
    /// What the marks of the last save are drawn against.
    pub before_edit: BeforeEdit,
    pub coverage: Option<Coverage>,
    /// How many files are watched, or why they have to be polled.
    pub watching: Result<usize, String>,
    /// The user has been asked about the `confirm` tools that are held now.
    pub has_asked_to_confirm: bool,

    // These three go into each job's `Inputs`.
    pub saves: u64,
    pub reruns: u64,
    pub confirmations: u64,

    jobs: mpsc::Sender<Job>,
    latest_job: u64,
    /// Jobs before this one were for another agent or call.
    first_job: u64,
    latest_inputs: Option<(Inputs, Cancel)>,
    busy_since: Option<Instant>,
    last_save: Option<Instant>,
    /// How things stood when the latest run of saves began. It becomes `before_edit` if they changed a word.
    before_saves: BeforeEdit,
}

#[derive(Default)]
pub struct BeforeEdit {
    pub timeline: Option<Arc<Timeline>>,
    pub sources: Arc<SourceTexts>,
}

impl LatestPlay {
    pub fn new(jobs: mpsc::Sender<Job>) -> LatestPlay {
        LatestPlay {
            scene: None,
            failure: None,
            needs_permission: false,
            last_whole: None,
            sources: Arc::default(),
            before_edit: BeforeEdit::default(),
            coverage: None,
            watching: Ok(0),
            has_asked_to_confirm: false,
            saves: 0,
            reruns: 0,
            confirmations: 0,
            jobs,
            latest_job: 0,
            first_job: 0,
            latest_inputs: None,
            busy_since: None,
            last_save: None,
            before_saves: BeforeEdit::default(),
        }
    }

    /// Forgets the scene, as another call is being opened.
    pub fn start_over(&mut self) {
        self.scene = None;
        self.failure = None;
        self.last_whole = None;
        self.needs_permission = false;
        self.has_asked_to_confirm = false;
        self.clear_edit_marks();
        self.first_job = self.latest_job + 1;
    }

    pub fn clear_edit_marks(&mut self) {
        self.before_edit = BeforeEdit::default();
        self.before_saves = BeforeEdit::default();
    }

    /// The line of source that the problem points at.
    pub fn line_of(&self, problem: &Problem) -> Option<&str> {
        self.line_at(problem.file.as_ref()?, problem.line?)
    }

    pub fn line_at(&self, file: &Path, line: u32) -> Option<&str> {
        let index = line.checked_sub(1)?;
        Some(self.sources.get(file)?.lines().nth(index as usize)?.trim())
    }

    pub fn is_busy(&self) -> bool {
        self.busy_since.is_some()
    }

    /// When the play under way counts as slow.
    pub fn slow_at(&self) -> Option<Instant> {
        self.busy_since.map(|since| since + SLOW)
    }

    pub fn is_slow(&self) -> bool {
        self.slow_at().is_some_and(|at| at <= Instant::now())
    }

    pub fn is_latest(&self, job: u64) -> bool {
        job == self.latest_job
    }

    /// Whether these inputs need a new play, and not only a new bill.
    pub fn is_new_play(&self, inputs: &Inputs) -> bool {
        self.latest_inputs
            .as_ref()
            .is_none_or(|(latest, _)| !latest.play_alike(inputs))
    }

    /// Sends the worker a job, and cancels the one under way if it is of no more use.
    pub fn request(
        &mut self,
        inputs: Inputs,
        overrides: Overrides,
        cursor: usize,
        wants_coverage: bool,
    ) {
        if self.is_new_play(&inputs) {
            self.coverage = None;
            if let Some((_, outdated)) = self.latest_inputs.take() {
                outdated.set();
            }
        }
        let (_, cancel) = self
            .latest_inputs
            .get_or_insert_with(|| (inputs.clone(), Cancel::default()));
        self.latest_job += 1;
        self.busy_since.get_or_insert_with(Instant::now);
        let _ = self.jobs.send(Job {
            id: self.latest_job,
            inputs,
            overrides,
            cursor,
            wants_coverage,
            cancel: cancel.clone(),
        });
    }

    pub fn note_save(&mut self) {
        let starts_an_edit = self.last_save.is_none_or(|last| last.elapsed() > ONE_EDIT);
        if starts_an_edit {
            self.before_saves = BeforeEdit {
                timeline: self.last_whole.clone(),
                sources: self.sources.clone(),
            };
        }
        self.last_save = Some(Instant::now());
        self.saves += 1;
    }

    pub fn wait_for_permission(&mut self) {
        self.start_over();
        self.busy_since = None;
        self.needs_permission = true;
    }

    pub fn take(&mut self, outcome: JobResult) {
        let is_partial = outcome.scene.as_ref().is_ok_and(|scene| scene.is_partial());
        if self.is_latest(outcome.job) && !is_partial {
            self.busy_since = None;
        }
        // What a file held halfway through a save is not worth an error on the screen.
        let is_passing_error = outcome.scene.is_err() && outcome.saves != self.saves;
        if outcome.job < self.first_job || is_passing_error {
            return;
        }
        self.needs_permission = false;
        if !Arc::ptr_eq(&self.sources, &outcome.sources)
            && outcome.sources != self.before_saves.sources
        {
            self.before_edit.sources = self.before_saves.sources.clone();
        }
        self.sources = outcome.sources;
        match outcome.scene {
            Ok(scene) => self.take_scene(scene),
            Err(problem) => self.failure = Some(problem),
        }
    }

    fn take_scene(&mut self, scene: Arc<Scene>) {
        let timeline = &scene.timeline;
        // Step by step, a timeline can only be held against one of the same call.
        for kept in [
            &mut self.before_saves.timeline,
            &mut self.before_edit.timeline,
            &mut self.last_whole,
        ] {
            kept.take_if(|kept| !Arc::ptr_eq(&kept.script, &timeline.script));
        }
        // A save that changes no word leaves the marks of the one before it.
        if let Some(before) = &self.before_saves.timeline
            && reads_differently(before, timeline)
        {
            self.before_edit.timeline = Some(before.clone());
        }
        if !scene.has_stale_frame && !scene.is_partial() {
            self.last_whole = Some(timeline.clone());
        }
        if scene.held.is_empty() {
            self.has_asked_to_confirm = false;
        }
        self.failure = None;
        self.scene = Some(scene);
    }
}

fn reads_differently(one: &Timeline, other: &Timeline) -> bool {
    if other.continues(one) {
        return false;
    }
    let differs = |step: usize| {
        let [then, now] = [one, other].map(|timeline| &timeline.frames[step].blocks);
        !one.resent(step).eq(other.resent(step))
            || one
                .resent(step)
                .any(|part| !then[part].same_words(&now[part]))
    };
    (0..one.frames.len().min(other.frames.len())).any(differs)
}
