//! `cutline record`: a proxy on loopback that writes a trace of what an app sends to its providers.
//!
//! The app comes first. Bytes are forwarded as they arrive, and copies go to another thread, which parses them and
//! writes the log. So nothing that goes wrong with the log can slow or break a request.

mod capture;
mod command;
mod exchange;
mod line;
mod log_file;
mod proxy;
mod routes;
mod secrets;
mod upstreams;
mod warnings;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use crate::base::Problem;
use crate::net::Runtime;
pub use command::Supervisor;
pub use log_file::LogCounts;
use log_file::LogFile;
use routes::Routes;
pub use routes::Variable;
use upstreams::AppEnvironment;
use warnings::Warnings;

/// A running proxy, with the thread that writes its log.
pub struct RecordingProxy {
    variables: Vec<Variable>,
    server: Runtime,
    writer: JoinHandle<LogCounts>,
}

impl RecordingProxy {
    /// Starts to serve. Port 0 is any free one. `folders` are where the app may look for a `.env` file.
    /// `warn` gets each kind of trouble once.
    pub fn start(
        log: &Path,
        port: u16,
        folders: &[PathBuf],
        warn: fn(&str),
    ) -> Result<RecordingProxy, Problem> {
        let cannot_listen = |error: io::Error| {
            Problem::usage(format!("cannot listen on port {port}: {error}"))
                .hint("leave out --port to get a free one")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let app = AppEnvironment {
            variable: &|name| std::env::var(name).ok(),
            folders,
        };
        let routes = Routes::new(address, upstreams::find(&app, &warn)?)?;
        let variables = routes.variables();
        let warnings = Arc::new(Warnings::new(warn));
        let (queue, writer) = LogFile::open(log, warnings.clone())?.write_in_background();
        let server = proxy::serve(listener, routes, queue, warnings).map_err(cannot_listen)?;
        Ok(RecordingProxy {
            variables,
            server,
            writer,
        })
    }

    /// What an app must have in its environment to be recorded.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Ends the exchanges that are under way and logs them too.
    pub fn stop(self) -> LogCounts {
        drop(self.server);
        self.writer.join().unwrap_or_default()
    }
}
