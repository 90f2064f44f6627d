//! Pinecall's and Stof's agents, whose requests cutline composes.
//!
//! A `host` runs the author's code. `call` plays a script on it, and `prompt` makes the four blocks of what it renders.
//! `arrange` lays a frame out as a request, `asking` says after which steps one is sent, and `exchanges` joins the two.

pub mod arrange;
mod asking;
pub mod call;
mod exchanges;
pub mod host;
pub mod prompt;
#[cfg(test)]
pub mod testing;

pub use asking::requests_of;
pub use exchanges::ExchangeMaker;
