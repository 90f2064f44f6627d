//! All that the workbench knows. `update` changes it, and `panes` draws it.

mod drawn;
mod latest_play;
mod open_call;
mod open_log;
mod search;
mod source_file;
mod talk;
mod workbench;

pub use drawn::{Drawn, Pane};
pub use open_call::OpenCall;
pub use open_log::OpenLog;
pub use search::{Match, Search};
pub use talk::{KEEP_NEW, KEEP_OLD, PendingReply, Phase, StreamingReply};
pub use workbench::{Costing, Setup, Workbench};
