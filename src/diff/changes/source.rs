//! Finds the author's line behind a change.

use super::{Change, marked_lines};
use crate::base::Place;
use crate::base::diff::LineChange;
use crate::review::source::{place_in, source_of_text};
use crate::script::BlockName;
use crate::timeline::Timeline;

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
