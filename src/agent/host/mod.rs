//! The only layer that knows a language. A host describes an agent, runs its code and renders its view.

mod built_in;
mod child;
mod gates;
mod http;
mod interpreter;
mod launcher;
mod memory;
mod network;
mod node;
mod process;
pub mod protocol;
mod serve;
mod stof;
mod tsx;
mod wire;

pub use http::CannedResponse;
pub use interpreter::Interpreters;
pub use launcher::{HostOptions, Isolation, Launcher};
use protocol::{Answer, HostRequest};
pub use serve::{SERVE, serve};
pub use tsx::{is_installed, names_read, strip_types};

use crate::base::{Cancel, limits};

/// Parsers recurse once for each level of nesting. Only the part of this that is used takes memory.
const STACK_BYTES: usize = 256 * limits::MB;

/// One agent, loaded for one play.
pub trait Host {
    fn ask(&mut self, request: &HostRequest) -> Answer;

    /// From now on, this stops it in the middle of an answer. Only a child process can be stopped.
    fn heed(&mut self, _: &Cancel) {}

    /// False once its process has crashed or been killed.
    fn is_alive(&self) -> bool {
        true
    }
}

/// Runs work that uses a host in this process on a stack that is deep enough for one.
pub fn on_a_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work);
        thread
            .expect("the system can start a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
