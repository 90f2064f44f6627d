//! Gives each play a fresh host, as soon as can be.

use std::cell::RefCell;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_setfl};

use super::Host;
use super::built_in::BuiltIn;
use super::child::ChildHost;
use super::gates::Gatekeeper;
use super::interpreter::Interpreters;
use super::network::Network;
use super::process::BOOT_PATIENCE;
use super::protocol::{Answer, Fault, HostRequest};
use super::serve::SERVE;
use super::tsx::PackageCache;
use super::wire::Wire;
use crate::base::{Cancel, limits};
use crate::files::agent::{AgentFile, Runtime};
use crate::files::bounds::OUTSIDE;

/// How agents are run: by which programs, for how long, and with which rights.
#[derive(Clone, Debug)]
pub struct HostOptions {
    pub interpreters: Interpreters,
    pub timeout: Duration,
    pub isolation: Isolation,
    /// Run TSX agents on Node, whatever `cutline.toml` says.
    pub node: bool,
    /// Give agents outside the sandbox the network and the real keys.
    pub network: bool,
}

/// Where the built-in hosts run.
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
            node: false,
            network: false,
        }
    }
}

impl HostOptions {
    /// The agent as `--node` and `--network` make it run.
    pub fn apply_to(&self, mut agent: AgentFile) -> AgentFile {
        if self.node {
            agent.runtime = Runtime::Node;
        }
        agent.has_network = self.network;
        agent
    }
}

/// Starts hosts for one agent, and keeps what makes the next start quicker.
pub struct Launcher {
    agent: AgentFile,
    pub options: HostOptions,
    /// An interpreter that forks for each play, or a copy of the binary for one play.
    waiting: Option<Rc<RefCell<Wire>>>,
    /// Where the TSX sandbox keeps compiled packages between plays.
    package_cache: Option<File>,
    /// An interpreter's. The host on Node has one of its own.
    network: Network,
}

impl Launcher {
    pub fn new(agent: AgentFile, options: HostOptions) -> Self {
        Launcher {
            network: Network::new(agent.has_network),
            agent,
            options,
            waiting: None,
            package_cache: None,
        }
    }

    /// Starts the next play's process now, so that it is ready when the play is. It runs none of
    /// the user's code until then, but loads an app's packages. A failure shows at the launch.
    pub fn warm_up(&mut self) {
        if BuiltIn::for_agent(&self.agent).is_some() && self.options.isolation != Isolation::None {
            let _ = self.process(&Cancel::default());
        }
    }

    /// Only one host at a time: drop the last before launching the next.
    pub fn launch(&mut self, cancel: &Cancel) -> Result<Box<dyn Host>, Fault> {
        if self.agent.may_not_read(&self.agent.file) {
            return Err(Fault::new(format!(
                "the file that this links to is not read: {OUTSIDE}"
            )));
        }
        self.start_host(cancel).map(Gatekeeper::before)
    }

    fn start_host(&mut self, cancel: &Cancel) -> Result<Box<dyn Host>, Fault> {
        let built_in = BuiltIn::for_agent(&self.agent);
        if self.options.isolation == Isolation::None
            && let Some(built_in) = built_in
        {
            return built_in.start(PackageCache::default());
        }
        let wire = self.process(cancel)?;
        let forked = if built_in.is_some() {
            // The process is this host's alone, and another can be warmed up while it lives.
            self.waiting = None;
            None
        } else {
            Some(self.fork(&wire)?)
        };
        let timeout = self.patience();
        let host = Box::new(ChildHost::new(wire, forked, timeout, cancel.clone()));
        Ok(match built_in {
            Some(_) => host,
            None => self.network.report_for(host),
        })
    }

    /// An app times its own code, and leaves out the imports of its packages, which may be slow at any step.
    fn patience(&self) -> Duration {
        match self.agent.app {
            Some(_) => self.options.timeout + BOOT_PATIENCE,
            None => self.options.timeout,
        }
    }

    /// Has an interpreter fork a process for one play, and gives its id.
    fn fork(&mut self, interpreter: &RefCell<Wire>) -> Result<i32, Fault> {
        let patience = self.patience().max(Duration::from_secs(5));
        let answer = interpreter
            .borrow_mut()
            .ask(&HostRequest::Fork, patience, &Cancel::default());
        let Ok(Answer { pid: Some(pid), .. }) = answer else {
            self.waiting = None;
            return Err(Fault::new(
                "the interpreter could not start a process for the agent",
            ));
        };
        Ok(pid)
    }

    fn process(&mut self, cancel: &Cancel) -> Result<Rc<RefCell<Wire>>, Fault> {
        if let Some(wire) = &self.waiting
            && wire.borrow_mut().process.is_running()
        {
            return Ok(wire.clone());
        }
        self.waiting = None;
        let wire = match BuiltIn::for_agent(&self.agent) {
            Some(built_in) => self.copy_of_the_binary(&built_in).map_err(|error| {
                Fault::new(format!("cannot start a process for the agent: {error}"))
            })?,
            None => self
                .options
                .interpreters
                .boot(&self.agent, &self.network, cancel)?,
        };
        Ok(self.waiting.insert(Rc::new(RefCell::new(wire))).clone())
    }

    fn copy_of_the_binary(&mut self, host: &BuiltIn) -> std::io::Result<Wire> {
        // On Linux this stays the running binary even when its file is replaced by an upgrade.
        let program = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        };
        let mut command = Command::new(program);
        command.arg0("cutline").arg(SERVE).args(host.arguments());
        if self.agent.is_sandboxed() {
            command.env_clear().current_dir("/");
        }
        let cache = match host {
            BuiltIn::TsxSandbox => self.package_cache(),
            _ => None,
        };
        Wire::start(command, cache, Command::spawn)
    }

    /// With no folder for temporary files there is none, and each play compiles its packages.
    fn package_cache(&mut self) -> Option<OwnedFd> {
        if self.package_cache.is_none() {
            let file = tempfile::tempfile().ok()?;
            fcntl_setfl(&file, OFlags::APPEND).ok()?;
            self.package_cache = Some(file);
        }
        Some(self.package_cache.as_ref()?.try_clone().ok()?.into())
    }
}
