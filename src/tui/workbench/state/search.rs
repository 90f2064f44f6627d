//! What is being searched for.

use crate::timeline::Part;

/// A query, and how far the search for it has come.
#[derive(Default)]
pub struct Search {
    pub query: String,
    /// The match that was last gone to.
    pub revealed: Option<Match>,
    /// The step that the search began on. Its whole prompt is searched; of other steps, only what is new.
    pub first_step: usize,
}

/// A step and a line at which the query was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub step: usize,
    /// A part and the byte that starts the line, or else the step itself.
    pub line: Option<(Part, usize)>,
}
