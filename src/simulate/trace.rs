//! A log, billed and reviewed.

use std::sync::Arc;

use super::Simulation;
use crate::billing::{Counter, Entry};
use crate::log::{Log, LogReader, is_miscounted, timeline_of};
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
            findings: findings_in_what_is_counted(reader, &log, counter),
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

/// A request whose count is far from the provider's yields no finding, and has no part in a saving.
fn findings_in_what_is_counted(reader: &LogReader, log: &Log, counter: &mut Counter) -> Findings {
    let ledger = &log.ledger;
    if !ledger.sent().any(is_miscounted) {
        return findings_in(ledger.sent().collect(), log.start, &|_, _| true, counter);
    }
    let sound: Vec<(usize, &Entry)> = ledger
        .sent()
        .enumerate()
        .filter(|(_, entry)| !is_miscounted(entry))
        .collect();
    let exchanges = sound
        .iter()
        .map(|(_, entry)| entry.exchange.clone())
        .collect();
    let by_themselves = reader.ledger_of(&exchanges, counter);

    let mut findings = findings_in(
        by_themselves.sent().collect(),
        log.start,
        &|_, _| true,
        counter,
    );
    // The gap that a request leaves would pass for a fault of the next.
    let follows_a_gap = |entry: &Entry| {
        entry
            .compared_with
            .is_some_and(|earlier| is_miscounted(ledger.request(earlier)))
    };
    findings.list.retain_mut(|finding| {
        finding.occurrences.retain_mut(|occurrence| {
            let (index, entry) = sound[occurrence.request];
            occurrence.request = index;
            !follows_a_gap(entry)
        });
        !finding.occurrences.is_empty()
    });
    findings.saving_together = findings.saving_together.filter(|_| findings.list.len() > 1);
    findings
}
