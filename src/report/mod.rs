//! A played call as one HTML page that needs nothing else.

mod edit;
mod html;
mod mask;
mod page;
mod step;

pub use page::Report;
