//! A log of real requests, replayed against the cache.

mod closest;
mod exchange;
mod lines;
mod replay;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use crate::base::Problem;
use crate::billing::cache::Sent;
use crate::billing::{Bill, Catalog, Model, Section, Totals};
use crate::files::read::io_problem;
pub use exchange::Usage;
use lines::Lines;
use replay::Replay;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Errors for the lines that were skipped, and a warning for each model that is not known.
    pub problems: Vec<Problem>,
    pub requests: Vec<Traced>,
}

#[derive(Clone, Debug)]
pub struct Traced {
    pub line: u32,
    pub model: Arc<Model>,
    /// A log has no blocks, so all of its system text is shared out as `identity`.
    pub predicted: Bill,
    pub recorded: Option<Usage>,
    /// The request holds something that cannot be counted, such as an image.
    pub partial: bool,
    /// The index of the closest earlier request, which a miss is explained against.
    pub compared_with: Option<usize>,
    sent: Sent,
}

/// One definition, text, tool call or result of a logged request.
#[derive(Clone, Debug)]
pub struct TracePart {
    pub section: Section,
    pub label: String,
    pub text: Arc<str>,
    pub tokens: u64,
    pub read: u64,
    pub written: u64,
    pub fresh: u64,
    pub marked: bool,
}

impl Traced {
    /// What to make of it when the prediction and the record disagree on whether anything was read.
    pub fn surprise(&self) -> Option<&'static str> {
        match (self.predicted.read > 0, self.recorded?.read > 0) {
            (false, true) => Some(
                "the provider read from its cache all the same: it had text that this log does not show",
            ),
            (true, false) => Some(
                "the provider read nothing, though the bodies allow it: look at times, routing and keys",
            ),
            _ => None,
        }
    }
}

impl Trace {
    /// Reads a line at a time, and tells `progress` how many bytes it has read.
    pub fn read(
        path: &Path,
        catalog: &Catalog,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Trace, Problem> {
        let mut lines = Lines::open(path)?;
        let mut replay = Replay::new(path, catalog);
        while let Some((number, line)) = lines
            .next()
            .map_err(|error| io_problem(path, "cannot read it", &error))?
        {
            if let Err(cause) = line.and_then(|line| replay.add(number, line)) {
                replay.trace.problems.push(Problem::bad_file(
                    path,
                    Some(number),
                    format!("{cause}; line skipped"),
                ));
            }
            progress(lines.bytes_read);
        }
        if replay.trace.requests.is_empty() && replay.trace.problems.is_empty() {
            return Err(Problem::bad_file(path, None, "the log is empty")
                .hint("a log has one request body a line"));
        }
        Ok(replay.trace)
    }

    pub fn totals(&self) -> Totals {
        Totals::of(self.requests.iter().map(|traced| &traced.predicted))
    }

    /// The request at this index, in the provider's order. The parts' tokens sum to its total.
    pub fn parts(&self, index: usize) -> Vec<TracePart> {
        let Traced {
            predicted,
            sent: Sent { request, .. },
            ..
        } = &self.requests[index];
        let parts = request.segments().enumerate().map(|(at, segment)| {
            let end = if at + 1 == request.len() {
                predicted.total
            } else {
                request.tokens_at(at + 1)
            };
            let share = predicted.share_of(segment.part, request.tokens_at(at)..end);
            TracePart {
                section: segment.section,
                label: segment.label(),
                text: segment.text.clone(),
                tokens: share.total(),
                read: share.read,
                written: share.written,
                fresh: share.fresh,
                marked: request.is_marked(at),
            }
        });
        parts.collect()
    }
}
