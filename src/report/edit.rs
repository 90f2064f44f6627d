//! A block's new text as edits to its last one. The page holds no text twice, so it grows only by what steps change.

use std::ops::Range;

use serde::Serialize;

use crate::base::diff::{DiffLine, LineChange, diff};

/// Anything shorter takes fewer bytes to repeat than to point at.
const WORTH_COPYING: usize = 24;

/// Offsets count UTF-16 units, as the page's script does.
type Units = [usize; 2];

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct BlockEdit {
    /// How many lines stay as they are before this edit.
    keep: usize,
    /// For each line that goes, its changed words.
    removed: Vec<Vec<Units>>,
    /// For each line that comes, its stretches: unchanged and changed words by turns.
    added: Vec<Vec<AddedWords>>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum AddedWords {
    Text(String),
    /// From the removed line opposite.
    Copy(Units),
}

pub fn edits(old: &str, new: &str) -> Vec<BlockEdit> {
    let (mut edits, mut keep) = (Vec::new(), 0);
    for run in diff(old, new)
        .chunk_by(|a, b| (a.change == LineChange::Same) == (b.change == LineChange::Same))
    {
        if run[0].change == LineChange::Same {
            keep = run.len();
            continue;
        }
        let (removed, added): (Vec<_>, Vec<_>) = run
            .iter()
            .partition(|line| line.change == LineChange::Removed);
        let opposites = removed
            .iter()
            .map(|line| &old[line.range.clone()])
            .chain(std::iter::repeat(""));
        edits.push(BlockEdit {
            keep,
            removed: removed
                .iter()
                .map(|line| changed_words(old, line))
                .collect(),
            added: added
                .iter()
                .zip(opposites)
                .map(|(line, opposite)| stretches(new, line, opposite))
                .collect(),
        });
    }
    edits
}

fn changed_words(text: &str, line: &DiffLine) -> Vec<Units> {
    let mut reader = UnitCounter::of(&text[line.range.start..]);
    line.words
        .iter()
        .map(|word| reader.units(word.start - line.range.start..word.end - line.range.start))
        .collect()
}

fn stretches(text: &str, line: &DiffLine, opposite: &str) -> Vec<AddedWords> {
    let edges = line.words.iter().flat_map(|word| [word.start, word.end]);
    let edges: Vec<_> = [line.range.start]
        .into_iter()
        .chain(edges)
        .chain([line.range.end])
        .collect();
    let mut reader = UnitCounter::of(opposite);
    let stretches = edges.windows(2).enumerate().map(|(index, edges)| {
        let words = &text[edges[0]..edges[1]];
        let copy = (index % 2 == 0 && words.len() >= WORTH_COPYING)
            .then(|| reader.find(words))
            .flatten();
        copy.map_or_else(|| AddedWords::Text(words.to_owned()), AddedWords::Copy)
    });
    stretches.collect()
}

/// Goes through a line once, turning bytes into UTF-16 units.
struct UnitCounter<'t> {
    text: &'t str,
    byte: usize,
    unit: usize,
}

impl<'t> UnitCounter<'t> {
    fn of(text: &'t str) -> Self {
        UnitCounter {
            text,
            byte: 0,
            unit: 0,
        }
    }

    fn units(&mut self, bytes: Range<usize>) -> Units {
        [bytes.start, bytes.end].map(|byte| {
            self.unit += self.text[self.byte..byte].encode_utf16().count();
            self.byte = byte;
            self.unit
        })
    }

    fn find(&mut self, words: &str) -> Option<Units> {
        let start = self.byte + self.text[self.byte..].find(words)?;
        Some(self.units(start..start + words.len()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::edits;

    #[test]
    fn an_edit_holds_only_what_is_new() {
        let old = "Hello.\n🐕 Rex is due for his booster on Monday\nGoodbye.";
        let new = "Hello.\n🐕 Rex is due for his booster on Friday\nGoodbye.\nHang up.";
        let reworded =
            json!({"keep": 1, "removed": [[[33, 39]]], "added": [[[0, 33], "Friday", ""]]});
        assert_eq!(
            json!(edits(old, new)),
            json!([reworded, {"keep": 1, "removed": [], "added": [["Hang up."]]}])
        );
    }
}
