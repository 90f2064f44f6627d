//! Plays calls on one agent, and does no more work for the next than has changed since the last.

mod first_reads;
mod rehearsal;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use self::rehearsal::Views;
use super::PlayOptions;
use super::outcome_cache::{OutcomeCache, Outcomes};
use super::play::Play;
use super::session::HostSession;
use crate::agent::host::protocol::{Fault, Load};
use crate::agent::host::{HostOptions, Launcher};
use crate::agent::prompt::{Composer, Knowledge};
use crate::base::{Cancel, Problem, Rule};
use crate::files::agent::AgentFile;
use crate::files::config::Config;
use crate::files::snapshot::Snapshot;
use crate::files::watch::changed_at;
use crate::script::Script;
use crate::timeline::Timeline;

/// A file with another ending is data, which a tool may write to.
const CODE_ENDINGS: [&str; 13] = [
    "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "rb", "py", "erb", "jinja", "stof",
];

/// Hears of files that a play reads, with the time at which the play started.
pub type FileListener = Box<dyn Fn(&[PathBuf], SystemTime)>;

/// Plays scripts on one agent, and keeps the last play open for the steps that may be added.
pub struct Player {
    agent: AgentFile,
    launcher: Rc<RefCell<Launcher>>,
    /// The last play. Its host waits for another step.
    open: Option<Play>,
    cache: Rc<RefCell<OutcomeCache>>,
    /// For a rehearsal: the views as they were before a save.
    earlier_texts: BTreeMap<PathBuf, String>,
    /// The agent whose outcomes this one replays, to rehearse them on.
    lender: Option<Box<Player>>,
    /// Every file that the last play read or looked for.
    inputs: Snapshot,
    changed_data: BTreeSet<PathBuf>,
    on_load: Option<FileListener>,
    later: Option<f64>,
}

impl Player {
    pub fn new(agent: AgentFile, options: HostOptions) -> Player {
        let mut launcher = Launcher::new(agent.clone(), options);
        // An app is played by another player, which has its own launcher.
        if agent.app.is_none() {
            launcher.warm_up();
        }
        Player::with_launcher(agent, Rc::new(RefCell::new(launcher)))
    }

    fn with_launcher(agent: AgentFile, launcher: Rc<RefCell<Launcher>>) -> Player {
        Player {
            agent,
            launcher,
            earlier_texts: BTreeMap::new(),
            lender: None,
            open: None,
            cache: Rc::default(),
            inputs: Snapshot::default(),
            changed_data: BTreeSet::new(),
            on_load: None,
            later: None,
        }
    }

    pub fn agent(&self) -> &AgentFile {
        &self.agent
    }

    /// What the last play read or looked for, even if it failed. A change to any may change it.
    pub fn files(&self) -> Vec<PathBuf> {
        self.inputs.files().cloned().collect()
    }

    /// From now on, the listener hears of the agent's files once it has loaded, and before any view or tool runs.
    pub fn on_load(&mut self, listener: FileListener) {
        self.on_load = Some(listener);
    }

    /// Whether no file of the last play has changed since.
    pub fn is_current(&self) -> bool {
        self.inputs.is_current()
    }

    /// Makes the next plays open as if the clock were this many seconds on, and with other chance.
    pub fn open_later(&mut self, seconds: f64) {
        self.open = None;
        self.later = Some(seconds);
    }

    /// What hooks and tools outside the sandbox have come to.
    pub fn outcomes(&self) -> Outcomes {
        self.cache.borrow().lend(&self.agent)
    }

    /// Starts the next play's process ahead of time.
    pub fn warm_up(&mut self) {
        self.launcher.borrow_mut().warm_up();
    }

    /// Makes the next play run every hook and tool again, but for `confirm` tools that have run.
    pub fn forget_outcomes(&mut self) {
        self.open = None;
        self.cache.borrow_mut().forget_outcomes();
    }

    /// Lets the next play run the `confirm` tools that were held because they had run before.
    pub fn confirm_again(&mut self) {
        self.open = None;
        self.cache.borrow_mut().confirmations.allow_again();
    }

