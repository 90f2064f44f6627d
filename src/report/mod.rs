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
pub use page::Report;
