//! Gives each play a fresh host, as soon as can be.

use std::cell::RefCell;
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use super::child::ChildHost;
use super::gates::Gatekeeper;
use super::interpreter::Interpreters;
use super::protocol::{Answer, Fault, Request};
use super::serve::SERVE;
use super::wire::Wire;
use super::{Cancel, Host, built_in};
use crate::base::limits;
use crate::files::agent::AgentFile;

#[derive(Clone, Debug)]
pub struct HostOptions {
    pub interpreters: Interpreters,
    pub timeout: Duration,
    pub isolation: Isolation,
}

/// Where TSX and Stof run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Isolation {
    /// In the caller's process, as a library has no binary to start.
    None,
    /// In a child that runs this binary.
    Child,
}

impl Default for HostOptions {
    fn default() -> Self {
        let timeout = Duration::from_secs_f64(limits::ANSWER_SECONDS);
        HostOptions {
            interpreters: Interpreters::default(),
            timeout,
            isolation: Isolation::None,
        }
    }
}

pub struct Launcher {
    pub agent: AgentFile,
    pub options: HostOptions,
    /// An interpreter that forks for each play, or a copy of the binary for one play.
    waiting: Option<Rc<RefCell<Wire>>>,
}

impl Launcher {
    pub fn new(agent: AgentFile, options: HostOptions) -> Self {
        Launcher {
            agent,
            options,
            waiting: None,
        }
    }

    /// Starts the next play's process now, so that it is ready when the play is. A failure shows at the launch.
    pub fn warm_up(&mut self) {
        if self.agent.is_sandboxed() && self.options.isolation != Isolation::None {
            let _ = self.process(&Cancel::default());
        }
    }

    /// Only one host at a time: drop the last before launching the next.
    pub fn launch(&mut self, cancel: &Cancel) -> Result<Box<dyn Host>, Fault> {
        self.start_host(cancel).map(Gatekeeper::before)
    }

    fn start_host(&mut self, cancel: &Cancel) -> Result<Box<dyn Host>, Fault> {
        if self.options.isolation == Isolation::None
            && let Some(host) = built_in(self.agent.language)
        {
            return Ok(host);
        }
        let wire = self.process(cancel)?;
        let forked = if self.agent.is_sandboxed() {
            // The process is this host's alone, and another can be warmed up while it lives.
            self.waiting = None;
            None
        } else {
            let answer = wire.borrow_mut().ask(
                &Request::Fork,
                self.options.timeout.max(Duration::from_secs(5)),
                &Cancel::default(),
            );
            let Ok(Answer { pid: Some(pid), .. }) = answer else {
                self.waiting = None;
                return Err(Fault::new(
                    "the interpreter could not start a process for the agent",
                ));
            };
            Some(pid)
        };
        Ok(Box::new(ChildHost::new(
            wire,
            forked,
            self.options.timeout,
            cancel.clone(),
        )))
    }

    fn process(&mut self, cancel: &Cancel) -> Result<Rc<RefCell<Wire>>, Fault> {
        if let Some(wire) = self
            .waiting
            .as_ref()
            .filter(|wire| wire.borrow_mut().process.is_running())
        {
            return Ok(wire.clone());
        }
        self.waiting = None;
        let wire = if self.agent.is_sandboxed() {
            self.copy_of_the_binary().map_err(|error| {
                Fault::new(format!("cannot start a process for the agent: {error}"))
            })?
        } else {
            self.options.interpreters.boot(&self.agent, cancel)?
        };
        Ok(self.waiting.insert(Rc::new(RefCell::new(wire))).clone())
    }

    fn copy_of_the_binary(&self) -> std::io::Result<Wire> {
        let language = self.agent.language;
        // On Linux this stays the running binary even when its file is replaced by an upgrade.
        let program = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        };
        let mut command = Command::new(program);
        std::os::unix::process::CommandExt::arg0(&mut command, "cutline");
        command
            .args([SERVE, language.into()])
            .env_clear()
            .current_dir("/");
        Wire::start(command)
    }
}