    pub fn hold_confirm_tools(&mut self) {
        self.cache.borrow_mut().confirmations.may_all_have_run = true;
    }

    /// Puts the outcomes of another play in the place of all hooks and tools outside the sandbox.
    pub fn run_nothing_but_replay(&mut self, outcomes: &Outcomes) {
        self.open = None;
        self.cache.replace(OutcomeCache::borrowed(outcomes.clone()));
    }

    /// Plays the script. If it only adds steps to the last one, and no file has changed, only those
    /// steps are played. The problem is one that kept the call from opening, or its cancellation.
    pub fn play(
        &mut self,
        script: Arc<Script>,
        options: &PlayOptions,
        cancel: &Cancel,
    ) -> Result<Timeline, Problem> {
        let started = SystemTime::now();
        let last = self.open.take();
        let last =
            last.filter(|play| play.can_go_on_to(&script, options) && self.inputs.is_current());
        let mut play = match last {
            Some(play) => play,
            None => self.open(&script, options, cancel, started)?,
        };
        let shorter = std::mem::replace(&mut play.timeline.script, script.clone());
        for step in &script.steps[play.steps_played()..] {
            if cancel.is_set() {
                break;
            }
            play.step(step, cancel);
        }
        self.note_files(&play.session, started);
        if play.session.has_run_code && play.session.cache.is_some() {
            let today = Some(play.timeline.today);
            let calls = &mut self.cache.borrow_mut().unrehearsed;
            calls.retain(|(known, _)| !Arc::ptr_eq(known, &shorter));
            calls.push((
                script.clone(),
                PlayOptions {
                    today,
                    ..options.clone()
                },
            ));
        }

        let timeline = Timeline {
            files: self.files(),
            changed_data: self.changed_data.iter().cloned().collect(),
            ..play.timeline.clone()
        };
        let is_whole = !play.session.was_interrupted && play.steps_played() == script.steps.len();
        if !play.session.was_interrupted {
            self.open = Some(play);
        }
        if is_whole {
            Ok(timeline)
        } else {
            Err(Problem::cancelled())
        }
    }

    /// Loads the agent in a new process, and plays step 0.
    fn open(
        &mut self,
        script: &Arc<Script>,
        options: &PlayOptions,
        cancel: &Cancel,
        started: SystemTime,
    ) -> Result<Play, Problem> {
        // Files are read before the host reads them, so that a save during the load leaves a play
        // that looks old, and never one that looks new.
        let mut known: BTreeSet<PathBuf> = self.inputs.files().cloned().collect();
        known.extend(self.cache.borrow().code.files().cloned());
        known.extend(self.cache.borrow().views.files().cloned());
        known.insert(self.agent.file.clone());
        let before_load = Snapshot::of(known);
        self.inputs = Snapshot::of(Config::candidates(self.agent.folder()));
        let own_file = before_load.get(&self.agent.file).cloned().flatten();
        self.inputs.set(&self.agent.file, own_file);
        let config = Config::nearest(self.agent.folder())?.for_agent(&self.agent.slug);

        self.rehearse_on_the_lender(script, options, cancel);
        let load = self.load_request(script, options);
        let today = load.call.today;
        let mut session = HostSession::new(self.launcher.clone(), load, cancel);
        let loaded = session.load();
        for file in session.files.iter().chain(&session.views) {
            if let Some(contents) = before_load.get(file) {
                self.inputs.set(file, contents.clone());
            }
        }
        let (description, state) = match loaded {
            Ok(loaded) => loaded,
            Err(fault) => {
                self.note_files(&session, started);
                return Err(self.load_problem(fault, &session));
            }
        };

        self.cache.borrow_mut().confirmations.start_play();
        let inline_view = description.inline_view.as_ref();
        if !self.cache.borrow_mut().follow(&before_load, inline_view) {
            self.changed_data.clear();
        }
        let views = Views::between(&self.cache.borrow().views, &before_load);
        if !self.cache.borrow().is_borrowed {
            self.cache.borrow_mut().has_other_sources = matches!(views, Views::Gone);
        }
        if let Views::Saved(earlier_texts) = views {
            let mut cache = self.cache.borrow_mut();
            cache.has_unrehearsed_reads |= !cache.outcomes.is_empty()
                && first_reads::has_any(&earlier_texts, &description, &cache.code);
            drop(cache);
            if !self.cache.borrow().unrehearsed.is_empty() {
                // An interpreter serves one host at a time.
                drop(session);
                self.rehearse_with(earlier_texts, cancel)?;
                return self.open(script, options, cancel, started);
            }
            self.cache.borrow_mut().forget_renders();
        }
        if options.run_code && !self.agent.is_sandboxed() {
            session.cache = Some(self.cache.clone());
        }

        let knowledge = Knowledge::find(
            &self.agent,
            options.knowledge.as_deref(),
            &config,
            description.knowledge.as_ref(),
            &mut |file| self.inputs.take(file),
        );
        let knowledge = knowledge.inspect_err(|_| self.note_files(&session, started))?;
        session.problems.extend(knowledge.note);
        if let Some(listener) = &self.on_load {
            let mut files = self.files();
            files.extend(session.files.union(&session.views).cloned());
            listener(&files, started);
        }

        let host_writes_static = self.agent.language.writes_static_blocks();
        let composer = Composer::new(
            &description,
            &config.wording,
            knowledge.page,
            host_writes_static,
        );
        let timeline = Timeline {
            agent: Arc::new(description),
            script: script.clone(),
            config: Arc::new(config),
            knowledge_file: knowledge.file,
            today,
            ..Timeline::default()
        };
        Ok(Play::open(
            session,
            self.agent.clone(),
            options.clone(),
            timeline,
            composer,
            state,
        ))
    }

