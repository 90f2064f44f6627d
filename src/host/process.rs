//! Starts and ends a host's process.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, kill_process_group, setsid, waitpid};

/// The descriptor on which a host finds its socket. It is far from any that an agent might print to.
pub const SOCKET_FD: i32 = 198;

pub enum Program {
    Command(Box<Command>),
    /// Work for a fork of this process, which saves loading the binary again. There must be no other thread.
    Fork(Box<dyn FnOnce() -> io::Result<()>>),
}

/// It has a session of its own and so no terminal: not even `/dev/tty` reaches the screen.
pub struct Process {
    pid: Pid,
    /// The host's standard input. When that ends, even by SIGKILL, the host exits.
    lifeline: Option<PipeWriter>,
    status: Option<WaitStatus>,
}

impl Process {
    pub fn start(program: Program, socket: OwnedFd, printer: PipeWriter) -> io::Result<Process> {
        let (stdin, lifeline) = io::pipe()?;
        let pid = match program {
            Program::Command(mut command) => {
                command
                    .stdin(stdin)
                    .stdout(printer.try_clone()?)
                    .stderr(printer)
                    .env("TZ", "UTC");
                let mapping = FdMapping {
                    parent_fd: socket,
                    child_fd: SOCKET_FD,
                };
                command
                    .fd_mappings(vec![mapping])
                    .map_err(io::Error::other)?;
                // SAFETY: `setsid` is a bare system call, which is allowed between fork and exec.
                unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
                command.spawn()?.id() as i32
            }
            // SAFETY: with one thread, no lock is held across the fork.
            Program::Fork(work) => match unsafe { libc::fork() } {
                0 => {
                    drop(lifeline);
                    let work = std::panic::AssertUnwindSafe(|| {
                        settle_in(&stdin, &socket, &printer).and_then(|()| work())
                    });
                    let code = if matches!(std::panic::catch_unwind(work), Ok(Ok(()))) {
                        0
                    } else {
                        2
                    };
                    std::process::exit(code)
                }
                pid => pid,
            },
        };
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
        match self.wait(WaitOptions::empty()) {
            Ok(status) => match status.and_then(WaitStatus::exit_status) {
                Some(code) => format!("exit status {code}"),
                None => format!(
                    "signal {}",
                    status
                        .and_then(WaitStatus::terminating_signal)
                        .unwrap_or_default()
                ),
            },
            Err(error) => error.to_string(),
        }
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

/// Gives a fork what a command would start with.
fn settle_in(stdin: &PipeReader, socket: &OwnedFd, printer: &PipeWriter) -> io::Result<()> {
    setsid()?;
    std::env::set_current_dir("/")?;
    let printer = printer.as_raw_fd();
    for (from, to) in [
        (stdin.as_raw_fd(), 0),
        (printer, 1),
        (printer, 2),
        (socket.as_raw_fd(), SOCKET_FD),
    ] {
        // SAFETY: the fork never returns to the code that owned the descriptors which this replaces.
        if unsafe { libc::dup2(from, to) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let names = std::env::vars_os()
        .map(|(name, _)| name)
        .filter(|name| !name.as_encoded_bytes().contains(&b'='));
    // SAFETY: a fork has one thread.
    unsafe {
        names.for_each(|name| std::env::remove_var(name));
        std::env::set_var("TZ", "UTC");
    }
    Ok(())
}

pub fn kill_group(leader: i32) {
    if let Some(leader) = Pid::from_raw(leader.max(0)).filter(|leader| !leader.is_init()) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}
