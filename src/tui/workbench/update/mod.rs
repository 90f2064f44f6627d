//! All that changes the state: keys, clicks, answers to dialogs, and what the worker sends.
//! Nothing here draws. `keys` says which function each action calls.

mod asking;
pub mod choosing;
pub mod copying;
pub mod cursor;
pub mod drafts;
pub mod editing;
pub mod following;
pub mod keys;
pub mod looking;
pub mod messages;
pub mod mouse;
pub mod opening;
pub mod permission;
pub mod playing;
mod saving;
mod scripting;
mod search;
pub mod source;
mod step_fields;
mod step_forms;
pub mod talking;
