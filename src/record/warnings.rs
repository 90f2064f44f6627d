//! Trouble that the user should hear of once, though it may strike every request.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trouble {
    /// For the provider of this name.
    Unreachable(&'static str),
    Refused,
    UnreadableBody,
    CannotWrite,
    FallingBehind,
    Tunnel,
}

pub struct Warnings {
    show: fn(&str),
    said: Mutex<HashSet<Trouble>>,
}

impl Warnings {
    pub fn new(show: fn(&str)) -> Warnings {
        Warnings {
            show,
            said: Mutex::default(),
        }
    }

    pub fn once(&self, trouble: Trouble, message: &str) {
        let is_new = self
            .said
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(trouble);
        if is_new {
            (self.show)(message);
        }
    }
}
