//! One agent's calls before and after: the changes, the bills, and the static cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::base::slug_of;
use super::changes::{CallName, Change};
use crate::base::Problem;
use crate::billing::{Model, Totals, tidy};
use crate::timeline::Layout;

/// What has become of one agent since the base.
pub struct Comparison {
    pub agent: String,
    /// The agent's file, or where it was.
    pub file: PathBuf,
    /// Its file at the base, if it was there.
    pub base_file: Option<PathBuf>,
    pub status: Status,
    /// Those that the calls show come first, and then the edits that none does.
    pub changes: Vec<Change>,
    /// The same with no word of an imported call, for a pull request.
    pub shareable: Vec<Change>,
    /// How many of the calls that were compared are imported.
    pub imported: usize,
    pub before: Option<CallsBill>,
    pub after: Option<CallsBill>,
    /// The first calls after a deploy find nothing cached.
    pub static_cache_lost: bool,
    /// The base was given the states that today's hooks and tools left.
    pub shares_outcomes: bool,
    /// What could not be compared, in sentences. With any of these, no cost is known to be within a limit.
    pub gaps: BTreeSet<String>,
    /// What else the reader should know before trusting the rest, in sentences.
    pub caveats: Vec<String>,
}

/// Which of the two sides have the agent.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Compared,
    Added,
    Removed,
    Renamed { from: String },
    BaseFailed(Problem),
}

/// The bill of an agent's traffic on one side.
#[derive(Serialize)]
pub struct CallsBill {
    #[serde(serialize_with = "name_of")]
    pub model: Arc<Model>,
    /// An app has none.
    pub layout: Option<Layout>,
    pub calls: usize,
    #[serde(flatten)]
    pub totals: Totals,
    /// Input and output, for 1,000 calls like these.
    pub cost_all_per_1000: Option<f64>,
    #[serde(skip)]
    pub is_warm: bool,
}

impl Comparison {
    pub fn of(agent_file: &Path, status: Status) -> Comparison {
        Comparison {
            agent: slug_of(agent_file),
            file: agent_file.to_owned(),
            base_file: None,
            status,
            changes: Vec::new(),
            shareable: Vec::new(),
            imported: 0,
            before: None,
            after: None,
            static_cache_lost: false,
            shares_outcomes: false,
            gaps: BTreeSet::new(),
            caveats: Vec::new(),
        }
    }

    /// Whether all that the agent reads was compared.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty() && !matches!(self.status, Status::BaseFailed(_))
    }

    /// By how many percent the cost has risen, or the tokens where a model has no price.
    pub fn increase(&self) -> Option<f64> {
        let (before, after) = (&self.before.as_ref()?.totals, &self.after.as_ref()?.totals);
        let tokens = |totals: &Totals| (totals.total + totals.output.unwrap_or_default()) as f64;
        let (before, after) = before
            .cost_all
            .zip(after.cost_all)
            .unwrap_or((tokens(before), tokens(after)));
        Some(if before == after {
            0.0
        } else {
            (after / before - 1.0) * 100.0
        })
    }

    /// The imported calls in which the model reads anything else than it did.
    pub fn imported_that_differ(&self) -> BTreeSet<&CallName> {
        let calls = self.changes.iter().flat_map(|change| change.calls(true));
        calls.map(|runs| &runs[0].call).collect()
    }
}

impl CallsBill {
    /// Input and output, for so many calls like these.
    pub fn cost_of(&self, calls: u64) -> Option<f64> {
        Some(tidy(self.cost_all_per_1000? * calls as f64 / 1000.0))
    }
}

fn name_of<S: serde::Serializer>(model: &Arc<Model>, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&model.name)
}
