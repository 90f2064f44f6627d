//! The log that is open in the place of a call.

use std::path::PathBuf;

use crate::simulate::{Follower, Trace};

/// A log, as it was last read.
pub struct OpenLog {
    pub path: PathBuf,
    pub trace: Trace,
    /// What it costs, in words. That takes a pass over the log, so it is not worked out for each frame.
    pub cost: Option<String>,
    /// What stands in place of the findings while there are none. That takes a pass too.
    pub without_findings: String,
    /// A pipe has none.
    pub follower: Option<Follower>,
}
