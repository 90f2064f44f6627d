//! One play's conversation with a host. It outlives a crash: a new process is brought to where the old one was.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::LogLine;
use super::recording::Outcomes;
use crate::base::{Object, Problem};
use crate::host::protocol::{Answer, Description, Fault, FaultKind, Load, Render, Request};
use crate::host::{Cancel, Host, Launcher};

pub struct Session<'l> {
    launcher: &'l mut Launcher,
    host: Option<Box<dyn Host>>,
    pub cancel: Cancel,
    load: Request,
    derived: Vec<String>,

    /// What a new process must be told to catch up.
    told: Vec<Request>,
    restore: Option<Request>,

    /// Time lost to failures. Views and tools have a budget each, so that a broken view never stops a tool.
    lost_rendering: Duration,
    lost_running: Duration,

    recorded: Outcomes,
    replaying: Option<Arc<Outcomes>>,

    pub files: BTreeSet<PathBuf>,
    pub views: BTreeSet<PathBuf>,
    /// Gathered for the step at hand.
    pub log: Vec<LogLine>,
    pub problems: Vec<Problem>,
}

impl<'l> Session<'l> {
    pub fn new(launcher: &'l mut Launcher, load: Load, cancel: Cancel) -> Self {
        Session {
            launcher,
            host: None,
            cancel,
            load: Request::Load(Box::new(load)),
            derived: Vec::new(),
            told: Vec::new(),
            restore: None,
            lost_rendering: Duration::ZERO,
            lost_running: Duration::ZERO,
            recorded: Outcomes::new(),
            replaying: None,
            files: BTreeSet::new(),
            views: BTreeSet::new(),
            log: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn load(&mut self) -> Result<(Description, Object), Fault> {
        let answer = self.start()?;
        let answer = self.take_in(answer);
        let agent = match (answer.error, answer.agent) {
            (None, Some(agent)) => *agent,
            (fault, _) => {
                return Err(fault.unwrap_or(Fault::new("the host did not describe the agent")));
            }
        };
        agent.check_sizes()?;
        self.derived = agent
            .fields
            .iter()
            .filter(|field| field.derived)
            .map(|field| field.name.clone())
            .collect();
        Ok((agent, answer.state.unwrap_or_default()))
    }

    pub fn last_words(&self) -> Option<String> {
        self.log.iter().rev().find_map(|line| match line {
            LogLine::Printed(text) => Some(format!("it last printed: {text}")),
            LogLine::Did(_) => None,
        })
    }

    /// From now on, hooks and tools are answered from these outcomes and never run.
    pub fn replay(&mut self, outcomes: Arc<Outcomes>, cancel: Cancel) {
        self.replaying = Some(outcomes);
        self.cancel = cancel;
    }

    pub fn take_recorded(&mut self) -> Option<Outcomes> {
        self.replaying
            .is_none()
            .then(|| std::mem::take(&mut self.recorded))
    }

    /// Tells the host something about the call.
    pub fn tell(&mut self, request: Request) -> Answer {
        let answer = self
            .host
            .as_mut()
            .filter(|host| host.is_alive())
            .map(|host| host.ask(&request));
        self.told.push(request);
        self.take_in(answer.unwrap_or_default())
    }

    pub fn set(&mut self, fields: Object) -> Answer {
        let answer = self.ask(&Request::Set { fields });
        self.take_in(answer)
    }

    /// Runs a hook or a tool, or recalls what it came to.
    pub fn run(&mut self, step: usize, request: &Request) -> Answer {
        let Some(outcomes) = &self.replaying else {
            let answer = self.ask(request);
            if !self.launcher.agent.is_sandboxed() {
                self.recorded.insert(step, answer.clone());
            }
            return self.take_in(answer);
        };
        let Some(mut answer) = outcomes.get(&step).cloned() else {
            return Fault::new(
                "this did not run when the call was last played, and saving a view runs nothing",
            )
            .into();
        };
        if let Some(restore) = self.restore_request(&answer) {
            let restored = self.ask(&restore);
            answer.error = answer.error.or(restored.error);
        }
        self.take_in(answer)
    }

    pub fn render(&mut self) -> Answer {
        let answer = self.ask(&Request::Render(Render::default()));
        self.take_in(answer)
    }

    /// A render that the call did not ask for, so what it prints is not logged.
    pub fn render_aside(&mut self, render: Render) -> Answer {
        let mut answer = self.ask(&Request::Render(render));
        self.views.extend(answer.views.drain(..));
        answer
    }

    fn ask(&mut self, request: &Request) -> Answer {
        let is_render = matches!(request, Request::Render(_));
        let lost = if is_render {
            self.lost_rendering
        } else {
            self.lost_running
        };
        if lost > self.launcher.options.timeout.mul_f64(1.5) {
            return Fault::new("not tried, as earlier steps hung or crashed").into();
        }
        let started = Instant::now();
        let answer = self
            .living_host()
            .map_or_else(Answer::from, |host| host.ask(request));
        if answer
            .error
            .as_ref()
            .is_some_and(|fault| fault.kind != FaultKind::Meant)
        {
            *if is_render {
                &mut self.lost_rendering
            } else {
                &mut self.lost_running
            } += started.elapsed();
        }
        answer
    }

    fn start(&mut self) -> Result<Answer, Fault> {
        self.host = None;
        Ok(self
            .host
            .insert(self.launcher.launch(&self.cancel)?)
            .ask(&self.load))
    }

    fn living_host(&mut self) -> Result<&mut Box<dyn Host>, Fault> {
        let was_alive = self.host.as_ref().is_some_and(|host| host.is_alive());
        if !was_alive && let Some(fault) = self.start()?.error {
            self.host = None;
            return Err(fault);
        }
        let host = self
            .host
            .as_mut()
            .ok_or(Fault::new("the agent's process has ended"))?;
        for request in self.told.iter().chain(&self.restore).filter(|_| !was_alive) {
            host.ask(request);
        }
        Ok(host)
    }

    fn restore_request(&self, outcome: &Answer) -> Option<Request> {
        let own = outcome
            .state
            .as_ref()?
            .iter()
            .filter(|(name, _)| !self.derived.contains(name));
        let fields = own
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        Some(Request::Restore {
            fields,
            snapshot: outcome.snapshot.clone(),
        })
    }

    fn take_in(&mut self, mut answer: Answer) -> Answer {
        self.files.extend(answer.files.drain(..));
        self.views.extend(answer.views.drain(..));
        self.log
            .extend(answer.printed.drain(..).map(LogLine::Printed));
        self.log.extend(answer.log.drain(..).map(LogLine::Did));
        self.problems.extend(
            answer
                .notices
                .drain(..)
                .map(|notice| notice.fault.into_problem(notice.rule)),
        );
        if answer.agent.is_none() {
            self.restore = self.restore_request(&answer).or(self.restore.take());
        }
        answer
    }
}
