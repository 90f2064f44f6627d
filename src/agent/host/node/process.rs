//! Starts the user's Node on our `boot.ts`, and exchanges lines with it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, kill_process};

use crate::agent::host::network::Network;
use crate::agent::host::process::{cannot_start, how_it_ended, node_program};
use crate::agent::host::protocol::Fault;
use crate::agent::host::tsx::our_javascript;
use crate::agent::host::wire::NoAnswer;
use crate::base::limits;

const OLDEST_NODE: u32 = 20;

/// Where `boot.ts` finds its socket. Node keeps the low descriptors from the programs that an agent starts.
const SOCKET_FD: i32 = 3;

/// How `--trace-sigint` starts the stack trace that it writes to standard error.
const TRACE_OPENING: &str = "KEYBOARD_INTERRUPT";
/// It is spent only on a Node that does not end, and must leave time to answer within `GRACE` in `child.rs`.
const TRACE_PATIENCE: Duration = Duration::from_millis(700);

/// It stays in our process group, so that whatever ends the host ends Node too.
pub struct NodeProcess {
    child: Child,
    socket: BufReader<UnixStream>,
    trace_lines: mpsc::Receiver<String>,
}

impl NodeProcess {
    pub fn start(folder: &Path, network: &Network) -> Result<NodeProcess, Fault> {
        let program = node_program();
        check_version(&program, folder)?;
        NodeProcess::spawn(&program, folder, network).map_err(|error| cannot_run(&program, &error))
    }

    fn spawn(program: &Path, folder: &Path, network: &Network) -> io::Result<NodeProcess> {
        let (socket, theirs) = UnixStream::pair()?;
        let (errors, error_writer) = io::pipe()?;
        let boot = our_javascript("node/boot.ts").unwrap_or_default();
        let mapping = FdMapping {
            parent_fd: theirs.into(),
            child_fd: SOCKET_FD,
        };
        let mut command = Command::new(program);
        command
            // Only `vm` modules let us link the user's files ourselves, and they warn that they are experimental.
            .args([
                "--experimental-vm-modules",
                "--no-warnings",
                "--trace-sigint",
            ])
            .args(["--input-type=module", "-e", &boot])
            .current_dir(folder)
            .env("TZ", "UTC")
            .stdin(Stdio::null())
            .stderr(error_writer)
            .fd_mappings(vec![mapping])
            .map_err(io::Error::other)?;
        let child = network.spawn(&mut command)?;
        let (trace, trace_lines) = mpsc::channel();
        std::thread::spawn(move || pass_errors_on(errors, &trace));
        Ok(NodeProcess {
            child,
            socket: BufReader::new(socket),
            trace_lines,
        })
    }

    /// A failure shows when the answer does not come.
    pub fn send(&mut self, message: &serde_json::Value) {
        let line = format!("{message}\n");
        let _ = self.socket.get_mut().write_all(line.as_bytes());
    }

    pub fn receive(&mut self, deadline: Instant) -> Result<String, NoAnswer> {
        let time_left = deadline.saturating_duration_since(Instant::now());
        // A timeout of zero is refused, and means that the time is up.
        let timeout = self.socket.get_ref().set_read_timeout(Some(time_left));
        timeout.map_err(|_| NoAnswer::TimedOut)?;
        let mut line = String::new();
        let mut limited = (&mut self.socket).take(limits::ANSWER.bytes as u64);
        match limited.read_line(&mut line) {
            Ok(_) if line.ends_with('\n') => Ok(line),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(NoAnswer::TimedOut),
            _ => Err(NoAnswer::Ended),
        }
    }

    /// Makes Node print where it is, which also ends it, and gives that stack trace.
    pub fn interrupt(&mut self) -> String {
        let _ = kill_process(Pid::from_child(&self.child), Signal::INT);
        let mut stack = String::new();
        while let Ok(line) = self.trace_lines.recv_timeout(TRACE_PATIENCE) {
            stack += &line;
            stack.push('\n');
        }
        stack
    }

    /// Kills it if it still runs, and says how it ended.
    pub fn end(&mut self) -> String {
        let _ = self.child.kill();
        how_it_ended(self.child.wait())
    }

    /// Waits until what it last wrote to standard error has been passed on.
    pub fn finish_printing(&mut self) {
        while self.trace_lines.recv_timeout(TRACE_PATIENCE).is_ok() {}
    }
}

impl Drop for NodeProcess {
    fn drop(&mut self) {
        self.end();
    }
}

/// Copies Node's standard error to ours, up to a stack trace that `interrupt` asked for.
fn pass_errors_on(errors: impl Read, trace: &mpsc::Sender<String>) {
    let mut is_tracing = false;
    for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line).into_owned();
        is_tracing |= line.starts_with(TRACE_OPENING);
        if is_tracing {
            let _ = trace.send(line);
        } else {
            let _ = writeln!(io::stderr(), "{line}");
        }
    }
}

/// Asked apart, as an old Node would fail on our flags or our syntax with no word of why.
fn check_version(program: &Path, folder: &Path) -> Result<(), Fault> {
    let output = Command::new(program)
        .arg("--version")
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| cannot_run(program, &error))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let version = printed.trim();
    let major = version
        .strip_prefix('v')
        .and_then(|numbers| numbers.split('.').next()?.parse::<u32>().ok());
    match major {
        Some(major) if major >= OLDEST_NODE => Ok(()),
        Some(_) => Err(unusable(program, &format!("it is Node {version}"))),
        None => Err(unusable(program, "it does not print a version of Node")),
    }
}

fn cannot_run(program: &Path, error: &io::Error) -> Fault {
    Fault::new(cannot_start(program, error, &remedy()))
}

fn unusable(program: &Path, why: &str) -> Fault {
    Fault::new(format!(
        "cannot run `{}` ({why}): {}",
        program.display(),
        remedy()
    ))
}

fn remedy() -> String {
    format!("install Node {OLDEST_NODE} or later, or name one with CUTLINE_NODE")
}
