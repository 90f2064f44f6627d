//! One play's conversation with a host.
//!
//! It outlives a crash: a new process is told what the old one was told, and given its state.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::outcome_cache::{OutcomeCache, StepsHash};
use crate::agent::host::protocol::{Answer, Fault, FaultKind, HostRequest, Load, Render};
use crate::agent::host::{Host, Launcher};
use crate::base::{Cancel, Object, Problem};
use crate::timeline::{Description, LogLine};

/// Once failures have taken this many timeouts, later steps are not tried.
const TIMEOUTS_TO_LOSE: f64 = 1.5;

/// A play's host, and all that a new process must be told if that one dies.
pub struct HostSession {
    launcher: Rc<RefCell<Launcher>>,
    host: Option<Box<dyn Host>>,
    cancel: Cancel,
    /// A cancellation cut a step short, so its frame is wrong and the play cannot go on.
    pub was_interrupted: bool,
    load: HostRequest,
    derived_fields: Vec<String>,
    first_state: Object,

    /// What a new process must be told to catch up.
    told: Vec<HostRequest>,
    restore: Option<HostRequest>,
    /// A hash of the last render, and how much had been told by then, while the state has not changed since.
    last_render: Option<(u64, usize)>,

    /// A hook or a tool has really run.
    pub has_run_code: bool,
    /// The host's state came from another process.
    pub is_restored: bool,
    /// That state has been seen to render differently, so every later one is in doubt.
    pub has_lost_state: bool,
    /// The derived fields that came out differently at the latest restore.
    pub drifted_fields: Vec<String>,

    /// Time lost to failures. Views and tools have a budget each, so that a broken view never
    /// stops a tool.
    lost_rendering: Duration,
    lost_running: Duration,

    /// Where outcomes are kept and looked up, if running them twice would do harm.
    pub cache: Option<Rc<RefCell<OutcomeCache>>>,

    /// The code and data, and the templates, that the host has read or looked for.
    pub files: BTreeSet<PathBuf>,
    pub views: BTreeSet<PathBuf>,
    /// Gathered for the step at hand.
    pub log: Vec<LogLine>,
    pub problems: Vec<Problem>,
}

