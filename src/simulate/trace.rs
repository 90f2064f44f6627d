//! A log, billed and reviewed.

use std::sync::Arc;

use super::Simulation;
use crate::billing::Counter;
use crate::log::{Log, LogReader, timeline_of};
use crate::review::Review;
use crate::review::findings::Findings;
use crate::review::findings_in;

/// A log with its findings.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub log: Log,
    pub findings: Findings,
}

impl Trace {
    /// Of what the reader has read so far.
    pub fn of(reader: &LogReader, counter: &mut Counter) -> Trace {
        let log = reader.bill(counter);
        Trace {
            findings: findings_in(
                log.ledger.sent().collect(),
                log.start,
                &|_, _| true,
                counter,
            ),
            log,
        }
    }

    /// The log as the workbench and the page take a call. There is none while it has no request.
    pub fn simulation(&self) -> Option<Simulation> {
        self.log.ledger.entries.front()?;
        let (timeline, ledger) = timeline_of(&self.log.ledger);
        let mut steps = vec![Vec::new(); timeline.frames.len()];
        steps[0].clone_from(&self.log.problems);
        Some(Simulation {
            timeline: Arc::new(timeline),
            ledger: Some(ledger),
            review: Review {
                steps,
                findings: self.findings.clone(),
            },
            outcomes: Default::default(),
        })
    }
}
