//! The one way from an agent and a call, or from a log, to a timeline with its bill and its review.

mod answered;
mod apps;
mod billing;
mod costs;
mod follow;
mod side_by_side;
mod simulator;
#[cfg(test)]
mod tests;
mod trace;

use std::sync::Arc;

pub use answered::{Answered, Figure};
pub use apps::bill_app;
pub use billing::bill_again;
pub use costs::{Figures, LayoutCosts, ModelCosts, keep_traffic, likeness_to_traffic};
pub use follow::Follower;
pub use side_by_side::{side_by_side, threads_for};
pub use simulator::Simulator;
pub use trace::Trace;

use crate::agent::call::Outcomes;
use crate::billing::Ledger;
use crate::review::Review;
use crate::timeline::Timeline;

/// A call or a log, with its bill and its review.
#[derive(Clone, Debug)]
pub struct Simulation {
    pub timeline: Arc<Timeline>,
    /// `None` if no bill was asked for.
    pub ledger: Option<Ledger>,
    pub review: Review,
    /// What hooks and tools outside the sandbox came to.
    pub outcomes: Outcomes,
}

impl Simulation {
    /// Leaves out the problems that the project's `allow` silences.
    fn of_a_call(
        timeline: Arc<Timeline>,
        ledger: Option<Ledger>,
        mut review: Review,
        outcomes: Outcomes,
    ) -> Simulation {
        for problems in &mut review.steps {
            problems.retain(|problem| !timeline.config.allows(problem));
        }
        Simulation {
            timeline,
            ledger,
            review,
            outcomes,
        }
    }
}
