//! What users keep on disk.

mod block_name;
pub mod config;
pub mod read;
pub mod script;

pub use block_name::BlockName;
