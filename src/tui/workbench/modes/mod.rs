//! The panes that a key opens over the workbench, each with its own state, keys and drawing.
//!
//! To add one, write a file or a folder here that implements [`mode::Mode`] and has a `LISTING`,
//! and name it in [`MODES`]. Its key, the help and the `:` list follow from that.

mod body;
mod channels;
mod chart;
mod gallery;
mod git_diff;
mod log;
mod mode;
mod open;
mod parts;
mod presenter;
mod problems;

use self::mode::Listing;
use crate::tui::keymap::Binding;

const MODES: &[Listing] = &[
    channels::LISTING,
    body::LISTING,
    parts::LISTING,
    git_diff::LISTING,
    gallery::LISTING,
    problems::LISTING,
    log::LISTING,
    chart::LISTING,
    presenter::LISTING,
];

pub use open::OpenMode;

/// The keys that open the modes.
pub fn bindings() -> impl Iterator<Item = Binding> {
    MODES.iter().map(|listing| listing.binding)
}

pub fn none_open() -> OpenMode {
    OpenMode::among(MODES)
}
