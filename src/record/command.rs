//! Runs the command that is being recorded, and stands between it and the signals that are meant for it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use rustix::process::{Pid, Signal, getpgrp, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::Variable;
use crate::base::Problem;
use crate::files::read::cause_of;

const ENDING_SIGNALS: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];
const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];

/// The owner of the process's signals while it records.
pub struct Supervisor(Signals);

impl Supervisor {
    /// From here on, a signal does not end the process until the log is complete.
    pub fn new() -> Result<Supervisor, Problem> {
        // A limit on the size of files sends SIGXFSZ. Catching it turns it into a failed write.
        let signals = Signals::new(ENDING_SIGNALS.into_iter().chain([SIGCHLD, SIGXFSZ]));
        signals
            .map(Supervisor)
            .map_err(|error| Problem::usage(format!("cannot catch signals: {error}")))
    }

    pub fn wait_to_be_ended(&mut self) {
        self.0
            .forever()
            .find(|signal| ENDING_SIGNALS.contains(signal));
    }

    /// Returns the command's exit code, as a shell would give it.
    pub fn run(
        &mut self,
        program: &OsString,
        arguments: &[OsString],
        environment: Vec<(&str, OsString)>,
    ) -> Result<u8, Problem> {
        let failed = |error: io::Error| {
            let cause = cause_of(&error);
            Problem::usage(format!("cannot run `{}`: {cause}", program.display()))
        };
        let mut command = Command::new(program);
        command.args(arguments).envs(environment);
        let mut child = command.spawn().map_err(failed)?;
        loop {
            if let Some(status) = child.try_wait().map_err(failed)? {
                return Ok(exit_code(status));
            }
            for signal in self.0.wait().filter(|signal| must_pass_on(*signal)) {
                if let Some(signal) = Signal::from_named_raw(signal) {
                    let _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        }
    }

    /// Lets signals end the process again, so that Ctrl-C stops a long summary.
    pub fn stand_down(mut self) {
        self.0.pending().for_each(drop);
        std::thread::spawn(move || {
            if let Some(signal) = self
                .0
                .forever()
                .find(|signal| ENDING_SIGNALS.contains(signal))
            {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}

/// A terminal sends Ctrl-C to the command too, and many programs take a second one as an order to quit at once.
fn must_pass_on(signal: i32) -> bool {
    let is_in_foreground = || {
        File::open("/dev/tty")
            .is_ok_and(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(getpgrp()))
    };
    match signal {
        SIGINT | SIGQUIT => !is_in_foreground(),
        other => ENDING_SIGNALS.contains(&other),
    }
}

/// The variables that send a command's requests to the proxy.
pub fn pointing_at_the_proxy(variables: &[Variable]) -> Vec<(&'static str, String)> {
    let whole = |variable: &Variable| {
        let value = variable.with_credentials.as_ref();
        (variable.name, value.unwrap_or(&variable.value).clone())
    };
    let mut pointing: Vec<_> = variables.iter().map(whole).collect();
    let has_web_proxy = PROXY_VARIABLES
        .iter()
        .any(|name| std::env::var_os(name).is_some());
    if has_web_proxy && !pointing.is_empty() {
        pointing.extend(bypassing_the_web_proxy());
    }
    pointing
}

/// An SDK that uses a web proxy would ask it for the recorder's address, which only this machine can reach.
fn bypassing_the_web_proxy() -> [(&'static str, String); 2] {
    let names = ["no_proxy", "NO_PROXY"];
    let exempt = names
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|hosts| !hosts.is_empty()));
    let hosts = match exempt {
        Some(hosts) if hosts == "*" => hosts,
        Some(hosts) => format!("{hosts},127.0.0.1"),
        None => "127.0.0.1".to_owned(),
    };
    names.map(|name| (name, hosts.clone()))
}

fn exit_code(status: ExitStatus) -> u8 {
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    code.unwrap_or(1) as u8
}
