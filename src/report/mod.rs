//! A call or a log as one HTML page that needs nothing else.
//!
//! `page` gathers what the page knows, from `step`, `request`, `finding` and `layouts`. All of users'
//! text passes through `mask` on the way. `html` then fills the templates in `assets/report/`.

mod authored;
mod blank;
mod edit;
mod finding;
mod html;
mod layouts;
mod mask;
mod measure;
mod page;
mod part;
mod problem;
mod recorded;
mod request;
mod step;

pub use html::is_untouched_page;
pub use mask::Disclosure;

use crate::billing::Ledger;
use crate::review::Review;
use crate::timeline::Timeline;

/// All that a page is made from.
pub struct Report<'r> {
    /// `agent · call`. What follows the dot is shown only with all the other text.
    pub title: &'r str,
    pub timeline: &'r Timeline,
    pub ledger: &'r Ledger,
    pub review: &'r Review,
    /// What to know before trusting the figures, in sentences that quote nothing.
    pub caveats: &'r [String],
    pub disclosure: Disclosure,
}
