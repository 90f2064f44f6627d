//! The terminal and the event loop, for any screen.
//!
//! One thread reads keys and draws, and sleeps until a key, a signal or a worker wakes it. So nothing runs while idle,
//! and nothing else reads the keyboard while an editor has it.

mod editor;
mod terminal;

use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyEventKind};
use ratatui::Frame;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGWINCH};

use self::terminal::Terminal;
use super::theme;
use crate::base::Problem;

/// The input reader finds nothing when it is given no time at all.
const AN_INSTANT: Duration = Duration::from_micros(20);
const FRAME: Duration = Duration::from_millis(16);

pub trait Screen {
    fn draw(&mut self, frame: &mut Frame);

    fn input(&mut self, event: &Event) -> Option<Effect>;

    /// Takes in what other threads have sent, and what time has brought.
    fn catch_up(&mut self) {}

    /// When `catch_up` is due even if nothing else happens.
    fn due(&self) -> Option<Instant> {
        None
    }

    fn effect_failed(&mut self, _why: String) {}
}

/// What only the owner of the terminal can do.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Edit(PathBuf, Option<u32>),
    Copy(String),
}

/// Wakes the event loop from another thread.
#[derive(Clone, Default)]
pub struct Waker(Option<Arc<UnixStream>>);

impl Waker {
    pub fn wake(&self) {
        if let Some(mut pipe) = self.0.as_deref() {
            // A full pipe will wake the loop anyway.
            let _ = pipe.write(&[0]);
        }
    }
}

pub fn need_a_terminal(instead: &str) -> Result<(), Problem> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        return Ok(());
    }
    Err(Problem::usage("this needs a terminal, and its input or output is not one").hint(instead))
}

/// Runs the screen until it quits or the process is told to end, and hands it back with the terminal restored.
pub fn run<S: Screen>(make: impl FnOnce(Waker) -> S) -> Result<S, Problem> {
    let failed = |error: io::Error| Problem::usage(format!("the terminal failed: {error}"));
    let (mut shell, waker) = Shell::new().map_err(failed)?;
    let mut screen = make(waker);
    shell.run(&mut screen).map_err(failed)?;
    Ok(screen)
}

struct Shell {
    woken: UnixStream,
    ending: Arc<AtomicBool>,
    interrupted: Arc<AtomicBool>,
    stopping: Arc<AtomicBool>,
}

impl Shell {
    fn new() -> io::Result<(Shell, Waker)> {
        let (woken, wake) = UnixStream::pair()?;
        woken.set_nonblocking(true)?;
        wake.set_nonblocking(true)?;
        let shell = Shell {
            woken,
            ending: Arc::default(),
            interrupted: Arc::default(),
            stopping: Arc::default(),
        };
        let flags = [
            (SIGTERM, &shell.ending),
            (SIGHUP, &shell.ending),
            (SIGINT, &shell.interrupted),
            (SIGTSTP, &shell.stopping),
        ];
        for (signal, flag) in flags {
            signal_hook::flag::register(signal, flag.clone())?;
        }
        for signal in [SIGTERM, SIGHUP, SIGINT, SIGTSTP, SIGCONT, SIGWINCH] {
            signal_hook::low_level::pipe::register(signal, wake.try_clone()?)?;
        }
        Ok((shell, Waker(Some(Arc::new(wake)))))
    }

    fn run(&mut self, screen: &mut impl Screen) -> io::Result<()> {
        let mut terminal = Terminal::enter()?;
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        while !self.ending.load(Ordering::Relaxed) && !self.interrupted.load(Ordering::Relaxed) {
            if self.stopping.swap(false, Ordering::Relaxed) {
                terminal.suspend()?;
            }
            screen.catch_up();
            terminal.draw(|frame| {
                screen.draw(frame);
                if !has_colour {
                    theme::remove_colour(frame.buffer_mut());
                }
            })?;
            if !event::poll(AN_INSTANT)? && !self.sleep(screen.due())? {
                break;
            }
            let started = Instant::now();
            while started.elapsed() < FRAME && event::poll(AN_INSTANT)? {
                let event = event::read()?;
                let is_release = event
                    .as_key_event()
                    .is_some_and(|key| key.kind == KeyEventKind::Release);
                match (!is_release).then(|| screen.input(&event)).flatten() {
                    Some(Effect::Quit) => return Ok(()),
                    Some(Effect::Suspend) => terminal.suspend()?,
                    Some(Effect::Copy(text)) => terminal.copy(&text)?,
                    Some(Effect::Edit(file, line)) => {
                        terminal
                            .lend(|| editor::open(&file, line))?
                            .unwrap_or_else(|why| screen.effect_failed(why));
                        // A Ctrl-C typed in the editor was meant for the editor.
                        self.interrupted.store(false, Ordering::Relaxed);
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// Waits for anything to happen. False if the terminal is gone.
    fn sleep(&mut self, due: Option<Instant>) -> io::Result<bool> {
        let stdin = io::stdin();
        let mut watched = [
            PollFd::new(&stdin, PollFlags::IN),
            PollFd::new(&self.woken, PollFlags::IN),
        ];
        let limit = due
            .and_then(|due| Timespec::try_from(due.saturating_duration_since(Instant::now())).ok());
        match poll(&mut watched, limit.as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let is_gone = watched[0]
            .revents()
            .intersects(PollFlags::HUP | PollFlags::ERR);
        let _ = self.woken.read(&mut [0; 4096]);
        Ok(!is_gone)
    }
}
