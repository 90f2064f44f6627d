//! Finds the author's line for text that no host has mapped, such as a docstring or a knowledge page.

use super::changes::{Change, marked_lines};
use crate::base::{Place, limits};
use crate::call::Timeline;
use crate::files::read::{line_at, read_text};
use crate::prompt::diff::LineChange;
use crate::script::BlockName;

/// Shorter text would be found all over the files.
const FEWEST_CHARACTERS: usize = 4;

/// The first line of the agent's files that holds this text.
pub fn source_of_text(text: &str, timeline: &Timeline) -> Option<Place> {
    timeline.files.iter().find_map(|file| place_in(file, text))
}

pub fn source_of_change(change: &Change, timeline: &Timeline) -> Option<Place> {
    if change.source.is_some() {
        return change.source.clone();
    }
    let added = marked_lines(change)
        .into_iter()
        .find(|line| line.change == LineChange::Added)?;
    // A docstring is joined from several lines, so the whole may be in no file where its changed words are.
    let whole = change.after.lines().next()?;
    let changed_words = added.stretches.iter().filter(|(_, is_changed)| *is_changed);
    let mut texts = [whole]
        .into_iter()
        .chain(changed_words.map(|(text, _)| text.as_str()));
    if change.topic.part() == <&str>::from(BlockName::Knowledge)
        && let Some(page) = &timeline.knowledge_file
    {
        return texts.find_map(|text| place_in(page, text));
    }
    texts.find_map(|text| source_of_text(text, timeline))
}

fn place_in(file: &std::path::Path, text: &str) -> Option<Place> {
    let text = Some(text.trim())
        .filter(|text| text.chars().count() >= FEWEST_CHARACTERS && file.is_file())?;
    let source = read_text(file, limits::KNOWLEDGE).ok()?;
    Some(Place {
        file: file.into(),
        line: line_at(&source, source.find(text)?),
    })
}
