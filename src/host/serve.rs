//! The child's side of the wire, for the languages that the binary runs itself.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;

use rustix::process::{Resource, Rlimit, setrlimit};

use super::process::SOCKET_FD;
use super::protocol::Fault;
use super::{STACK_BYTES, built_in, memory, on_a_deep_stack};
use crate::base::limits;
use crate::files::agent::Language;

/// The hidden first argument that makes the binary a host.
pub const SERVE: &str = "__host";

pub fn serve(language: Language) -> io::Result<()> {
    // QuickJS counts its own memory and can name the line, so it gets room to do that first. Stof has only this cap.
    let headroom = if language == Language::Tsx {
        limits::HOST_MEMORY
    } else {
        0
    };
    let watch = memory::cap(limits::HOST_MEMORY + headroom, STACK_BYTES);
    let _ = setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    );

    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(0);
    });
    // SAFETY: cutline starts this process with its socket on this descriptor, and nothing else here uses it.
    let mut socket = unsafe { UnixStream::from_raw_fd(SOCKET_FD) };
    on_a_deep_stack(|| {
        let mut host = built_in(language).ok_or(io::ErrorKind::Unsupported)?;
        for line in BufReader::new(socket.try_clone()?).lines() {
            let answer = match serde_json::from_str(&line?) {
                Ok(request) => match &watch {
                    Some(watch) => watch.during(|| host.ask(&request)),
                    None => host.ask(&request),
                },
                Err(error) => Fault::new(format!("the request cannot be read: {error}")).into(),
            };
            let mut line = serde_json::to_vec(&answer)?;
            line.push(b'\n');
            io::stdout().flush()?;
            socket.write_all(&line)?;
        }
        Ok(())
    })
}