    /// Takes in the files that the host has read since `started`.
    fn note_files(&mut self, session: &HostSession, started: SystemTime) {
        let mut cache = self.cache.borrow_mut();
        for file in session.files.union(&session.views) {
            let is_code = session.views.contains(file) || is_code(file);
            let is_new = self.inputs.get(file).is_none();
            let has_changed = if is_new {
                changed_at(file).is_some_and(|time| time >= started)
            } else {
                self.inputs.has_changed(file)
            };
            // If data that a tool writes counted as a change, each play would set off the next.
            let may_be_output = has_changed && !is_code && !self.agent.is_sandboxed();
            if may_be_output {
                self.changed_data.insert(file.clone());
            }
            if may_be_output || (is_new && !has_changed) {
                self.inputs.take(file);
            } else if is_new {
                // What the host read is not known, so the next play starts over.
                self.inputs.set(file, None);
            }

            let shapes_outcomes = session.cache.is_some() && session.files.contains(file);
            if shapes_outcomes && (may_be_output || cache.code.get(file).is_none()) {
                cache
                    .code
                    .set(file, self.inputs.get(file).cloned().flatten());
            }
        }
        let inline_view = cache.inline_view.as_ref().map(|view| view.file.clone());
        for file in session.views.iter().chain(&inline_view) {
            if session.cache.is_some() && !cache.is_borrowed && cache.views.get(file).is_none() {
                cache
                    .views
                    .set(file, self.inputs.get(file).cloned().flatten());
            }
        }
        if session.cache.is_some() && cache.code.get(&self.agent.file).is_none() {
            cache.code.set(
                &self.agent.file,
                self.inputs.get(&self.agent.file).cloned().flatten(),
            );
        }
    }

    fn load_problem(&self, fault: Fault, session: &HostSession) -> Problem {
        let mut problem = fault.into_problem(Rule::LoadFailed);
        problem.hint = problem.hint.or_else(|| session.last_words());
        if problem.file.is_none() {
            problem = problem.at(&self.agent.file, None);
        }
        problem
    }

    fn load_request(&self, script: &Script, options: &PlayOptions) -> Load {
        let today = options.today.unwrap_or_else(crate::base::today);
        let timeout = self.launcher.borrow().options.timeout;
        Load {
            later: self.later,
            earlier_texts: self.earlier_texts.clone(),
            ..Load::of(&self.agent, &script.opening, today, timeout)
        }
    }
}

fn is_code(file: &Path) -> bool {
    file.extension()
        .is_some_and(|own| CODE_ENDINGS.iter().any(|ending| own == *ending))
}
