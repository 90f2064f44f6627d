//! Plays calls off the screen's thread, and watches their files. It takes a [`Job`], and sends back [`WorkerMessage`]s.

mod coverage;
mod job;
mod thread;

pub use job::{Inputs, Job, JobResult, Mailbox, SourceTexts, WorkerMessage};
pub use thread::start;
