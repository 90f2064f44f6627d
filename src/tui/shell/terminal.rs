//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::execute;
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use rustix::process::{Signal, kill_current_process_group};

/// Clicks and the wheel. Crossterm's own command reports every movement too, which would wake us for nothing.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

static IS_OURS: AtomicBool = AtomicBool::new(false);

/// The user's terminal, for as long as cutline has taken it over.
pub struct Terminal(std::mem::ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

impl Terminal {
    pub fn enter() -> io::Result<Terminal> {
        let previous_hook = std::panic::take_hook();
        let ours = std::thread::current().id();
        std::panic::set_hook(Box::new(move |panic| {
            // A worker's panic is caught and shown on the screen.
            if std::thread::current().id() == ours {
                give_back();
                previous_hook(panic);
            }
        }));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(64 * 1024, io::stdout()));
        // Ratatui's own drop prints, and so panics, when the terminal is gone.
        let terminal = Terminal(std::mem::ManuallyDrop::new(ratatui::Terminal::new(
            backend,
        )?));
        take_over().map(|()| terminal)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.0.draw(draw).map(drop)
    }

    /// Gives the terminal back for as long as `borrower` runs.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let result = borrower();
        take_over()?;
        let (width, height) = terminal::size()?;
        self.0.resize(Rect::new(0, 0, width, height))?;
        Ok(result)
    }

    pub fn suspend(&mut self) -> io::Result<()> {
        Ok(self.lend(|| kill_current_process_group(Signal::STOP))??)
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> io::Result<()> {
    IS_OURS.store(true, Ordering::Relaxed);
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        EnableBracketedPaste,
        Print(MOUSE_ON)
    )
}

fn give_back() {
    if IS_OURS.swap(false, Ordering::Relaxed) {
        let _ = execute!(
            io::stdout(),
            Print(MOUSE_OFF),
            DisableBracketedPaste,
            LeaveAlternateScreen,
            Show
        );
        let _ = io::stdout().flush();
        let _ = terminal::disable_raw_mode();
    }
}
