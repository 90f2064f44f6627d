//! Keeps the network and the providers' keys from Ruby, Python and Node, unless the user has granted them.
//!
//! Each host has a guard in its own language, which knows the line. On Linux the kernel stands behind it,
//! for native drivers and child processes.

#[cfg(target_os = "linux")]
mod filter;
mod keys;
#[cfg(target_os = "linux")]
mod listener;
mod reporter;

use std::io;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use self::reporter::Reporter;
use super::Host;

/// Tells a host whether to put up its guard.
const VARIABLE: &str = "CUTLINE_HOST_NETWORK";

/// What the kernel has refused since the last answer, each as the end of "it cannot …".
type Attempts = Arc<Mutex<Vec<String>>>;

/// The access to the network of the processes that it starts.
#[derive(Clone)]
pub struct Network {
    is_granted: bool,
    attempts: Attempts,
}

impl Network {
    pub fn new(is_granted: bool) -> Network {
        Network {
            is_granted,
            attempts: Attempts::default(),
        }
    }

    /// Starts a process that will run the user's code. If it cannot be held, it is not started.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        if self.is_granted {
            return command.env(VARIABLE, "granted").spawn();
        }
        keys::make_up(command.env_remove(VARIABLE));
        #[cfg(target_os = "linux")]
        return filter::spawn(command, &self.attempts);
        #[cfg(not(target_os = "linux"))]
        command.spawn()
    }

    /// Makes each attempt of a host in such a process an error.
    pub fn report_for(&self, host: Box<dyn Host>) -> Box<dyn Host> {
        Box::new(Reporter::new(host, self.attempts.clone()))
    }
}
