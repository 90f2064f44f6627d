//! The only layer that knows a language.

pub mod protocol;
mod stof;

use protocol::{Answer, Request};

/// One agent, loaded for one play.
pub trait Host {
    fn ask(&mut self, request: &Request) -> Answer;
}
