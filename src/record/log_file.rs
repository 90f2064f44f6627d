//! The log, and the thread that appends to it.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use super::exchange::CapturedExchange;
use super::line;
use super::warnings::{WarningKind, Warnings};
use crate::base::Problem;
use crate::base::limits::{RECORDER_BACKLOG, TRACE_LINE};
use crate::files::read::io_problem;
use crate::log::records::is_record;

/// Prompts hold what callers said.
const OWNER_ONLY: u32 = 0o600;

/// A trace log that is open for appending.
pub struct LogFile {
    path: PathBuf,
    file: File,
    /// The file ends in the middle of a line, so the next one must start with a line end.
    is_mid_line: bool,
    warnings: Arc<Warnings>,
}

/// Takes exchanges to the writing thread, and never waits for it.
#[derive(Clone)]
pub struct Queue {
    sender: mpsc::Sender<CapturedExchange>,
    waiting_bytes: Arc<AtomicUsize>,
    /// The exchanges for which there was no room in it.
    dropped: Arc<AtomicUsize>,
    warnings: Arc<Warnings>,
}

/// How many exchanges reached the log, and how many could not be written.
#[derive(Clone, Copy, Default)]
pub struct LogCounts {
    pub logged: usize,
    pub lost: usize,
}

impl LogFile {
    pub fn open(path: &Path, warnings: Arc<Warnings>) -> Result<LogFile, Problem> {
        let failed = |error| io_problem(path, "cannot write the log", &error);
        let mut options = OpenOptions::new();
        let file = options
            .read(true)
            .append(true)
            .create(true)
            .mode(OWNER_ONLY)
            .open(path)
            .map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let mut is_mid_line = false;
        if metadata.is_file() && metadata.len() > 0 {
            if !starts_as_log(&file).map_err(failed)? {
                let message = "the file exists, and is not a log of one request a line";
                let problem = Problem::bad_file(path, None, message);
                return Err(problem.hint("give -o the name of a new file"));
            }
            let mut last = [0];
            file.read_at(&mut last, metadata.len() - 1)
                .map_err(failed)?;
            is_mid_line = &last != b"\n";
        }
        if metadata.is_file() {
            file.set_permissions(Permissions::from_mode(OWNER_ONLY))
                .map_err(failed)?;
        }
        Ok(LogFile {
            path: path.to_owned(),
            file,
            is_mid_line,
            warnings,
        })
    }

    /// The thread ends once every copy of the queue is gone, and returns its counts.
    pub fn write_in_background(mut self) -> (Queue, JoinHandle<LogCounts>) {
        let (sender, receiver) = mpsc::channel();
        let waiting_bytes = Arc::new(AtomicUsize::new(0));
        let dropped = Arc::new(AtomicUsize::new(0));
        let queue = Queue {
            dropped: dropped.clone(),
            sender,
            waiting_bytes: waiting_bytes.clone(),
            warnings: self.warnings.clone(),
        };
        let thread = std::thread::spawn(move || {
            let mut counts = LogCounts::default();
            for captured in receiver {
                if self.log(&captured) {
                    counts.logged += 1;
                } else {
                    counts.lost += 1;
                }
                waiting_bytes.fetch_sub(size_of_bodies(&captured), Ordering::Relaxed);
            }
            counts.lost += dropped.load(Ordering::Relaxed);
            counts
        });
        (queue, thread)
    }

    fn log(&mut self, captured: &CapturedExchange) -> bool {
        let line = line::of(captured);
        if let Some(fault) = line.fault {
            let message = format!(
                "a request's body {fault}; such requests are forwarded, and logged without it"
            );
            self.warnings.once(WarningKind::UnreadableBody, &message);
        }
        let appended = self.append(line.text);
        if let Err(error) = &appended {
            let problem = io_problem(&self.path, "cannot write the log", error);
            let message = format!("{problem}; requests are still forwarded");
            self.warnings.once(WarningKind::CannotWrite, &message);
        }
        appended.is_ok()
    }

    /// One write with no buffer, so that a recorder that is killed leaves whole lines.
    fn append(&mut self, mut line: String) -> io::Result<()> {
        if self.is_mid_line {
            line.insert(0, '\n');
        }
        line.push('\n');
        let length = self.file.metadata()?.len();
        let written = self.file.write_all(line.as_bytes());
        match written {
            Ok(()) => self.is_mid_line = false,
            // A full disk may have taken a part of the line.
            Err(_) => self.is_mid_line |= self.file.set_len(length).is_err(),
        }
        written
    }
}

impl Queue {
    pub fn send(&self, captured: CapturedExchange) {
        if self.waiting_bytes.load(Ordering::Relaxed) > RECORDER_BACKLOG.bytes {
            let message = format!(
                "some exchanges are not logged: the disk is slow, and they are {}",
                RECORDER_BACKLOG.refusal()
            );
            self.dropped.fetch_add(1, Ordering::Relaxed);
            return self.warnings.once(WarningKind::FallingBehind, &message);
        }
        self.waiting_bytes
            .fetch_add(size_of_bodies(&captured), Ordering::Relaxed);
        let _ = self.sender.send(captured);
    }
}

/// Appending to any other file, such as a call that `-o` names by mistake, would spoil it.
fn starts_as_log(file: &File) -> io::Result<bool> {
    let mut first = Vec::new();
    BufReader::new(file.take(TRACE_LINE.bytes as u64)).read_until(b'\n', &mut first)?;
    // A line of the recorder's own may have been cut short.
    Ok(first.starts_with(line::START) || is_record(&first))
}

fn size_of_bodies(captured: &CapturedExchange) -> usize {
    size_of::<CapturedExchange>() + captured.request.body.len() + captured.reply.body.len()
}
