//! Plays calls off the screen's thread, and watches their files. The newest job wins.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use crate::base::{Problem, Rule, limits, words};
use crate::billing::{Counter, Wishes};
use crate::call::{PlayOptions, Timeline};
use crate::check::coverage::Coverage;
use crate::check::{CHECK_DATE, Simulator};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::files::project::{self, CallRef};
use crate::files::read::read_text;
use crate::files::watch::Watcher;
use crate::host::{Cancel, HostOptions, on_a_deep_stack};
use crate::script::Script;
use crate::tui::highlight::Colours;
use crate::tui::scene::Scene;
use crate::tui::shell::Waker;

/// All that a timeline is a function of.
#[derive(Clone)]
pub struct Inputs {
    pub agent: AgentFile,
    pub call: Option<CallRef>,
    pub script: Arc<Script>,
    pub options: PlayOptions,
    /// How many times the files have changed, and how many times the user has asked for hooks and tools to run again.
    pub saves: u64,
    pub reruns: u64,
}

pub struct Job {
    pub id: u64,
    pub inputs: Inputs,
    pub wishes: Wishes,
    pub wants_coverage: bool,
    pub cancel: Cancel,
}

/// The text of each file as the play read it.
pub type Sources = BTreeMap<PathBuf, Arc<str>>;

pub struct Outcome {
    pub job: u64,
    pub saves: u64,
    pub scene: Result<Scene, Problem>,
    pub config: Config,
    pub sources: Arc<Sources>,
}

pub enum Message {
    Played(Box<Outcome>),
    Covered {
        job: u64,
        coverage: Coverage,
    },
    /// How many files are watched, or why none can be.
    Watching(Result<usize, String>),
    FilesChanged,
    Coloured(Colours),
}

#[derive(Clone)]
pub struct Mailbox(pub mpsc::Sender<Message>, pub Waker);

impl Mailbox {
    pub fn post(&self, message: Message) {
        let _ = self.0.send(message);
        self.1.wake();
    }
}

struct Worker {
    mailbox: Mailbox,
    hosts: HostOptions,
    watcher: Watcher,
    has_tokenizer: Arc<AtomicBool>,
    simulator: Option<Simulator>,
    reruns: u64,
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
        let told = mailbox.clone();
        let watcher = Watcher::new(poll, move || told.post(Message::FilesChanged));
        let mut worker = Worker {
            mailbox,
            hosts,
            watcher,
            has_tokenizer,
            simulator: None,
            reruns: 0,
        };
        while let Ok(first) = jobs.recv() {
            let job = jobs.try_iter().last().unwrap_or(first);
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| worker.work(&job))) {
                let why = words::of_panic(&*panic);
                let problem = Problem::new(
                    Rule::LoadFailed,
                    format!("cutline itself failed: {}", why.unwrap_or("a panic")),
                );
                worker.simulator = None;
                worker.post(&job, Err(problem), Config::default(), Arc::default());
            }
        }
    };
    std::thread::spawn(|| on_a_deep_stack(work));
    sender
}

impl Inputs {
    pub fn play_alike(&self, other: &Inputs) -> bool {
        let flags = |inputs: &Inputs| {
            (
                inputs.saves,
                inputs.reruns,
                inputs.options.run_code,
                inputs.options.every_channel,
            )
        };
        self.agent == other.agent
            && self.call == other.call
            && Arc::ptr_eq(&self.script, &other.script)
            && flags(self) == flags(other)
    }
}

impl Worker {
    fn work(&mut self, job: &Job) {
        let started = SystemTime::now();
        let inputs = &job.inputs;
        let kept = self
            .simulator
            .take()
            .filter(|kept| *kept.agent() == inputs.agent);
        let mut simulator =
            kept.unwrap_or_else(|| Simulator::new(inputs.agent.clone(), self.hosts.clone()));
        if std::mem::replace(&mut self.reruns, inputs.reruns) != inputs.reruns {
            simulator.forget_outcomes();
        }
        // The prompt is shown while the tokenizer loads, and its bill follows.
        let has_tokenizer = self.has_tokenizer.load(Ordering::Relaxed);
        let mut timeline = self.show(&mut simulator, job, has_tokenizer.then_some(&job.wishes));
        if !has_tokenizer && timeline.is_some() {
            timeline = self.show(&mut simulator, job, Some(&job.wishes));
        }
        if !job.cancel.is_set() {
            let files = files_of(&simulator, job);
            let watching = self.watcher.watch(&files, started);
            let count = files.iter().filter(|file| file.is_file()).count();
            self.mailbox
                .post(Message::Watching(watching.map(|()| count)));
            simulator.warm_up();
        }
        self.simulator = Some(simulator);
        if let Some(timeline) = timeline.filter(|_| job.wants_coverage) {
            self.cover(job, &timeline);
        }
    }

    fn show(
        &self,
        simulator: &mut Simulator,
        job: &Job,
        wishes: Option<&Wishes>,
    ) -> Option<Arc<Timeline>> {
        let inputs = &job.inputs;
        let simulation =
            simulator.simulate(inputs.script.clone(), &inputs.options, wishes, &job.cancel);
        if job.cancel.is_set() {
            return None;
        }
        let texts = files_of(simulator, job).into_iter().filter_map(|file| {
            let text = read_text(&file, limits::SOURCE).ok()?;
            Some((file, text.into()))
        });
        let timeline = simulation
            .as_ref()
            .ok()
            .map(|simulation| simulation.timeline.clone());
        let config = timeline
            .as_ref()
            .map(|timeline| Config::clone(&timeline.config))
            .unwrap_or_default();
        self.post(
            job,
            simulation.map(Scene::new),
            config,
            Arc::new(texts.collect()),
        );
        timeline
    }

    fn post(
        &self,
        job: &Job,
        scene: Result<Scene, Problem>,
        config: Config,
        sources: Arc<Sources>,
    ) {
        self.mailbox.post(Message::Played(Box::new(Outcome {
            job: job.id,
            saves: job.inputs.saves,
            scene,
            config,
            sources,
        })));
    }

    fn cover(&self, job: &Job, timeline: &Timeline) {
        let inputs = &job.inputs;
        // A simulator of its own, so that the open call stays open.
        let mut simulator = Simulator::new(inputs.agent.clone(), self.hosts.clone());
        let options = PlayOptions {
            probe: false,
            every_channel: false,
            today: Some(CHECK_DATE),
            ..inputs.options.clone()
        };
        let mut coverage = Coverage::default();
        let others = project::calls(&inputs.agent)
            .into_iter()
            .filter(|(call, _)| Some(call) != inputs.call.as_ref());
        for script in others.filter_map(|(_, script)| script.ok()) {
            let other = simulator.simulate(Arc::new(script), &options, None, &job.cancel);
            if job.cancel.is_set() {
                return;
            }
            if let Ok(other) = other {
                coverage.add(&other.timeline);
            }
        }
        coverage.add(timeline);
        self.mailbox.post(Message::Covered {
            job: job.id,
            coverage,
        });
    }
}

fn files_of(simulator: &Simulator, job: &Job) -> Vec<PathBuf> {
    let mut files = simulator.files();
    files.extend(job.inputs.call.iter().map(|call| call.path.clone()));
    files
}
