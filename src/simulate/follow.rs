//! Traces a log again whenever it changes, on a thread that sleeps in between.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{Simulation, Trace};
use crate::base::Problem;
use crate::billing::Counter;
use crate::files::watch::Watcher;
use crate::log::LogReader;
use crate::log::records::Unfinished;

/// A busy recorder writes many lines a second, and nobody reads that fast.
const LEAST_PAUSE: Duration = Duration::from_millis(100);

enum WakeUp {
    Changed,
    Stop,
}

/// Gives a new trace whenever the log has changed.
pub struct Follower {
    wake_ups: mpsc::Sender<WakeUp>,
    traces: mpsc::Receiver<Result<(Trace, Option<Simulation>), Problem>>,
}

impl Follower {
    /// `on_news` is called when [`Follower::newest`] has something. None for a pipe, which cannot be read again.
    pub fn start(
        mut reader: LogReader,
        mut counter: Counter,
        on_news: impl Fn() + Send + 'static,
    ) -> Option<Follower> {
        if !reader.path().is_file() {
            return None;
        }
        let (wake_ups, woken) = mpsc::channel();
        let (send_trace, traces) = mpsc::channel();
        let on_change = wake_ups.clone();
        std::thread::spawn(move || {
            let tell = move || drop(on_change.send(WakeUp::Changed));
            let log = [reader.path().to_owned()];
            let mut watcher = Watcher::new(false, tell.clone());
            if watcher.watch(&log, reader.read_at()).is_err() {
                // The system has no watches left, or the file system has none.
                watcher = Watcher::new(true, tell);
                let _ = watcher.watch(&log, reader.read_at());
            }
            while let Ok(WakeUp::Changed) = woken.recv() {
                if woken
                    .try_iter()
                    .any(|wake_up| matches!(wake_up, WakeUp::Stop))
                {
                    break;
                }
                let started = Instant::now();
                let read = reader.read_on(Unfinished::Await, &mut |_| {});
                let _ = watcher.watch(&log, reader.read_at());
                let _ = send_trace.send(read.map(|()| {
                    let trace = Trace::of(&reader, &mut counter);
                    let simulation = trace.simulation();
                    (trace, simulation)
                }));
                on_news();
                // However long the log, following it takes at most half of a core.
                std::thread::sleep(started.elapsed().max(LEAST_PAUSE));
            }
        });
        Some(Follower { wake_ups, traces })
    }

    pub fn newest(&self) -> Option<Result<(Trace, Option<Simulation>), Problem>> {
        self.traces.try_iter().last()
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        let _ = self.wake_ups.send(WakeUp::Stop);
    }
}
