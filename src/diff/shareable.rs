//! The changes as a pull request may show them.
//!
//! A line of an imported call's prompt may hold anything of its caller's, and nothing is guessed from a text's shape. So no
//! such line is shown at all. The edit behind it is, from the author's own source.

use super::changes::{Change, Topic};
use super::edits::{self, EditedFile};
use crate::script::BlockName;
use crate::timeline::Timeline;

const LEFT_OUT: &str = "(text of imported calls, which `cutline diff` shows on your machine)";

pub fn changes(all: &[Change], edited: &[EditedFile], today: &Timeline) -> Vec<Change> {
    let is_private = |change: &Change| match change.topic {
        // These have only the tools' names, and the lines of the page's file.
        Topic::OpenTools => false,
        Topic::Block(BlockName::Knowledge)
            if is_only_the_page(today) && change.places.is_empty() =>
        {
            false
        }
        _ => change.is_from_an_imported_call(),
    };
    let is_alike = |one: &Change, other: &Change| {
        is_private(other) && (one.topic, &one.source) == (other.topic, &other.source)
    };
    let mut shareable = Vec::new();
    for (index, change) in all.iter().enumerate() {
        if !is_private(change) {
            shareable.push(change.clone());
        } else if !all[..index].iter().any(|earlier| is_alike(change, earlier)) {
            let alike = all[index..].iter().filter(|later| is_alike(change, later));
            shareable.push(as_source(&Vec::from_iter(alike.cloned()), edited));
        }
    }
    shareable
}

/// A Stof agent writes its own static blocks, and may fill in the page from its state.
fn is_only_the_page(today: &Timeline) -> bool {
    let is_stof = today
        .agent_file
        .extension()
        .is_some_and(|ending| ending == "stof");
    today.knowledge_file.is_some() && !is_stof
}

/// One change for all of these, which are of one part and one line of the author's.
fn as_source(changes: &[Change], edited: &[EditedFile]) -> Change {
    let mut shown = Change::new(changes[0].topic);
    let mut showings = Vec::from_iter(changes.iter().flat_map(|change| &change.showings));
    showings.sort_by_key(|showing| (&showing.call, showing.steps.start));
    for showing in showings {
        shown.shows_at(&showing.call, showing.steps.clone());
    }
    let edits = edits::behind(edited, changes);
    let joined = |side: fn(&Change) -> &str| {
        Vec::from_iter(edits.iter().map(side).filter(|text| !text.is_empty())).join("\n")
    };
    (shown.before, shown.after) = (joined(|edit| &edit.before), joined(|edit| &edit.after));
    if edits.is_empty() {
        shown.after = LEFT_OUT.to_owned();
    }
    shown.source = edits.first().unwrap_or(&changes[0]).source.clone();
    shown
}
