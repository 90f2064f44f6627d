//! A bar on standard error, for a terminal only, and only once the work has taken a while.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const QUIET_FOR: Duration = Duration::from_millis(500);

/// A progress bar for a command's slow work.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(length: u64, doing: &'static str) -> Progress {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Progress(
            ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden())
                .with_style(style)
                .with_message(doing),
        )
    }

    pub fn set(&self, done: u64) {
        if self.0.is_hidden() && self.0.elapsed() > QUIET_FOR {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.set_position(done);
    }

    pub fn advance(&self) {
        self.set(self.0.position() + 1);
    }

    /// Lets other text be written without tearing the bar.
    pub fn aside(&self, write: impl FnOnce()) {
        self.0.suspend(write);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
