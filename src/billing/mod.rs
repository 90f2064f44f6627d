//! What a provider bills: a request's tokens, its cache and its prices.
//!
//! The `biller` takes exchanges, whoever made them. It `weigh`s each request with its model's `meter` and sends it to that
//! model's `cache`. What the cache says becomes a `Bill`, a `miss` is explained against the `closest` earlier request,
//! and the entry goes in the `Ledger`.

mod bill;
mod biller;
pub mod cache;
mod catalog;
mod closest;
mod counter;
mod images;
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
mod weigh;
pub mod weighed;

pub use bill::{Bill, Share, Totals, dollars, tidy};
pub use biller::Biller;
pub use catalog::{Catalog, DEFAULT_MODEL};
pub use counter::Counter;
pub use ledger::{Entry, Ledger};
pub use miss::{Cause, Miss};
pub use model::{AgainstMinimum, Model};
pub use ranking::{NEAR_TIE_PERCENT, Rank, rank};
pub use segment::Section;
pub use terms::{BillingTerms, Overrides};
pub use volume::{DAYS_A_MONTH, Volume, per_1000};
