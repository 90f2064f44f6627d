//! Caps the memory of a process that runs a sandboxed agent.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, setrlimit};

/// How often the watch looks while an agent's code runs.
const INTERVAL: Duration = Duration::from_millis(10);

/// Caps this process at `bytes`, beside a stack that it has reserved.
///
/// Linux enforces the cap itself. macOS refuses to set one, so there the process watches its own memory.
pub fn cap(bytes: usize, reserved_stack: usize) -> Option<MemoryWatch> {
    let limit = Some((bytes + reserved_stack) as u64);
    let limit = Rlimit {
        current: limit,
        maximum: limit,
    };
    if setrlimit(Resource::Data, limit).is_ok() {
        return None;
    }
    Some(MemoryWatch::start(bytes, || {
        // cutline reads the cause of a death from the last words.
        eprintln!("out of memory");
        std::process::abort();
    }))
}

/// A thread that looks at the memory during a request, and sleeps between requests.
pub struct MemoryWatch {
    thread: Thread,
    is_wanted: Arc<AtomicBool>,
}

impl MemoryWatch {
    fn start(bytes: usize, on_excess: impl FnOnce() + Send + 'static) -> MemoryWatch {
        let is_wanted = Arc::new(AtomicBool::new(false));
        let wanted = is_wanted.clone();
        let watcher = thread::spawn(move || {
            loop {
                if !wanted.load(Ordering::Relaxed) {
                    thread::park();
                } else if peak_memory() > bytes {
                    return on_excess();
                } else {
                    thread::sleep(INTERVAL);
                }
            }
        });
        let thread = watcher.thread().clone();
        MemoryWatch { thread, is_wanted }
    }

    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_wanted.store(true, Ordering::Relaxed);
        self.thread.unpark();
        let result = work();
        self.is_wanted.store(false, Ordering::Relaxed);
        result
    }
}

/// The most bytes that this process has held at once.
pub fn peak_memory() -> usize {
    // SAFETY: `rusage` is plain numbers, for which zero is valid, and `getrusage` only fills them in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as usize * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::base::limits::MB;

    #[test]
    fn the_watch_sees_memory_pass_the_cap_during_work() {
        let cap = peak_memory() + 16 * MB;
        let (tell, told) = mpsc::channel();
        let watch = MemoryWatch::start(cap, move || tell.send(peak_memory()).unwrap());
        let seen = watch.during(|| {
            let _held = std::hint::black_box(vec![1_u8; cap]);
            told.recv_timeout(Duration::from_secs(60))
        });
        assert!(seen.unwrap() > cap);
    }
}
