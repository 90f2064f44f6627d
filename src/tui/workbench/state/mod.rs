//! All that the workbench knows. `update` changes it, and `panes` draws it.

mod drawn;
mod open_call;
mod playback;
mod search;
mod source_file;
mod talk;
mod workbench;

pub use drawn::{Drawn, Pane};
pub use open_call::OpenCall;
pub use search::{Match, Search};
pub use talk::{KEEP_NEW, KEEP_OLD, PendingReply, Phase, StreamingReply};
pub use workbench::{Costing, Setup, Workbench};
