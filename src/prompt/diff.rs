//! Two texts of a block, line by line, with the words that changed.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

/// Past this, a diff is coarser, and still hides nothing.
const TIME_ALLOWED: Duration = Duration::from_millis(100);
/// Lines that share less than this were replaced, not reworded, and marking words in them would be noise.
const LEAST_SHARED: f64 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DiffLine {
    pub change: Change,
    /// The line's bytes: in the old text if it was removed, else in the new.
    pub range: Range<usize>,
    /// The bytes of the same text that differ from the line opposite. Empty where the whole line came or went.
    pub words: Vec<Range<usize>>,
}

pub fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.lines().map(|line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        start..start + line.len()
    })
}

pub fn diff(old: &str, new: &str) -> Vec<DiffLine> {
    let deadline = Some(Instant::now() + TIME_ALLOWED);
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let (old_ranges, new_ranges): (Vec<_>, Vec<_>) =
        (line_ranges(old).collect(), line_ranges(new).collect());
    let lines = |change, ranges: &[Range<usize>]| -> Vec<_> {
        ranges
            .iter()
            .map(|range| DiffLine {
                change,
                range: range.clone(),
                words: Vec::new(),
            })
            .collect()
    };
    let mut all = Vec::new();
    for op in capture_diff_slices_deadline(Algorithm::Patience, &old_lines, &new_lines, deadline) {
        if op.tag() == DiffTag::Equal {
            all.extend(lines(Change::Same, &new_ranges[op.new_range()]));
            continue;
        }
        let mut removed = lines(Change::Removed, &old_ranges[op.old_range()]);
        let mut added = lines(Change::Added, &new_ranges[op.new_range()]);
        for (before, after) in removed.iter_mut().zip(&mut added) {
            [before.words, after.words] =
                changed_words([(old, &before.range), (new, &after.range)], deadline);
        }
        all.extend(removed.into_iter().chain(added));
    }
    all
}

fn changed_words(
    sides: [(&str, &Range<usize>); 2],
    deadline: Option<Instant>,
) -> [Vec<Range<usize>>; 2] {
    let words =
        sides.map(|(text, line)| text[line.clone()].split_word_bounds().collect::<Vec<_>>());
    let mut changed: [Vec<Range<usize>>; 2] = Default::default();
    for op in capture_diff_slices_deadline(Algorithm::Myers, &words[0], &words[1], deadline) {
        for (side, run) in [op.old_range(), op.new_range()].into_iter().enumerate() {
            let (text, run) = (sides[side].0, &words[side][run]);
            let Some(first) = run.first().filter(|_| op.tag() != DiffTag::Equal) else {
                continue;
            };
            let start = first.as_ptr().addr() - text.as_ptr().addr();
            let end = start + run.iter().map(|word| word.len()).sum::<usize>();
            match changed[side].last_mut() {
                Some(last) if text[last.end..start].trim().is_empty() => last.end = end,
                _ => changed[side].push(start..end),
            }
        }
    }
    let differing: usize = changed.iter().flatten().map(Range::len).sum();
    let shared = 1.0 - differing as f64 / (sides[0].1.len() + sides[1].1.len()).max(1) as f64;
    if shared < LEAST_SHARED {
        Default::default()
    } else {
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reworded_line_marks_its_words_and_a_replaced_one_does_not() {
        let (old, new) = (
            "Offer two slots at most.\nKeep\nAsk why.",
            "Offer five slots at most.\nKeep\nConfirm the booking!",
        );
        let shown: Vec<_> = (diff(old, new).into_iter())
            .map(|line| {
                let text = if line.change == Change::Removed {
                    old
                } else {
                    new
                };
                (
                    line.change,
                    line.words
                        .into_iter()
                        .map(|word| &text[word])
                        .collect::<Vec<_>>(),
                )
            })
            .collect();
        use Change::*;
        assert_eq!(
            shown,
            [
                (Removed, vec!["two"]),
                (Added, vec!["five"]),
                (Same, vec![]),
                (Removed, vec![]),
                (Added, vec![])
            ]
        );
    }
}
