//! The seccomp filter that a process without the network is born with, and hands down to all that it starts.
//!
//! A stream socket may be made, as libraries do to see what the system has, but it can neither connect nor
//! listen. A datagram socket needs no connection, so none is made. Socket pairs and inherited sockets work.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::process::{Child, Command};

use libc::c_int;
use seccompiler::SeccompCmpOp::{MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::{Attempts, listener};

/// A filter binds the thread that installs it, so a thread is spent on starting the process.
pub fn spawn(command: &mut Command, attempts: &Attempts) -> io::Result<Child> {
    let (child, notifications) = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || {
            let notifications = install().map_err(|error| {
                io::Error::other(format!(
                    "this system cannot keep it off the network, so it runs only with --network: {error}"
                ))
            })?;
            io::Result::Ok((command.spawn()?, notifications))
        })?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    if let Some(notifications) = notifications {
        let attempts = attempts.clone();
        std::thread::spawn(move || listener::refuse_all(&notifications, &attempts));
    }
    Ok(child)
}

/// Gives the descriptor on which the kernel tells of each attempt. Where it has none to give, as under a
/// container that listens already, it refuses them by itself.
fn install() -> Result<Option<OwnedFd>, seccompiler::Error> {
    let program = program()?;
    if let Some(notifications) = install_with_listener(program.clone()) {
        return Ok(Some(notifications));
    }
    seccompiler::apply_filter(&program).map(|()| None)
}

/// seccompiler has no action that notifies, so it takes the place of the refusal in the compiled program.
fn install_with_listener(mut program: BpfProgram) -> Option<OwnedFd> {
    let refusal = (
        (libc::BPF_RET | libc::BPF_K) as u16,
        libc::SECCOMP_RET_ERRNO | libc::EACCES as u32,
    );
    for instruction in &mut program {
        if (instruction.code, instruction.k) == refusal {
            instruction.k = libc::SECCOMP_RET_USER_NOTIF;
        }
    }
    let header = libc::sock_fprog {
        len: program.len() as u16,
        filter: program.as_mut_ptr().cast(),
    };
    rustix::thread::set_no_new_privs(true).ok()?;
    // SAFETY: the kernel copies the program, whose instructions are laid out as libc's, during the call.
    let descriptor = unsafe {
        libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &raw const header,
        )
    };
    // SAFETY: the call has just made this descriptor.
    (descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(descriptor as c_int) })
}

fn program() -> Result<BpfProgram, BackendError> {
    let not_netlink = (0, Ne, libc::AF_NETLINK);
    let has_bit = |argument, bit: c_int| (argument, MaskedEq(bit as u64), bit);
    let families = [
        libc::AF_UNIX,
        libc::AF_INET,
        libc::AF_INET6,
        libc::AF_NETLINK,
    ];
    // Netlink only asks the kernel, as for the machine's addresses. Every type but a stream has one of these bits.
    let sockets = vec![
        all_of(&families.map(|family| (0, Ne, family)))?,
        all_of(&[not_netlink.clone(), has_bit(1, 2)])?,
        all_of(&[not_netlink.clone(), has_bit(1, 4)])?,
        all_of(&[not_netlink.clone(), has_bit(1, 8)])?,
        all_of(&[not_netlink, (2, Ne, 0), (2, Ne, libc::IPPROTO_TCP)])?,
    ];
    // TCP Fast Open connects as it sends.
    let fast_open = |flags| all_of(&[has_bit(flags, libc::MSG_FASTOPEN)]).map(|rule| vec![rule]);
    let always = Vec::new;
    let refused = BTreeMap::from([
        (libc::SYS_socket, sockets),
        (libc::SYS_connect, always()),
        (libc::SYS_listen, always()),
        (libc::SYS_sendto, fast_open(3)?),
        (libc::SYS_sendmsg, fast_open(2)?),
        (libc::SYS_sendmmsg, fast_open(3)?),
        // A ring makes its calls out of the filter's sight.
        (libc::SYS_io_uring_setup, always()),
    ]);
    SeccompFilter::new(
        refused,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EACCES as u32),
        std::env::consts::ARCH.try_into()?,
    )?
    .try_into()
}

/// Each condition is an argument's position, a comparison and a value.
fn all_of(conditions: &[(u8, SeccompCmpOp, c_int)]) -> Result<SeccompRule, BackendError> {
    let conditions = conditions.iter().cloned().map(|(at, comparison, value)| {
        SeccompCondition::new(at, SeccompCmpArgLen::Dword, comparison, value as u64)
    });
    SeccompRule::new(conditions.collect::<Result<_, _>>()?)
}