impl HostSession {
    pub fn new(launcher: Rc<RefCell<Launcher>>, load: Load, cancel: &Cancel) -> Self {
        HostSession {
            launcher,
            host: None,
            cancel: cancel.clone(),
            was_interrupted: false,
            load: HostRequest::Load(Box::new(load)),
            derived_fields: Vec::new(),
            first_state: Object::new(),
            told: Vec::new(),
            restore: None,
            last_render: None,
            has_run_code: false,
            is_restored: false,
            has_lost_state: false,
            drifted_fields: Vec::new(),
            lost_rendering: Duration::ZERO,
            lost_running: Duration::ZERO,
            cache: None,
            files: BTreeSet::new(),
            views: BTreeSet::new(),
            log: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Starts a host, and gives the agent's description and first state.
    pub fn load(&mut self) -> Result<(Description, Object), Fault> {
        let answer = self.launch()?;
        let answer = self.take_in(answer);
        if let Some(fault) = answer.error {
            return Err(fault);
        }
        let agent = answer
            .agent
            .ok_or_else(|| Fault::new("the host did not describe the agent"))?;
        agent.check_sizes()?;
        let derived = agent.fields.iter().filter(|field| field.derived);
        self.derived_fields = derived.map(|field| field.name.clone()).collect();
        self.first_state = answer.state.unwrap_or_default();
        Ok((*agent, self.first_state.clone()))
    }

    pub fn last_words(&self) -> Option<String> {
        self.log.iter().rev().find_map(|line| match line {
            LogLine::Printed(text) => Some(format!("it last printed: {text}")),
            LogLine::Did(_) => None,
        })
    }

    /// From now on, this is what stops the host in the middle of an answer.
    pub fn heed(&mut self, cancel: &Cancel) {
        self.cancel = cancel.clone();
        if let Some(host) = &mut self.host {
            host.heed(cancel);
        }
    }

    /// Tells the host something about the call. A host that has died hears it when it is replaced.
    pub fn tell(&mut self, request: HostRequest) -> Answer {
        let answer = match &mut self.host {
            Some(host) if host.is_alive() => host.ask(&request),
            _ => Answer::default(),
        };
        self.note_interruption();
        self.told.push(request);
        self.take_in(answer)
    }

    /// Moves the clock. Timers that a tool set may fire, so what they came to is recorded too.
    pub fn wait(&mut self, start: StepsHash, seconds: f64) -> Answer {
        let answer = self.tell(HostRequest::Wait { seconds });
        if let Some(outcome) = self.kept_outcome(start) {
            return self.replay(outcome);
        }
        if answer.state.is_some() {
            self.keep_outcome(start, &answer);
        }
        answer
    }

    pub fn set(&mut self, fields: Object, typed: bool) -> Answer {
        let answer = self.ask(&HostRequest::Set { fields, typed });
        self.take_in(answer)
    }

    /// Runs a hook or a tool, unless it has run for this start already.
    pub fn run(&mut self, start: StepsHash, request: &HostRequest) -> Answer {
        if let Some(outcome) = self.kept_outcome(start) {
            return self.replay(outcome);
        }
        if self.only_replays() {
            return Answer::default();
        }
        if let Err(fault) = self.get_ready(request) {
            return fault.into();
        }
        if self.cache.is_some() {
            // A body that may be writing to a real system is seen through, with the rest of its step.
            self.heed(&Cancel::default());
        }
        let answer = self.ask(request);
        self.has_run_code = true;
        self.keep_outcome(start, &answer);
        self.take_in(answer)
    }

    pub fn has_run(&self, start: StepsHash) -> bool {
        let cache = self.cache.as_ref();
        cache.is_some_and(|cache| cache.borrow().outcomes.answers.contains_key(&start))
    }

    pub fn render(&mut self) -> Answer {
        let answer = self.ask(&HostRequest::Render(Render::default()));
        self.last_render = text_hash(&answer).map(|hash| (hash, self.told.len()));
        self.take_in(answer)
    }

    /// A render that the call did not ask for, so what it prints is not logged.
    pub fn render_aside(&mut self, render: Render) -> Answer {
        let mut answer = self.ask(&HostRequest::Render(render));
        self.views.extend(answer.views.drain(..));
        answer
    }

    fn only_replays(&self) -> bool {
        self.cache
            .as_ref()
            .is_some_and(|cache| cache.borrow().is_borrowed)
    }

    fn kept_outcome(&self, start: StepsHash) -> Option<Answer> {
        self.cache
            .as_ref()?
            .borrow()
            .outcomes
            .answers
            .get(&start)
            .cloned()
    }

    fn keep_outcome(&mut self, start: StepsHash, outcome: &Answer) {
        if let Some(cache) = &self.cache {
            cache
                .borrow_mut()
                .outcomes
                .answers
                .insert(start, outcome.clone());
        }
    }

    /// Gives the agent the state that an earlier run left.
    fn replay(&mut self, mut outcome: Answer) -> Answer {
        if self.only_replays() {
            // It was other code that read these files, and it may have other fields.
            outcome.files.clear();
            outcome.views.clear();
            if let Some(state) = &mut outcome.state {
                let mut own = self.first_state.clone();
                for (name, value) in &mut own {
                    if let Some(recorded) = state.remove(name) {
                        *value = recorded;
                    }
                }
                *state = own;
            }
        }
        if let Some(restore) = self.restore_request(&outcome) {
            let restored = self.ask(&restore);
            self.is_restored = true;
            if !self.only_replays()
                && let Some((then, now)) = outcome.state.as_ref().zip(restored.state.as_ref())
            {
                self.drifted_fields.clone_from(&self.derived_fields);
                self.drifted_fields
                    .retain(|name| then.get(name) != now.get(name));
            }
            outcome.error = outcome.error.or(restored.error);
        }
        self.take_in(outcome)
    }

    fn ask(&mut self, request: &HostRequest) -> Answer {
        let started = Instant::now();
        let answer = match self.get_ready(request) {
            Ok(host) => host.ask(request),
            Err(fault) => fault.into(),
        };
        self.note_interruption();
        if answer
            .error
            .as_ref()
            .is_some_and(|fault| fault.kind != FaultKind::Meant)
        {
            *self.time_lost(request) += started.elapsed();
        }
        answer
    }

    /// A living host that is up to date, if the request is still worth making.
    fn get_ready(&mut self, request: &HostRequest) -> Result<&mut Box<dyn Host>, Fault> {
        if self.cancel.is_set() {
            self.was_interrupted = true;
            return Err(Fault::new("the play was cancelled"));
        }
        let budget = self
            .launcher
            .borrow()
            .options
            .timeout
            .mul_f64(TIMEOUTS_TO_LOSE);
        if *self.time_lost(request) > budget {
            return Err(Fault::new("not tried, as earlier steps hung or crashed"));
        }
        let needs_new_host = !self.has_living_host();
        if needs_new_host && let Some(fault) = self.launch()?.error {
            self.host = None;
            return Err(fault);
        }
        let host = self
            .host
            .as_mut()
            .ok_or_else(|| Fault::new("the agent's process has ended"))?;
        if needs_new_host {
            self.is_restored |= self.restore.is_some();
            let mut untold = &self.told[..];
            if let Some((restore, (hash, count))) = self.restore.as_ref().zip(self.last_render) {
                for request in untold[..count].iter().chain([restore]) {
                    host.ask(request);
                }
                untold = &untold[count..];
                // A render at a given time evaluates no gate, and a gate may be what ended the last process.
                let again = host.ask(&HostRequest::Render(Render {
                    later: Some(0.0),
                    ..Render::default()
                }));
                self.has_lost_state |= text_hash(&again) != Some(hash);
            }
            for request in untold.iter().chain(&self.restore) {
                host.ask(request);
            }
        }
        Ok(host)
    }

    fn time_lost(&mut self, request: &HostRequest) -> &mut Duration {
        match request {
            HostRequest::Render(_) => &mut self.lost_rendering,
            _ => &mut self.lost_running,
        }
    }

    fn has_living_host(&self) -> bool {
        self.host.as_ref().is_some_and(|host| host.is_alive())
    }

    fn note_interruption(&mut self) {
        self.was_interrupted |= self.cancel.is_set() && !self.has_living_host();
    }

    fn launch(&mut self) -> Result<Answer, Fault> {
        // An interpreter serves one host at a time.
        self.host = None;
        let host = self.launcher.borrow_mut().launch(&self.cancel)?;
        Ok(self.host.insert(host).ask(&self.load))
    }

    fn restore_request(&self, outcome: &Answer) -> Option<HostRequest> {
        let mut fields = outcome.state.clone()?;
        fields.retain(|name, _| !self.derived_fields.contains(name));
        Some(HostRequest::Restore {
            fields,
            snapshot: outcome.snapshot.clone(),
        })
    }

    /// Keeps what any answer may carry, and gives back the rest.
    fn take_in(&mut self, mut answer: Answer) -> Answer {
        self.files.extend(answer.files.drain(..));
        self.views.extend(answer.views.drain(..));
        self.log
            .extend(answer.printed.drain(..).map(LogLine::Printed));
        self.log.extend(answer.log.drain(..).map(LogLine::Did));
        for notice in answer.notices.drain(..) {
            self.problems.push(notice.fault.into_problem(notice.rule));
        }
        let is_load = answer.agent.is_some();
        if !is_load && let Some(restore) = self.restore_request(&answer) {
            if self.restore.as_ref() != Some(&restore) {
                self.last_render = None;
            }
            self.restore = Some(restore);
        }
        answer
    }
}

fn text_hash(render: &Answer) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    let texts = render
        .blocks
        .as_ref()
        .filter(|_| render.error.is_none())?
        .texts();
    texts.for_each(|text| text.hash(&mut hasher));
    Some(hasher.finish())
}
