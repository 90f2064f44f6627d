//! The commands, run as a user runs them.

mod compare;
mod report;
mod support;
mod trace;
