//! Trouble that the user should hear of once, though it may strike every request.

use std::collections::HashSet;
use std::sync::Mutex;

use crate::base::lock;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trouble {
    /// For the provider of this name.
    Unreachable(&'static str),
    Refused,
    UnreadableBody,
    CannotWrite,
    FallingBehind,
    WebSocket,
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
        let is_new = lock(&self.said).insert(trouble);
        if is_new {
            (self.show)(message);
        }
    }
}
