//! Work on other threads, and how it wakes the screen.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use crate::agent::host::on_a_deep_stack;
use crate::base::{Cancel, Problem, Rule, words};

/// Wakes the event loop from another thread.
#[derive(Clone)]
pub struct Waker(Arc<UnixStream>);

impl Waker {
    /// A waker, and the end of its pipe that can be read once it has been used.
    pub fn pair() -> io::Result<(Waker, UnixStream)> {
        let (woken, wake) = UnixStream::pair()?;
        wake.set_nonblocking(true)?;
        Ok((Waker(Arc::new(wake)), woken))
    }

    pub fn wake(&self) {
        // A full pipe will wake the loop anyway.
        let _ = (&*self.0).write(&[0]);
    }

    pub(super) fn wake_on(&self, signal: i32) -> io::Result<()> {
        signal_hook::low_level::pipe::register(signal, self.0.try_clone()?)?;
        Ok(())
    }
}

/// One piece of slow work on a thread of its own. Dropping the task cancels it.
pub struct Task<T> {
    result: mpsc::Receiver<Result<T, Problem>>,
    cancel: Cancel,
}

impl<T: Send + 'static> Task<T> {
    /// The screen's `catch_up` is called when the work is done. The thread's stack is deep enough to play a call.
    pub fn start(
        waker: &Waker,
        work: impl FnOnce(&Cancel) -> Result<T, Problem> + Send + 'static,
    ) -> Task<T> {
        let (sender, result) = mpsc::channel();
        let task = Task {
            result,
            cancel: Cancel::default(),
        };
        let cancel = task.cancel.clone();
        let waker = waker.clone();
        std::thread::spawn(move || {
            let result = on_a_deep_stack(|| guarded(|| work(&cancel)));
            let _ = sender.send(result.flatten());
            waker.wake();
        });
        task
    }

    /// The result, the first time that it is asked for once the work is done.
    pub fn take_result(&self) -> Option<Result<T, Problem>> {
        self.result.try_recv().ok()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.cancel.set();
    }
}

/// Turns a panic into a problem to show, as the user may have steps that are not saved.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Problem> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let why = words::of_panic(&*panic).unwrap_or("a panic");
        Problem::new(Rule::LoadFailed, format!("cutline itself failed: {why}"))
    })
}
