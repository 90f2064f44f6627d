//! What users keep on disk: finding it, reading it, watching it and saving it.

pub mod agent;
mod block_name;
pub mod config;
pub mod embedded;
pub mod project;
pub mod read;
pub mod save;
pub mod script;
pub mod trust;
pub mod watch;

pub use block_name::BlockName;
