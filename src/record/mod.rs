//! `cutline record`: writes a trace of what an app sends to its providers.
//!
//! A Python or Node process loads a hook, sends its requests as it always does, and hands over copies. Any other
//! program is given the address of a proxy on loopback, which forwards bytes as they arrive. Either way another thread
//! parses the copies and writes the log, so nothing that goes wrong with the log can slow or break a request.

mod capture;
mod command;
mod command_text;
mod copies;
mod exchange;
mod hook;
mod line;
mod log_file;
mod proxy;
mod routes;
mod secrets;
mod unlogged;
mod upstreams;
mod warnings;

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use crate::base::Problem;
use crate::net::Runtime;
pub use command::Supervisor;
use command_text::CommandText;
use copies::{CopyReceiver, Recipients};
use hook::Hook;
pub use log_file::LogCounts;
use log_file::LogFile;
use proxy::Proxy;
use routes::Routes;
pub use routes::Variable;
use unlogged::Unlogged;
use upstreams::AppEnvironment;
use warnings::Warnings;

/// A recording that is under way.
pub struct Recorder {
    variables: Vec<Variable>,
    proxy: Option<Runtime>,
    hook: Option<(Hook, CopyReceiver)>,
    unlogged: Unlogged,
    writer: JoinHandle<LogCounts>,
}

/// What a recording came to.
pub struct Recording {
    pub counts: LogCounts,
    /// Names the traffic that was seen and is not in the log, as in `2 WebSockets to HOST`.
    pub unlogged: Vec<String>,
}

impl Recorder {
    /// Gets ready for this command, or with none for an app that the user starts. `warn` gets each kind of trouble once.
    pub fn start(
        log: &Path,
        port: Option<u16>,
        command: &[OsString],
        warn: fn(&str),
    ) -> Result<Recorder, Problem> {
        let needs_variables = !command_text::is_python_or_node(command);
        let listening = (needs_variables || port.is_some())
            .then(|| listen(port, command, warn))
            .transpose()?;
        let (variables, address) = match &listening {
            Some((_, routes)) if needs_variables => (routes.variables(), Some(routes.address())),
            Some((_, routes)) => (Vec::new(), Some(routes.address())),
            None => (Vec::new(), None),
        };
        let (warnings, unlogged) = (Arc::new(Warnings::new(warn)), Unlogged::default());
        let (queue, writer) = LogFile::open(log, warnings.clone())?.write_in_background();

        let serve = |(listener, routes)| {
            let proxy = Proxy {
                routes,
                queue: queue.clone(),
                warnings,
                unlogged: unlogged.clone(),
                expects_the_hook: needs_variables && !command.is_empty(),
            };
            proxy.serve(listener).map_err(cannot_listen(port))
        };
        let proxy = listening.map(serve).transpose()?;
        let recipients = Recipients {
            queue,
            unlogged: unlogged.clone(),
            proxy: address,
        };
        Ok(Recorder {
            variables,
            proxy,
            hook: (!command.is_empty())
                .then(|| prepare_hook(recipients))
                .transpose()?,
            unlogged,
            writer,
        })
    }

    /// What points an app at the proxy.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// What the command gets on top of our own environment.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let replaced = command::pointing_at_the_proxy(&self.variables);
        let for_the_hook = self.hook.iter();
        let for_the_hook =
            for_the_hook.flat_map(|(hook, copies)| hook.variables(&copies.socket(), &replaced));
        let for_the_proxy = replaced.iter().map(|(name, value)| (*name, value.into()));
        for_the_proxy.chain(for_the_hook).collect()
    }

    /// Ends the exchanges that are under way and logs them too.
    pub fn stop(self) -> Recording {
        drop(self.proxy);
        if let Some((_, copies)) = self.hook {
            copies.stop();
        }
        Recording {
            counts: self.writer.join().unwrap_or_default(),
            unlogged: self.unlogged.phrases(),
        }
    }
}

fn listen(
    port: Option<u16>,
    command: &[OsString],
    warn: fn(&str),
) -> Result<(TcpListener, Routes), Problem> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)));
    let listener = listener.map_err(cannot_listen(port))?;
    let address = listener.local_addr().map_err(cannot_listen(port))?;
    let app = AppEnvironment {
        variable: &|name| std::env::var(name).ok(),
        folders: &command_text::folders_of(command),
        command: (!command.is_empty()).then(|| CommandText::read(command)),
    };
    let routes = Routes::new(address, upstreams::find(&app, &warn)?)?;
    Ok((listener, routes))
}

fn cannot_listen(port: Option<u16>) -> impl Fn(io::Error) -> Problem {
    move |error| {
        let port = port.unwrap_or(0);
        Problem::usage(format!("cannot listen on port {port}: {error}"))
            .hint("leave out --port to get a free one")
    }
}

fn prepare_hook(recipients: Recipients) -> Result<(Hook, CopyReceiver), Problem> {
    let copies = CopyReceiver::start(recipients).map_err(|error| {
        Problem::usage(format!("cannot make the recorder's socket: {error}"))
            .hint("set TMPDIR to a folder that you can write to")
    })?;
    Ok((Hook::unpack(copies.folder())?, copies))
}
