//! A played call with all that is worked out from it ahead of time, so that drawing a step costs the same in any call.

use std::sync::Arc;

use super::widgets::bill::BillRows;
use crate::base::Problem;
use crate::billing::Ledger;
use crate::call::Timeline;
use crate::check::{Review, Simulation};

pub struct Scene {
    pub timeline: Arc<Timeline>,
    /// `None` until the tokenizer has loaded.
    pub ledger: Option<Ledger>,
    pub review: Review,
    /// Each problem once, with its step.
    pub problems: Vec<(usize, Problem)>,
    /// The steps that have a request.
    pub requests: Vec<usize>,
    /// Every line of the log: its step, and its place in that step's.
    pub logged: Vec<(usize, usize)>,
}

impl Scene {
    pub fn new(simulation: Simulation) -> Scene {
        let Simulation {
            timeline,
            ledger,
            review,
        } = simulation;
        let entries = ledger
            .iter()
            .flat_map(|ledger| ledger.steps.iter().enumerate());
        let logs = timeline
            .frames
            .iter()
            .enumerate()
            .flat_map(|(step, frame)| (0..frame.log.len()).map(move |line| (step, line)));
        Scene {
            problems: review
                .distinct()
                .into_iter()
                .map(|(step, problem)| (step, problem.clone()))
                .collect(),
            requests: entries
                .filter(|(_, entry)| entry.number.is_some())
                .map(|(step, _)| step)
                .collect(),
            logged: logs.collect(),
            review,
            ledger,
            timeline,
        }
    }

    pub fn last_step(&self) -> usize {
        self.timeline.frames.len() - 1
    }

    /// The step of the last request before this step.
    pub fn request_before(&self, step: usize) -> Option<usize> {
        self.requests[..self.requests.partition_point(|asked| *asked < step)]
            .last()
            .copied()
    }

    pub fn bill_rows(&self, step: usize) -> Option<BillRows<'_>> {
        let ledger = self.ledger.as_ref()?;
        let entry = &ledger.steps[step];
        Some(BillRows {
            label: entry
                .number
                .map_or("forecast".to_owned(), |number| format!("request {number}")),
            bill: &entry.bill,
            model: &ledger.model,
            caveat: self.timeline.frames[step]
                .stale
                .then_some("the view failed to render, so these figures are not for it"),
            is_lower_bound: ledger.lower_bound,
        })
    }
}
