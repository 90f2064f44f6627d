//! Renders an agent's prompt, as the `cutline` workbench does.
//!
//! ```
//! use cutline::{Channel, Situation};
//!
//! let situation = Situation::default().channel(Channel::Whatsapp).remembering("Their usual vet is Dr. Osei");
//! let prompt = cutline::render("sample-agents/vet-clinic", &situation)?;
//!
//! assert!(prompt.block("identity").is_some_and(|identity| identity.contains("WhatsApp")));
//! assert!(prompt.instructions().contains("<tools>"));
//! assert!(prompt.page().contains("── view (dynamic) ──"));
//! # Ok::<(), cutline::Error>(())
//! ```
#![warn(missing_docs)]

mod agent;
mod api;
mod app;
mod base;
mod billing;
mod cli;
mod diff;
mod explore;
mod files;
mod import;
mod library;
mod live;
mod log;
mod net;
mod record;
mod report;
mod review;
mod script;
mod simulate;
mod timeline;
mod tui;

#[doc(hidden)]
pub use cli::main as run_command_line;
pub use library::{Block, Error, Prompt, Situation, render};
pub use script::{Channel, Medium};
