//! `cutline record`: a proxy on loopback that writes a trace of what an app sends to its providers.
//!
//! The app comes first. Bytes are forwarded as they arrive, and copies go to another thread, which parses them and
//! writes the log. So nothing that goes wrong with the log can slow or break a request.

mod capture;
mod command;
mod connections;
mod line;
mod log_file;
mod proxy;
mod routes;
mod warnings;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use tokio::sync::oneshot;

use crate::base::Problem;
pub use command::Supervisor;
use log_file::LogFile;
use routes::Routes;
pub use routes::Variable;
use warnings::Warnings;

pub struct Recorder {
    variables: Vec<Variable>,
    stop: oneshot::Sender<()>,
    server: JoinHandle<()>,
    writer: JoinHandle<usize>,
}

impl Recorder {
    /// Starts to serve. Port 0 is any free one. `warn` gets each kind of trouble once.
    pub fn start(log: &Path, port: u16, warn: fn(&str)) -> Result<Recorder, Problem> {
        let cannot_listen = |error: io::Error| {
            Problem::usage(format!("cannot listen on port {port}: {error}"))
                .hint("leave out --port to get a free one")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let routes = Routes::new(address, &|name| std::env::var(name).ok())?;
        let variables = routes.variables();
        let warnings = Arc::new(Warnings::new(warn));
        let (queue, writer) = LogFile::open(log, warnings.clone())?.write_in_background();
        let (stop, stopped) = oneshot::channel();
        let server =
            proxy::serve(listener, routes, queue, warnings, stopped).map_err(cannot_listen)?;
        Ok(Recorder {
            variables,
            stop,
            server,
            writer,
        })
    }

    /// What an app must have in its environment to be recorded.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Ends the exchanges that are under way and logs them too. Returns how many were logged in all.
    pub fn stop(self) -> usize {
        let _ = self.stop.send(());
        let _ = self.server.join();
        self.writer.join().unwrap_or(0)
    }
}
