//! A played call as one HTML page that needs nothing else.
//!
//! `page` gathers what the page knows, from `step`, `request`, `recorded` and `layouts`. All of users'
//! text passes through `mask` on the way. `html` then fills the templates in `assets/report/`.

mod edit;
mod html;
mod layouts;
mod mask;
mod measure;
mod page;
mod recorded;
mod request;
mod step;

pub use mask::Summary as MaskSummary;
pub use page::Report;
