//! Plays calls off the screen's thread, and watches their files. The newest job wins.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use crate::base::{Problem, Rule, limits, words};
use crate::billing::{Counter, Terms, Wishes};
use crate::call::{PlayOptions, Played, Player, Timeline};
use crate::check::CHECK_DATE;
use crate::check::coverage::Coverage;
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

struct Last {
    inputs: Inputs,
    played: Result<(Arc<Timeline>, Config), Problem>,
    sources: Arc<Sources>,
    coverage: Option<Coverage>,
}

struct Worker {
    mailbox: Mailbox,
    hosts: HostOptions,
    watcher: Watcher,
    has_tokenizer: Arc<AtomicBool>,
    counter: Counter,
    player: Option<Player>,
    last: Option<Last>,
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
            counter: Counter::default(),
            player: None,
            last: None,
        };
        while let Ok(first) = jobs.recv() {
            let job = jobs.try_iter().last().unwrap_or(first);
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| worker.work(&job))) {
                let why = words::of_panic(&*panic);
                let problem = Problem::new(
                    Rule::LoadFailed,
                    format!("cutline itself failed: {}", why.unwrap_or("a panic")),
                );
                (worker.player, worker.last) = (None, None);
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
        let mut read = None;
        if !self
            .last
            .as_ref()
            .is_some_and(|last| last.inputs.play_alike(&job.inputs))
        {
            let Played { outcome, mut files } = self.play(job);
            if job.cancel.is_set() {
                return;
            }
            files.extend(job.inputs.call.iter().map(|call| call.path.clone()));
            let texts = files.iter().filter_map(|file| {
                Some((file.clone(), read_text(file, limits::SOURCE).ok()?.into()))
            });
            let played = outcome.map(|(timeline, config)| (Arc::new(timeline), config));
            self.last = Some(Last {
                inputs: job.inputs.clone(),
                played,
                sources: Arc::new(texts.collect()),
                coverage: None,
            });
            read = Some(files);
        }
        self.show(job);
        if let Some(files) = read {
            let watching = self
                .watcher
                .watch(&files, started)
                .map(|()| files.iter().filter(|file| file.is_file()).count());
            self.mailbox.post(Message::Watching(watching));
            self.player.iter_mut().for_each(Player::warm_up);
        }
        if job.wants_coverage {
            self.cover(job);
        }
    }

    fn play(&mut self, job: &Job) -> Played {
        let inputs = &job.inputs;
        self.player
            .take_if(|player| *player.agent() != inputs.agent);
        let player = self
            .player
            .get_or_insert_with(|| Player::new(inputs.agent.clone(), self.hosts.clone()));
        if self.last.as_mut().is_some_and(|last| {
            std::mem::replace(&mut last.inputs.reruns, inputs.reruns) != inputs.reruns
        }) {
            player.forget_recording();
            self.last = None;
        }
        player.play(inputs.script.clone(), &inputs.options, &job.cancel)
    }

    fn show(&mut self, job: &Job) {
        let Some(Last {
            played, sources, ..
        }) = &self.last
        else {
            return;
        };
        let sources = sources.clone();
        let billable = played.clone().and_then(|(timeline, config)| {
            Ok((Terms::new(&job.wishes, &config)?, timeline, config))
        });
        let (terms, timeline, config) = match billable {
            Ok(billable) => billable,
            Err(problem) => return self.post(job, Err(problem), Config::default(), sources),
        };
        if !self.has_tokenizer.load(Ordering::Relaxed) {
            self.post(
                job,
                Ok(Scene::new(timeline.clone(), None)),
                config.clone(),
                sources.clone(),
            );
        }
        let ledger = terms.ledger(&timeline, &mut self.counter);
        self.post(job, Ok(Scene::new(timeline, Some(ledger))), config, sources);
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

    fn cover(&mut self, job: &Job) {
        let Some(Last {
            inputs,
            played: Ok((timeline, _)),
            coverage,
            ..
        }) = &mut self.last
        else {
            return;
        };
        if coverage.is_none() {
            // A player of its own, so that the open call's recording is kept.
            let mut player = Player::new(inputs.agent.clone(), self.hosts.clone());
            let options = PlayOptions {
                probe: false,
                every_channel: false,
                today: Some(CHECK_DATE),
                ..inputs.options.clone()
            };
            let mut all = Coverage::default();
            let others = project::calls(&inputs.agent)
                .into_iter()
                .filter(|(call, _)| Some(call) != inputs.call.as_ref());
            for script in others.filter_map(|(_, script)| script.ok()) {
                let played = player.play(Arc::new(script), &options, &job.cancel);
                if job.cancel.is_set() {
                    return;
                }
                played.outcome.iter().for_each(|(other, _)| all.add(other));
            }
            all.add(timeline);
            *coverage = Some(all);
        }
        self.mailbox.post(Message::Covered {
            job: job.id,
            coverage: coverage.clone().unwrap_or_default(),
        });
    }
}
