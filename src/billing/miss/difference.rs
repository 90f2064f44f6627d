//! Two texts around the place where they first differ, short enough to show.

use crate::base::diff::shared_start;
use crate::billing::segment::Segment;

/// The characters quoted ahead of a difference, and from it on.
const QUOTED_AHEAD: usize = 24;
const QUOTED_FROM: usize = 120;

/// A side that has nothing there is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub before: String,
    pub after: String,
}

impl Difference {
    pub fn of_texts(before: &str, after: &str) -> Difference {
        let at = shared_start(before, after).len();
        Difference {
            before: excerpt(before, at),
            after: excerpt(after, at),
        }
    }

    pub fn between(before: Option<&Segment>, after: Option<&Segment>) -> Difference {
        match (before, after) {
            // Only the speaker or the id differs, so that is what must be shown.
            (Some(before), Some(after)) if before.text == after.text => {
                let labelled = |segment: &Segment| {
                    format!("[{}] {}", segment.label(), excerpt(&segment.text, 0))
                };
                Difference {
                    before: labelled(before),
                    after: labelled(after),
                }
            }
            _ => Difference::of_texts(
                before.map_or("", |segment| &segment.text),
                after.map_or("", |segment| &segment.text),
            ),
        }
    }
}

/// The text around a byte, from the start of a word.
pub fn excerpt(text: &str, at: usize) -> String {
    let start = match text[..at].char_indices().rev().nth(QUOTED_AHEAD) {
        Some((start, _)) => text[start..at]
            .find([' ', '\n'])
            .map_or(start, |space| start + space + 1),
        None => 0,
    };
    let end = text[at..]
        .char_indices()
        .nth(QUOTED_FROM)
        .map_or(text.len(), |(end, _)| at + end);
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        ellipsis(start > 0),
        &text[start..end],
        ellipsis(end < text.len())
    )
}
