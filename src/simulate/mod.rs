//! The one way from an agent and a call, or from a log, to a timeline with its bill and its review.

mod answered;
mod apps;
mod billing;
mod costs;
mod follow;
mod simulator;
#[cfg(test)]
mod tests;
mod trace;

pub use answered::{Answered, Figure};
pub use apps::bill_app;
pub use billing::bill_again;
pub use costs::{Figures, LayoutCosts, ModelCosts, keep_traffic};
pub use follow::Follower;
pub use simulator::{Simulation, Simulator};
pub use trace::Trace;
