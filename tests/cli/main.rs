//! The commands, run as a user runs them.

mod compare;
mod support;
mod trace;
