//! One child process, and the socket that cutline talks to it over.
//!
//! The process may hang, flood its output or die at any moment. So nothing here blocks: one loop sends,
//! receives and drains what it prints, and looks up at the deadline and the cancellation in between.

use std::io::{ErrorKind, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::process::Process;
use super::protocol::{Answer, HostRequest};
use super::tsx::outside;
use crate::base::{Cancel, limits};

/// How much of what an agent prints during one answer is kept.
pub const MOST_PRINTED: usize = 64 * 1024;
pub const REST_NOT_KEPT: &str = "… and more, which is not kept";
/// How often a wait looks up to see whether it is still wanted.
const GLANCE: Duration = Duration::from_millis(5);

/// Why a host gave no answer.
#[derive(Debug)]
pub enum NoAnswer {
    Ended,
    TimedOut,
    Cancelled,
    Garbled(String),
}

/// A host's process, its socket, and what it has printed.
pub struct Wire {
    pub process: Process,
    socket: UnixStream,
    output: Option<PipeReader>,
    received: Vec<u8>,
    printed: Vec<u8>,
}

impl Wire {
    /// `cache` is a file that the process shares with those before and after it.
    pub fn start(
        command: Command,
        cache: Option<OwnedFd>,
        spawn: impl FnOnce(&mut Command) -> std::io::Result<Child>,
    ) -> std::io::Result<Wire> {
        let (socket, theirs) = UnixStream::pair()?;
        let (output, printer) = std::io::pipe()?;
        let process = Process::start(command, theirs.into(), cache, printer, spawn)?;
        socket.set_nonblocking(true)?;
        rustix::io::ioctl_fionbio(&output, true)?;
        Ok(Wire {
            process,
            socket,
            output: Some(output),
            received: Vec::new(),
            printed: Vec::new(),
        })
    }

    pub fn ask(
        &mut self,
        request: &HostRequest,
        patience: Duration,
        cancel: &Cancel,
    ) -> Result<Answer, NoAnswer> {
        let mut deadline = Instant::now() + patience;
        let mut line = serde_json::to_vec(request);
        loop {
            let mut unsent = line.map_err(|error| NoAnswer::Garbled(error.to_string()))?;
            unsent.push(b'\n');
            let answer = self.exchange(&unsent, deadline, cancel)?;
            let Some(question) = &answer.question else {
                return Ok(answer);
            };
            // The sandbox cannot look at its own time limit while it waits.
            let asked = Instant::now();
            line = serde_json::to_vec(&outside::reply_to(question));
            deadline += asked.elapsed();
        }
    }

    /// Sends `unsent`, and gives the next line that is not blank.
    pub fn exchange(
        &mut self,
        mut unsent: &[u8],
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Answer, NoAnswer> {
        let mut searched = 0;
        loop {
            if !unsent.is_empty() {
                match self.socket.write(unsent) {
                    Ok(sent) => unsent = &unsent[sent..],
                    Err(error) if is_temporary(&error) => {}
                    Err(_) => unsent = &[],
                }
            }
            while let Some(found) = memchr::memchr(b'\n', &self.received[searched..]) {
                let line: Vec<u8> = self.received.drain(..=searched + found).collect();
                searched = 0;
                if line.len() > 1 {
                    return serde_json::from_slice(&line)
                        .map_err(|error| NoAnswer::Garbled(error.to_string()));
                }
            }
            searched = self.received.len();
            if searched > limits::ANSWER.bytes {
                self.received = Vec::new();
                return Err(NoAnswer::Garbled(format!(
                    "it is {}",
                    limits::ANSWER.refusal()
                )));
            }
            if cancel.is_set() {
                return Err(NoAnswer::Cancelled);
            }
            if Instant::now() > deadline {
                return Err(NoAnswer::TimedOut);
            }
            self.receive(!unsent.is_empty())?;
        }
    }

    fn receive(&mut self, has_more_to_send: bool) -> Result<(), NoAnswer> {
        let wanted = if has_more_to_send {
            PollFlags::IN | PollFlags::OUT
        } else {
            PollFlags::IN
        };
        let mut watched = vec![PollFd::new(&self.socket, wanted)];
        watched.extend(
            self.output
                .as_ref()
                .map(|output| PollFd::new(output, PollFlags::IN)),
        );
        let _ = poll(&mut watched, Timespec::try_from(GLANCE).ok().as_ref());
        let has_printed = watched
            .get(1)
            .is_some_and(|output| !output.revents().is_empty());

        if has_printed {
            self.read_printed();
        }
        let mut buffer = [0; 64 * 1024];
        match self.socket.read(&mut buffer) {
            Ok(0) => return Err(NoAnswer::Ended),
            Ok(count) => self.received.extend(&buffer[..count]),
            Err(error) if is_temporary(&error) => {}
            Err(_) => return Err(NoAnswer::Ended),
        }
        Ok(())
    }

    /// One read, which is as much as is kept, so that a process that never stops printing cannot hold us here.
    fn read_printed(&mut self) {
        let Some(output) = &mut self.output else {
            return;
        };
        let mut buffer = [0; MOST_PRINTED];
        match output.read(&mut buffer) {
            Ok(0) => self.output = None,
            Ok(count) => self
                .printed
                .extend(&buffer[..count.min(MOST_PRINTED - self.printed.len())]),
            Err(_) => {}
        }
    }

    pub fn take_printed(&mut self) -> Vec<String> {
        // The process may have printed and then answered, or died, since the pipe was last looked at.
        self.read_printed();
        let printed = std::mem::take(&mut self.printed);
        let cut = (printed.len() == MOST_PRINTED).then(|| REST_NOT_KEPT.to_owned());
        String::from_utf8_lossy(&printed)
            .lines()
            .map(str::to_owned)
            .chain(cut)
            .collect()
    }
}

fn is_temporary(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_printed_after_the_last_wait_is_taken_too() {
        let mut command = Command::new("echo");
        command.arg("last words");
        let mut wire = Wire::start(command, None, Command::spawn).unwrap();
        while wire.process.is_running() {
            std::thread::yield_now();
        }
        assert_eq!(wire.take_printed(), ["last words"]);
    }
}
