//! What a provider bills: a request's tokens, its cache and its prices.
//!
//! A log's request (`weigh`) and a simulated call's plan (`weigh_plan`) both become a `WeighedRequest`, with the same
//! `meter`. That is sent to a `cache`, and what the cache says of it becomes a `Bill`. The `biller` does this for each
//! step of a call, and leaves a `Ledger`.

mod asking;
mod bill;
mod biller;
pub mod cache;
mod catalog;
mod costs;
mod counter;
mod ledger;
mod listing;
pub mod meter;
pub mod miss;
pub mod model;
mod ranking;
pub mod segment;
mod spec;
mod terms;
#[cfg(test)]
pub mod tests;
mod volume;
pub mod weigh;
mod weigh_plan;
pub mod weighed;

pub use crate::api::Layout;
pub use asking::requests_of;
pub use bill::{Bill, Part, Share, Totals, dollars, tidy};
pub use biller::Biller;
pub use catalog::{Catalog, DEFAULT_MODEL};
pub use costs::{Figures, LayoutCosts, ModelCosts, keep_traffic};
pub use counter::Counter;
pub use ledger::Ledger;
pub use miss::{Cause, Miss};
pub use model::{Model, Standing};
pub use ranking::{NEAR_TIE_PERCENT, Rank, rank};
pub use segment::Section;
pub use terms::{Terms, Wishes};
pub use volume::{DAYS_A_MONTH, Volume, per_1000};
