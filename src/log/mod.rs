//! Logs of real requests.
//!
//! `records` reads a file of any format, and `reader` makes exchanges of its records, which are billed like any others.
//! For a screen or a page, `conversations` tells them apart and `frames` gives each request a frame.

mod continued;
pub mod conversations;
mod frames;
mod miscounts;
mod reader;
pub mod records;
mod summary;
#[cfg(test)]
pub mod tests;

use std::collections::{BTreeMap, BTreeSet};

use crate::base::Problem;
use crate::billing::Ledger;
pub use frames::timeline_of;
pub use miscounts::is_miscounted;
pub use reader::LogReader;
use records::{Loss, PassedOver};
pub use summary::LogTotals;

/// A log that has been read and billed.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub ledger: Ledger,
    /// When its exchanges' times start, in seconds since 1970, if it has times.
    pub start: Option<f64>,
    /// Errors for the records that were skipped, and warnings for unknown models and for counts that are far off.
    pub problems: Vec<Problem>,
    pub passed_over: BTreeMap<PassedOver, usize>,
    /// What the log's format does not keep.
    pub lost: BTreeSet<Loss>,
}
