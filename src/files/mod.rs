//! What users keep on disk: finding it, reading it, watching it and saving it.

pub mod agent;
pub mod always;
pub mod app;
pub mod bounds;
pub mod call_file;
pub mod config;
pub mod draft;
pub mod embedded;
mod langgraph;
pub mod node_app;
pub mod project;
pub mod read;
pub mod save;
pub mod snapshot;
pub mod trust;
mod walk;
pub mod watch;
