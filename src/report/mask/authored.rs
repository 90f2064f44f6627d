//! Tells the author's own text from what a call put into it.
//!
//! The author's text is the same for every caller, so it is never masked. A blank in it would even
//! give a value away: the one missing row of a price table is the caller's plan.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::finder::words_of;
use crate::call::Timeline;
use crate::host::protocol::PieceKind;
use crate::prompt::{CHANNEL_NOTES, Text};
use crate::script::BlockName;

/// A shorter line could be a value that the author's text happens to have too.
const SHORTEST_QUOTE: usize = 20;

/// The author's text in all the blocks of a call.
pub struct Authored(String);

impl Authored {
    pub fn of(timeline: &Timeline) -> Authored {
        let wording = &timeline.config.wording;
        let configured = [&wording.spoken, &wording.web, &wording.whatsapp];
        let mut stretches = CHANNEL_NOTES.to_vec();
        stretches.extend(configured.into_iter().flatten().map(String::as_str));

        let mut seen_blocks = HashSet::new();
        let mut seen_stretches = HashSet::new();
        for frame in &timeline.frames {
            for name in BlockName::ALL {
                let block = &frame.blocks[name];
                if !seen_blocks.insert(Arc::as_ptr(block)) {
                    continue;
                }
                let mut start = 0;
                let end = block.text.len();
                for filled in filled_in(name, block).into_iter().chain(Some(end..end)) {
                    let stretch = &block.text[start..filled.start.max(start)];
                    if seen_stretches.insert(stretch) {
                        stretches.push(stretch);
                    }
                    start = start.max(filled.end);
                }
            }
        }
        Authored(stretches.join("\n"))
    }

    /// The words that the author writes in lower case, which are therefore not names.
    pub fn ordinary_words(&self) -> HashSet<&str> {
        words_of(&self.0)
            .filter(|word| word.starts_with(char::is_lowercase))
            .collect()
    }

    pub fn has(&self, text: &str) -> bool {
        self.0.contains(text)
    }

    /// Whether the author wrote the whole line around these bytes. The line may be cut with `…`.
    pub fn has_line_around(&self, text: &str, bytes: &Range<usize>) -> bool {
        let start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[bytes.end..]
            .find('\n')
            .map_or(text.len(), |at| bytes.end + at);
        let line = text[start..end].trim_matches('…');
        line.len() >= SHORTEST_QUOTE.max(bytes.len() + 1) && self.has(line)
    }
}

/// The bytes of a block that the call may have filled in, in order.
pub fn filled_in(name: BlockName, block: &Text) -> Vec<Range<usize>> {
    let is_view = name == BlockName::View;
    let mut ranges = Vec::new();
    // A view's text that no line of the source is known for could have come from anywhere.
    if is_view && block.spans.is_empty() {
        ranges.push(0..block.text.len());
    }
    for span in &block.spans {
        if span.kind != PieceKind::Literal || (is_view && span.place.is_none()) {
            ranges.push(span.range.clone());
        }
    }
    ranges.extend(channel_note(name, block));
    ranges.sort_by_key(|range| range.start);
    ranges
}

/// An agent may work its note for the channel out from its state, and hand it over as plain text.
pub fn channel_note(name: BlockName, block: &Text) -> Option<Range<usize>> {
    if name != BlockName::Identity {
        return None;
    }
    let start = block.text.rfind("<channel>")?;
    Some(start..block.text.len())
}
