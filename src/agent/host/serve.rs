//! The child's side of the wire, for the hosts that are part of the binary.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Resource, Rlimit, Signal, getpid, kill_process_group, setrlimit};

use super::built_in::BuiltIn;
use super::process::{CACHE_FD, SOCKET_FD};
use super::protocol::{Answer, Fault};
use super::tsx::{PackageCache, outside};
use super::{STACK_BYTES, memory, on_a_deep_stack};
use crate::base::limits;

/// The hidden first argument that makes the binary a host.
pub const SERVE: &str = "__host";

/// Serves one play. `arguments` are those after `SERVE`.
pub fn serve(arguments: impl Iterator<Item = OsString>) -> io::Result<()> {
    let built_in = BuiltIn::from_arguments(arguments).ok_or(io::ErrorKind::Unsupported)?;
    let watch = match built_in {
        BuiltIn::Stof => memory::cap(limits::HOST_MEMORY, STACK_BYTES),
        // QuickJS counts its own memory and can name the line, so it gets room to do that first.
        BuiltIn::TsxSandbox => memory::cap(2 * limits::HOST_MEMORY, STACK_BYTES),
        // Node would inherit a cap, and has a limit of its own.
        BuiltIn::TsxOnNode { .. } | BuiltIn::AppOnNode { .. } => None,
    };
    let no_core_file = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    let _ = setrlimit(Resource::Core, no_core_file);
    std::thread::spawn(end_with_cutline);

    // SAFETY: cutline starts this process with its socket on this descriptor, and nothing else here uses it.
    let mut socket = unsafe { UnixStream::from_raw_fd(SOCKET_FD) };
    fcntl_setfd(&socket, FdFlags::CLOEXEC)?;
    outside::ask_through(socket.try_clone()?);
    on_a_deep_stack(|| {
        let mut host = built_in.start(package_cache());
        for line in BufReader::new(socket.try_clone()?).lines() {
            let answer: Answer = match (&mut host, serde_json::from_str(&line?)) {
                (Ok(host), Ok(request)) => match &watch {
                    Some(watch) => watch.during(|| host.ask(&request)),
                    None => host.ask(&request),
                },
                (Err(fault), _) => fault.clone().into(),
                (_, Err(error)) => {
                    Fault::new(format!("the request cannot be read: {error}")).into()
                }
            };
            let mut line = serde_json::to_vec(&answer)?;
            line.push(b'\n');
            io::stdout().flush()?;
            socket.write_all(&line)?;
        }
        Ok(())
    })
}

/// Standard input ends when cutline does, however it ends. Node and what it started go with us.
fn end_with_cutline() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    let _ = kill_process_group(getpid(), Signal::KILL);
    std::process::exit(0);
}

fn package_cache() -> PackageCache {
    // SAFETY: this only asks whether the descriptor is open.
    if unsafe { libc::fcntl(CACHE_FD, libc::F_GETFD) } < 0 {
        return PackageCache::default();
    }
    // SAFETY: it is open, so the launcher put its file there, and nothing else here uses it.
    PackageCache::in_file(unsafe { File::from_raw_fd(CACHE_FD) })
}
