//! Two texts of a block, line by line, with the words that changed.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

use super::words::range_in;

/// Past this, a diff is coarser, and still hides nothing.
const TIME_ALLOWED: Duration = Duration::from_millis(100);
/// Lines that share less than this were replaced, not reworded, and marking words in them would be noise.
const LEAST_SHARED: f64 = 0.45;

/// Whether a line of a diff stayed, went or came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineChange {
    Same,
    Removed,
    Added,
}

/// One line of a diff, with the words in it that changed.
#[derive(Clone, Debug, PartialEq)]
pub struct DiffLine {
    pub change: LineChange,
    /// The line's bytes: in the old text if it was removed, else in the new.
    pub range: Range<usize>,
    /// The bytes of the same text that differ from the line opposite. Empty where the whole line came or went.
    pub words: Vec<Range<usize>>,
}

pub fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.lines().map(|line| range_in(text, line))
}

/// Every line of both texts. Where lines differ, the removed ones come before the added.
pub fn diff(old: &str, new: &str) -> Vec<DiffLine> {
    let deadline = Some(Instant::now() + TIME_ALLOWED);
    let old_lines: Vec<_> = old.lines().collect();
    let new_lines: Vec<_> = new.lines().collect();
    let mut all = Vec::new();
    for op in capture_diff_slices_deadline(Algorithm::Patience, &old_lines, &new_lines, deadline) {
        if op.tag() == DiffTag::Equal {
            all.extend(whole_lines(
                LineChange::Same,
                new,
                &new_lines[op.new_range()],
            ));
            continue;
        }
        let mut removed = whole_lines(LineChange::Removed, old, &old_lines[op.old_range()]);
        let mut added = whole_lines(LineChange::Added, new, &new_lines[op.new_range()]);
        for (before, after) in removed.iter_mut().zip(&mut added) {
            mark_words(before, old, after, new, deadline);
        }
        all.append(&mut removed);
        all.append(&mut added);
    }
    all
}

fn whole_lines(change: LineChange, text: &str, lines: &[&str]) -> Vec<DiffLine> {
    let whole = |line: &&str| DiffLine {
        change,
        range: range_in(text, line),
        words: Vec::new(),
    };
    lines.iter().map(whole).collect()
}

/// Marks the words in which a removed line of `old` and an added line of `new` differ.
fn mark_words(
    before: &mut DiffLine,
    old: &str,
    after: &mut DiffLine,
    new: &str,
    deadline: Option<Instant>,
) {
    let old_words: Vec<_> = old[before.range.clone()].split_word_bounds().collect();
    let new_words: Vec<_> = new[after.range.clone()].split_word_bounds().collect();
    for op in capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, deadline) {
        if op.tag() != DiffTag::Equal {
            before.mark(old, &old_words[op.old_range()]);
            after.mark(new, &new_words[op.new_range()]);
        }
    }
    let differing: usize = before
        .words
        .iter()
        .chain(&after.words)
        .map(Range::len)
        .sum();
    let length = (before.range.len() + after.range.len()).max(1);
    if 1.0 - (differing as f64 / length as f64) < LEAST_SHARED {
        before.words.clear();
        after.words.clear();
    }
}

impl DiffLine {
    /// Marks a run of words of the text. Marks with only a space between them become one.
    fn mark(&mut self, text: &str, run: &[&str]) {
        let (Some(first), Some(last)) = (run.first(), run.last()) else {
            return;
        };
        let marked = range_in(text, first).start..range_in(text, last).end;
        match self.words.last_mut() {
            Some(previous) if text[previous.end..marked.start].trim().is_empty() => {
                previous.end = marked.end
            }
            _ => self.words.push(marked),
        }
    }
}

/// The start that two texts share.
pub fn shared_start<'a>(text: &'a str, other: &str) -> &'a str {
    // Whole chunks are compared first, which is many times quicker on a long page.
    let chunks = text
        .as_bytes()
        .chunks_exact(32)
        .zip(other.as_bytes().chunks_exact(32));
    let start = 32 * chunks.take_while(|(ours, theirs)| ours == theirs).count();
    let bytes = text.as_bytes()[start..]
        .iter()
        .zip(&other.as_bytes()[start..]);
    let end = start + bytes.take_while(|(ours, theirs)| ours == theirs).count();
    &text[..text.floor_char_boundary(end)]
}

/// The bytes of each text that lie between the start and the end that the two share.
pub fn differing_middles(ours: &str, theirs: &str) -> (Range<usize>, Range<usize>) {
    let start = shared_start(ours, theirs).len();
    let (our_rest, their_rest) = (&ours.as_bytes()[start..], &theirs.as_bytes()[start..]);
    // Whole chunks are compared first, which is many times quicker on a long page.
    let chunks = our_rest.rchunks_exact(32).zip(their_rest.rchunks_exact(32));
    let mut end = 32 * chunks.take_while(|(ours, theirs)| ours == theirs).count();
    let bytes = our_rest.iter().rev().zip(their_rest.iter().rev()).skip(end);
    end += bytes.take_while(|(ours, theirs)| ours == theirs).count();
    let end = ours.len() - ours.ceil_char_boundary(ours.len() - end);
    (start..ours.len() - end, start..theirs.len() - end)
}

/// What `ours` has in the place of `theirs`, widened to whole words.
pub fn differing_words<'t>(ours: &'t str, theirs: &str) -> &'t str {
    let middle = differing_middles(ours, theirs).0;
    let in_word = |letter: char| !letter.is_whitespace();
    let start = ours[..middle.start].trim_end_matches(in_word).len();
    let end = ours.len() - ours[middle.end..].trim_start_matches(in_word).len();
    &ours[start..end]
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
                let text = if line.change == LineChange::Removed {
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
        use LineChange::*;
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
