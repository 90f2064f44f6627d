//! Hears from the kernel of each call that the filter stops, refuses it, and notes where it was going.

use std::fs::File;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;

use libc::{c_int, seccomp_notif, seccomp_notif_resp};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;

use super::Attempts;
use crate::base::lock;

const MOST_NOTED: usize = 20;

/// The C library tries these for a user's name or an id, and does as well without them.
const SYSTEM_SOCKETS: [&str; 5] = [
    "/run/nscd/",
    "/run/systemd/userdb/",
    "/run/uuidd/",
    "/var/lib/sss/",
    "/run/samba/",
];

/// Returns when the last process under the filter has ended.
pub fn refuse_all(notifications: &OwnedFd, attempts: &Attempts) {
    let descriptor = notifications.as_raw_fd();
    while has_more(notifications) {
        // SAFETY: it is all integers, and the kernel wants them zero.
        let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills in one `seccomp_notif`.
        if unsafe { libc::ioctl(descriptor, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } < 0 {
            // The caller was killed or interrupted meanwhile.
            continue;
        }
        // Before the caller goes on, so that the attempt is there when its answer comes.
        if let Some(attempt) = attempt_of(&call) {
            let mut attempts = lock(attempts);
            if attempts.len() < MOST_NOTED && !attempts.contains(&attempt) {
                attempts.push(attempt);
            }
        }
        let mut refusal = seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: -libc::EACCES,
            flags: 0,
        };
        // SAFETY: this request reads one `seccomp_notif_resp`.
        unsafe { libc::ioctl(descriptor, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut refusal) };
    }
}

fn has_more(notifications: &OwnedFd) -> bool {
    let mut watched = [PollFd::new(notifications, PollFlags::IN)];
    retry_on_intr(|| poll(&mut watched, None)).is_ok()
        && watched[0].revents().contains(PollFlags::IN)
}

/// `None` for what a library does only to learn about the machine.
fn attempt_of(call: &seccomp_notif) -> Option<String> {
    match libc::c_long::from(call.data.nr) {
        libc::SYS_io_uring_setup => None,
        libc::SYS_listen => Some("listen for connections".to_owned()),
        // A resolver's socket does not block. One that is made to ask about an interface or a route does.
        libc::SYS_socket => (call.data.args[1] as c_int & libc::SOCK_NONBLOCK != 0)
            .then(|| "look up a name or send a datagram".to_owned()),
        number => match address_in(call).filter(|_| number == libc::SYS_connect) {
            Some(path) if SYSTEM_SOCKETS.iter().any(|own| path.contains(own)) => None,
            Some(address) => Some(format!("reach {address}")),
            None => Some("open a connection".to_owned()),
        },
    }
}

/// Reads the `sockaddr` of a `connect` from the caller's memory.
fn address_in(call: &seccomp_notif) -> Option<String> {
    let [_, pointer, length, ..] = call.data.args;
    let mut bytes = vec![0; (length as usize).min(size_of::<libc::sockaddr_storage>())];
    let memory = File::open(format!("/proc/{}/mem", call.pid)).ok()?;
    memory.read_exact_at(&mut bytes, pointer).ok()?;
    let (family, rest) = bytes.split_first_chunk()?;
    let host = match c_int::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?),
        libc::AF_UNIX => {
            let mut names = rest.split(|byte| *byte == 0);
            let path = names.find(|name| !name.is_empty())?;
            return Some(String::from_utf8_lossy(path).into_owned());
        }
        _ => return None,
    };
    Some(SocketAddr::new(host, u16::from_be_bytes(*rest.first_chunk()?)).to_string())
}
