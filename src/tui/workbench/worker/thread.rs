//! The worker's loop. The newest job wins.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use super::coverage;
use super::job::{Inputs, Job, JobResult, Mailbox, SourceTexts, WorkerMessage};
use crate::agent::call::PlayOptions;
use crate::agent::host::{HostOptions, on_a_deep_stack};
use crate::base::{Problem, limits};
use crate::billing::{Counter, Overrides};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::files::project;
use crate::files::read::read_text;
use crate::files::trust::Permission;
use crate::files::watch::Watcher;
use crate::review::coverage::Coverage;
use crate::simulate::Simulator;
use crate::tui::scene::Scene;
use crate::tui::shell::guarded;

/// With fewer steps than this after the cursor, a first screen without them would only flicker.
const STEPS_WORTH_WAITING_LESS: usize = 10;

struct Worker {
    mailbox: Mailbox,
    hosts: HostOptions,
    /// The simulator adds to it in the middle of a play.
    watcher: Rc<RefCell<Watcher>>,
    has_tokenizer: Arc<AtomicBool>,
    simulator: Option<Simulator>,
    /// The project that the user is being asked about for the first time.
    unasked: Option<PathBuf>,
    /// The counts of [`Inputs`] that the simulator has been told of.
    reruns: u64,
    confirmations: u64,
    /// The last scene, which the next one goes on from.
    scene: Option<Arc<Scene>>,
    /// Kept until the screen has let go of it, so that it is freed here, where no key waits.
    scene_before: Option<Arc<Scene>>,
    sources: Arc<SourceTexts>,
    /// The count of saves and the files that `sources` was read for.
    sources_read_for: (u64, Vec<PathBuf>),
    /// Kept so that a new model or layout does not play the other calls again.
    other_calls: Option<(Inputs, Coverage)>,
}

pub fn start(hosts: HostOptions, poll: bool, mailbox: Mailbox) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let has_tokenizer = Arc::<AtomicBool>::default();
    let loaded = has_tokenizer.clone();
    std::thread::spawn(move || {
        Counter::load_tokenizer();
        loaded.store(true, Ordering::Relaxed);
    });
    let work = move || {
        let watchers_mailbox = mailbox.clone();
        let watcher = Watcher::new(poll, move || {
            watchers_mailbox.post(WorkerMessage::FilesChanged)
        });
        let mut worker = Worker {
            mailbox,
            hosts,
            watcher: Rc::new(RefCell::new(watcher)),
            has_tokenizer,
            simulator: None,
            unasked: None,
            reruns: 0,
            confirmations: 0,
            scene: None,
            scene_before: None,
            sources: Arc::default(),
            sources_read_for: Default::default(),
            other_calls: None,
        };
        while let Ok(first) = jobs.recv() {
            let job = jobs.try_iter().last().unwrap_or(first);
            if let Err(problem) = guarded(|| worker.work(&job)) {
                worker.post(&job, Err(problem));
            }
        }
    };
    std::thread::spawn(|| on_a_deep_stack(work));
    sender
}

impl Worker {
    fn work(&mut self, job: &Job) {
        let started = SystemTime::now();
        let Inputs {
            agent,
            permission,
            options,
            ..
        } = &job.inputs;
        // Every way to a project's code leads through here.
        let permission = if agent.is_sandboxed() {
            Permission::Run
        } else {
            *permission
        };
        if permission == Permission::NotAsked {
            self.simulator = None;
            self.unasked = Some(agent.root.clone());
            self.mailbox
                .post(WorkerMessage::NeedsPermission { job: job.id });
            return self.watch(job, Config::candidates(agent.folder()), started);
        }
        let options = PlayOptions {
            run_code: options.run_code && permission.runs_tools(),
            ..options.clone()
        };

        let mut simulator = self.take_simulator(&job.inputs);
        // A play may never end, and the save that mends it must still be seen.
        let known = with_the_call(job, simulator.files());
        self.watcher.borrow_mut().add(&known, started);
        // The prompt is shown while the tokenizer loads, and its bill follows.
        if !self.has_tokenizer.load(Ordering::Relaxed) {
            self.show(&mut simulator, job, &options, None);
        }
        self.show_the_cursors_step(&mut simulator, job, &options);
        let scene = self.show(&mut simulator, job, &options, Some(&job.overrides));
        if !job.cancel.is_set() {
            self.watch(job, simulator.files(), started);
            simulator.warm_up();
        }
        self.simulator = Some(simulator);
        if let Some(scene) = scene
            && job.wants_coverage
        {
            self.cover(job, &options, &scene);
        }
    }

