//! The event loop, for any screen.
//!
//! One thread reads keys and draws, and sleeps until a key, a signal or a worker wakes it. So nothing
//! runs while idle, and nothing else reads the keyboard while an editor has it.

use std::io::{self, IsTerminal, Read};
use std::ops::ControlFlow;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};

use super::editor;
use super::frontend::Shell;
use super::screen::{Effect, Screen};
use super::task::Waker;
use super::terminal::Terminal;
use crate::base::Problem;
use crate::tui::theme;

/// The input reader finds nothing when it is given no time at all.
const AN_INSTANT: Duration = Duration::from_micros(20);
/// A burst of keys is taken in for this long before the screen is drawn again.
const ONE_FRAME: Duration = Duration::from_millis(16);

pub fn need_a_terminal(instead: &str) -> Result<(), Problem> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        return Ok(());
    }
    Err(Problem::usage("this needs a terminal, and its input or output is not one").hint(instead))
}

/// Runs the screen until it quits or the process is told to end, and hands it back with the terminal restored.
pub fn run<S: Screen>(make: impl FnOnce(Waker) -> S) -> Result<S, Problem> {
    let failed = |error: io::Error| Problem::usage(format!("the terminal failed: {error}"));
    let (mut events, waker) = EventLoop::new().map_err(failed)?;
    let mut shell = Shell::new(make(waker));
    events.run(&mut shell).map_err(failed)?;
    Ok(shell.screen)
}

struct EventLoop {
    woken: UnixStream,
    told_to_end: Arc<AtomicBool>,
    /// By a signal that a key can send while an editor has the terminal.
    interrupted: Arc<AtomicBool>,
    told_to_suspend: Arc<AtomicBool>,
    /// While it is set, SIGTSTP stops the process at once.
    is_in_the_editor: Arc<AtomicBool>,
}

impl EventLoop {
    fn new() -> io::Result<(EventLoop, Waker)> {
        let (waker, woken) = Waker::pair()?;
        woken.set_nonblocking(true)?;
        let events = EventLoop {
            woken,
            told_to_end: Arc::default(),
            interrupted: Arc::default(),
            told_to_suspend: Arc::default(),
            is_in_the_editor: Arc::default(),
        };
        let flags = [
            (SIGTERM, &events.told_to_end),
            (SIGHUP, &events.told_to_end),
            (SIGINT, &events.interrupted),
            (SIGQUIT, &events.interrupted),
            (SIGTSTP, &events.told_to_suspend),
        ];
        for (signal, flag) in flags {
            signal_hook::flag::register(signal, flag.clone())?;
            waker.wake_on(signal)?;
        }
        signal_hook::flag::register_conditional_default(SIGTSTP, events.is_in_the_editor.clone())?;
        waker.wake_on(SIGCONT)?;
        waker.wake_on(SIGWINCH)?;
        Ok((events, waker))
    }

    fn run(&mut self, shell: &mut Shell<impl Screen>) -> io::Result<()> {
        let mut terminal = Terminal::enter()?;
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        while !self.told_to_end.load(Ordering::Relaxed) && !self.interrupted.load(Ordering::Relaxed)
        {
            if self.told_to_suspend.swap(false, Ordering::Relaxed) {
                terminal.suspend()?;
            }
            shell.screen.catch_up();
            // Asked before the draw, so that a moment that passes during it still gets a frame of its own.
            let due = shell.screen.due();
            terminal.draw(|frame| {
                shell.draw(frame);
                if !has_colour {
                    theme::remove_colour(frame.buffer_mut());
                }
            })?;
            if !event::poll(AN_INSTANT)? && self.sleep(due)?.is_break() {
                break;
            }
            if self.take_input(shell, &mut terminal)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Takes in the events that are waiting. It breaks when the user quits.
    fn take_input(
        &mut self,
        shell: &mut Shell<impl Screen>,
        terminal: &mut Terminal,
    ) -> io::Result<ControlFlow<()>> {
        let started = Instant::now();
        while started.elapsed() < ONE_FRAME && event::poll(AN_INSTANT)? {
            let event = event::read()?;
            if event.is_key_release() {
                continue;
            }
            match shell.input(&event) {
                Some(Effect::Quit) => return Ok(ControlFlow::Break(())),
                Some(Effect::Suspend) => terminal.suspend()?,
                Some(Effect::Copy(text)) => terminal.copy(&text)?,
                Some(Effect::Edit(file, line)) => {
                    if let Err(why) = terminal.lend(|| self.edit(&file, line))? {
                        shell.screen.effect_failed(why);
                    }
                }
                None => {}
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Ctrl-Z in the editor must stop us with it, or the user's shell never gets the terminal back.
    fn edit(&self, file: &Path, line: Option<u32>) -> Result<(), String> {
        self.is_in_the_editor.store(true, Ordering::Relaxed);
        let edited = editor::open(file, line);
        // A Ctrl-C or a Ctrl-Z that was typed in the editor has had its effect.
        for flag in [
            &self.is_in_the_editor,
            &self.interrupted,
            &self.told_to_suspend,
        ] {
            flag.store(false, Ordering::Relaxed);
        }
        edited
    }

    /// Waits for anything to happen. It breaks if the terminal is gone.
    fn sleep(&mut self, due: Option<Instant>) -> io::Result<ControlFlow<()>> {
        let stdin = io::stdin();
        let mut watched = [
            PollFd::new(&stdin, PollFlags::IN),
            PollFd::new(&self.woken, PollFlags::IN),
        ];
        let time_left = due.map(|due| due.saturating_duration_since(Instant::now()));
        let limit = time_left.and_then(|time| Timespec::try_from(time).ok());
        match poll(&mut watched, limit.as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let keyboard = watched[0].revents();
        // macOS answers so for /dev/tty, at once and every time, so going on would spin.
        if keyboard.contains(PollFlags::NVAL) {
            return Err(io::Error::other(
                "this system cannot wait for keys on standard input; start cutline without `< /dev/tty`",
            ));
        }
        if keyboard.intersects(PollFlags::HUP | PollFlags::ERR) {
            return Ok(ControlFlow::Break(()));
        }
        let _ = self.woken.read(&mut [0; 4096]);
        Ok(ControlFlow::Continue(()))
    }
}
