//! Trouble that the user should hear of once, though it may strike every request.

use std::collections::HashSet;
use std::sync::Mutex;

use crate::base::lock;

/// The kinds of trouble, each of which is said once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum WarningKind {
    /// For the server that this variable named.
    Unreachable(&'static str),
    Refused,
    UnreadableBody,
    CannotWrite,
    FallingBehind,
    WithoutTheHook,
    /// For a process without the hook, where this variable was unset.
    NoAddress(&'static str),
}

/// Shows warnings, and remembers which it has shown.
pub struct Warnings {
    show: fn(&str),
    said: Mutex<HashSet<WarningKind>>,
}

impl Warnings {
    pub fn new(show: fn(&str)) -> Warnings {
        Warnings {
            show,
            said: Mutex::default(),
        }
    }

    pub fn once(&self, kind: WarningKind, message: &str) {
        let is_new = lock(&self.said).insert(kind);
        if is_new {
            (self.show)(message);
        }
    }
}