    fn take_simulator(&mut self, inputs: &Inputs) -> Simulator {
        let mut simulator = match self.simulator.take() {
            Some(kept) if *kept.agent() == inputs.agent => kept,
            _ => self.new_simulator(&inputs.agent),
        };
        if self.reruns != inputs.reruns {
            simulator.forget_outcomes();
        }
        if self.confirmations != inputs.confirmations {
            simulator.confirm_again();
        }
        self.reruns = inputs.reruns;
        self.confirmations = inputs.confirmations;
        simulator
    }

    fn new_simulator(&mut self, agent: &AgentFile) -> Simulator {
        let mut simulator = Simulator::new(agent.clone(), self.hosts.clone());
        // Only the first yes for a project is known to come before any of its tools has run here.
        if self.unasked.take().as_ref() != Some(&agent.root) {
            simulator.hold_confirm_tools();
        }
        let watcher = self.watcher.clone();
        simulator.on_load(Box::new(move |files, read_at| {
            watcher.borrow_mut().add(files, read_at)
        }));
        simulator
    }

    /// After a save an app plays every step again, so those up to the cursor go to the screen ahead of the rest.
    fn show_the_cursors_step(
        &mut self,
        simulator: &mut Simulator,
        job: &Job,
        options: &PlayOptions,
    ) {
        let script = &job.inputs.script;
        if job.inputs.saves == self.sources_read_for.0
            || script.steps.len() < job.cursor + STEPS_WORTH_WAITING_LESS
        {
            return;
        }
        let start = simulator.simulate_app(
            script,
            job.cursor + 1,
            options,
            Some(&job.overrides),
            &job.cancel,
        );
        if let Some(Ok(start)) = start.filter(|_| !job.cancel.is_set()) {
            self.read_sources(job, simulator.files());
            self.post(job, Ok(Arc::new(Scene::new(start))));
        }
    }

    /// Simulates the call and sends it to the screen, unless the job is cancelled meanwhile.
    fn show(
        &mut self,
        simulator: &mut Simulator,
        job: &Job,
        options: &PlayOptions,
        overrides: Option<&Overrides>,
    ) -> Option<Arc<Scene>> {
        if job.cancel.is_set() {
            return None;
        }
        let simulation =
            simulator.simulate(job.inputs.script.clone(), options, overrides, &job.cancel);
        if job.cancel.is_set() {
            return None;
        }
        let scene =
            simulation.map(|simulation| Arc::new(Scene::after(self.scene.as_deref(), simulation)));
        self.read_sources(job, simulator.files());
        self.post(job, scene.clone());
        self.scene_before = std::mem::replace(&mut self.scene, scene.ok());
        self.scene.clone()
    }

    /// Reads nothing if no file has changed, so that an added step does not pay for the call's file.
    fn read_sources(&mut self, job: &Job, files: Vec<PathBuf>) {
        let wanted = (job.inputs.saves, with_the_call(job, files));
        if wanted == self.sources_read_for {
            return;
        }
        let mut sources = SourceTexts::new();
        for file in &wanted.1 {
            if let Ok(text) = read_text(file, limits::SOURCE) {
                sources.insert(file.clone(), text.into());
            }
        }
        self.sources = Arc::new(sources);
        self.sources_read_for = wanted;
    }

    fn post(&self, job: &Job, scene: Result<Arc<Scene>, Problem>) {
        self.mailbox.post(WorkerMessage::Played(JobResult {
            job: job.id,
            saves: job.inputs.saves,
            scene,
            sources: self.sources.clone(),
        }));
    }

    fn watch(&mut self, job: &Job, files: Vec<PathBuf>, read_at: SystemTime) {
        let mut files = with_the_call(job, files);
        let count = files.iter().filter(|file| file.is_file()).count();
        if job.wants_coverage {
            let calls = project::call_files(&job.inputs.agent);
            // Their folders too, where a new call would turn up.
            files.push(job.inputs.agent.folder().join("calls"));
            files.extend(
                calls
                    .iter()
                    .filter_map(|call| Some(call.parent()?.to_owned())),
            );
            files.extend(calls);
        }
        let watching = self.watcher.borrow_mut().watch(&files, read_at);
        self.mailbox
            .post(WorkerMessage::Watching(watching.map(|()| count)));
    }

    fn cover(&mut self, job: &Job, options: &PlayOptions, scene: &Scene) {
        let others = match self.other_calls.take() {
            Some((inputs, coverage)) if inputs.play_alike(&job.inputs) => Some(coverage),
            _ => coverage::of_other_calls(job, options, &self.hosts),
        };
        let Some(mut coverage) = others else { return };
        self.other_calls = Some((job.inputs.clone(), coverage.clone()));
        coverage.add(&scene.timeline);
        self.mailbox.post(WorkerMessage::Covered {
            job: job.id,
            coverage,
        });
    }
}

fn with_the_call(job: &Job, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    files.extend(job.inputs.call.iter().map(|call| call.path.clone()));
    files
}
