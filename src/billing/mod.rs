//! What a provider bills: requests, their tokens, its cache and its prices.
//!
//! A simulated call (`arrange`) and a log (`trace`) both become `request::Request`s, weighed by one `meter` and sent to
//! one `cache`.

mod arrange;
mod bill;
mod body;
pub mod cache;
mod catalog;
mod counter;
mod layout;
mod ledger;
mod listing;
pub mod meter;
pub mod miss;
pub mod model;
pub mod piece;
pub mod request;
mod spec;
mod terms;

pub use bill::{Bill, Part, Share, Totals, dollars};
pub use body::request_body;
pub use catalog::{Catalog, DEFAULT_MODEL};
pub use counter::Counter;
pub use layout::Layout;
pub use ledger::{Ledger, requests_of};
pub use miss::{Cause, Miss};
pub use model::{Model, Standing};
pub use piece::Section;
pub use terms::{Terms, Wishes};
