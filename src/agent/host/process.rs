//! Starts and ends a host's process.

use std::io::{self, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, kill_process_group, setsid, waitpid};

/// The descriptor on which a host finds its socket. It is far from any that an agent might print to.
pub const SOCKET_FD: i32 = 198;
/// Where the TSX sandbox finds its cache of packages.
pub const CACHE_FD: i32 = 199;

/// A cold start of an interpreter, or of a large SDK, is no fault of the agent's, so `--timeout` does not bound it.
pub const BOOT_PATIENCE: Duration = Duration::from_secs(60);

/// It has a session of its own and so no terminal: not even `/dev/tty` reaches the screen.
pub struct Process {
    pid: Pid,
    /// The host's standard input. When that ends, even by SIGKILL, the host exits.
    lifeline: Option<PipeWriter>,
    status: Option<WaitStatus>,
}

impl Process {
    pub fn start(
        mut command: Command,
        socket: OwnedFd,
        cache: Option<OwnedFd>,
        printer: PipeWriter,
        spawn: impl FnOnce(&mut Command) -> io::Result<Child>,
    ) -> io::Result<Process> {
        let (stdin, lifeline) = io::pipe()?;
        command
            .stdin(stdin)
            .stdout(printer.try_clone()?)
            .stderr(printer)
            .env("TZ", "UTC");
        let mut mappings = vec![FdMapping {
            parent_fd: socket,
            child_fd: SOCKET_FD,
        }];
        mappings.extend(cache.map(|parent_fd| FdMapping {
            parent_fd,
            child_fd: CACHE_FD,
        }));
        command.fd_mappings(mappings).map_err(io::Error::other)?;
        // SAFETY: `setsid` is a bare system call, which is allowed between fork and exec.
        unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
        let pid = spawn(&mut command)?.id() as i32;
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
        Ok(Process {
            pid,
            lifeline: Some(lifeline),
            status: None,
        })
    }

    pub fn is_running(&mut self) -> bool {
        self.lifeline.is_some() && matches!(self.wait(WaitOptions::NOHANG), Ok(None))
    }

    /// Kills the process and all that it started, and does not wait for the system to clear them away.
    pub fn kill(&mut self) {
        if self.lifeline.take().is_some() {
            kill_group(self.pid.as_raw_pid());
        }
    }

    /// Kills it, and says how it ended.
    pub fn end(&mut self) -> String {
        self.kill();
        let status = self.wait(WaitOptions::empty());
        how_it_ended(
            status.map(|status| ExitStatus::from_raw(status.map_or(0, WaitStatus::as_raw))),
        )
    }

    fn wait(&mut self, options: WaitOptions) -> io::Result<Option<WaitStatus>> {
        if self.status.is_none() {
            self.status = rustix::io::retry_on_intr(|| waitpid(Some(self.pid), options))?
                .map(|(_, status)| status);
        }
        Ok(self.status)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// In the words of the protocol's `exited`.
pub fn how_it_ended(waited: io::Result<ExitStatus>) -> String {
    match waited {
        Ok(status) => match status.code() {
            Some(code) => format!("exit status {code}"),
            None => format!("signal {}", status.signal().unwrap_or_default()),
        },
        Err(error) => error.to_string(),
    }
}

/// Such as "not found" or "permission denied".
pub fn why_it_did_not_start(error: &io::Error) -> String {
    error.kind().to_string().replace("entity ", "")
}

/// Such as "cannot run `ruby` (not found)", with the remedy if it is the program that is at fault.
pub fn cannot_start(program: &Path, error: &io::Error, remedy: &str) -> String {
    let program = program.display();
    match error.get_ref() {
        Some(own_words) => format!("cannot run `{program}`: {own_words}"),
        None => {
            let why = why_it_did_not_start(error);
            format!("cannot run `{program}` ({why}): {remedy}")
        }
    }
}

pub fn kill_group(leader: i32) {
    if let Some(leader) = Pid::from_raw(leader.max(0)).filter(|leader| !leader.is_init()) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

/// A host runs in another folder, where a relative path would mean something else. A bare name is looked for on PATH.
pub fn from_any_folder(program: &Path) -> PathBuf {
    match std::path::absolute(program) {
        Ok(absolute) if program.components().count() > 1 => absolute,
        _ => program.to_owned(),
    }
}

pub fn node_program() -> PathBuf {
    let named = std::env::var_os("CUTLINE_NODE").filter(|name| !name.is_empty());
    from_any_folder(Path::new(&named.unwrap_or("node".into())))
}
