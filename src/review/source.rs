//! Finds the author's line for text that no host has mapped, such as a docstring or a knowledge page.

use crate::base::{Place, limits};
use crate::files::read::{line_at, read_text};
use crate::timeline::Timeline;

/// Shorter text would be found all over the files.
const FEWEST_CHARACTERS: usize = 4;

/// The first line of the agent's files that holds this text.
pub fn source_of_text(text: &str, timeline: &Timeline) -> Option<Place> {
    timeline.files.iter().find_map(|file| place_in(file, text))
}

pub fn place_in(file: &std::path::Path, text: &str) -> Option<Place> {
    let text = Some(text.trim())
        .filter(|text| text.chars().count() >= FEWEST_CHARACTERS && file.is_file())?;
    let source = read_text(file, limits::KNOWLEDGE).ok()?;
    Some(Place {
        file: file.into(),
        line: line_at(&source, source.find(text)?),
    })
}
