//! Says which step of one reading is which step of another, and which line is which line.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use super::reading::{Line, Reading, StepReading};
use crate::base::diff::diff;

/// Past this, an alignment is coarser, and still hides nothing.
const TIME_ALLOWED: Duration = Duration::from_secs(1);
/// How many added lines are tried as the new wording of a removed one.
const LINES_TRIED: usize = 8;

/// One step in two readings, of which one may lack it.
pub struct StepPair<'r> {
    /// The step's number now. A step that is gone has the number of the one that follows it.
    pub index: usize,
    pub before: Option<&'r StepReading>,
    pub after: Option<&'r StepReading>,
}

/// A line that was removed, added or reworded.
#[derive(Clone, Copy)]
pub struct LinePair<'l> {
    pub before: Option<&'l Line>,
    pub after: Option<&'l Line>,
}

/// Pairs steps by their titles, so that one added step does not make all later ones differ.
pub fn paired_steps<'r>(before: &'r Reading, after: &'r Reading) -> Vec<StepPair<'r>> {
    let titles = |reading: &'r Reading| -> Vec<&str> {
        reading
            .steps
            .iter()
            .map(|step| step.title.as_str())
            .collect()
    };
    let mut pairs = Vec::new();
    for op in align(&titles(before), &titles(after)) {
        let old = &before.steps[op.old_range()];
        let new = op.new_range();
        if op.tag() == DiffTag::Equal {
            let both = old.iter().zip(new);
            pairs.extend(both.map(|(step, index)| StepPair {
                index,
                before: Some(step),
                after: Some(&after.steps[index]),
            }));
            continue;
        }
        let index = new.start.min(after.steps.len().saturating_sub(1));
        pairs.extend(old.iter().map(|step| StepPair {
            index,
            before: Some(step),
            after: None,
        }));
        pairs.extend(new.map(|index| StepPair {
            index,
            before: None,
            after: Some(&after.steps[index]),
        }));
    }
    pairs
}

/// The runs of lines that differ. Blank lines count only where nothing else does.
pub fn differing_lines<'l>(old: &'l [Line], new: &'l [Line]) -> Vec<Vec<LinePair<'l>>> {
    let with_words = |lines: &'l [Line]| -> Vec<&Line> {
        lines.iter().filter(|line| !line.text.is_empty()).collect()
    };
    let runs = runs(&with_words(old), &with_words(new));
    if runs.is_empty() {
        return self::runs(&Vec::from_iter(old), &Vec::from_iter(new));
    }
    runs
}

fn runs<'l>(old: &[&'l Line], new: &[&'l Line]) -> Vec<Vec<LinePair<'l>>> {
    let texts =
        |lines: &[&'l Line]| -> Vec<&str> { lines.iter().map(|line| line.text.as_str()).collect() };
    let differing = align(&texts(old), &texts(new))
        .into_iter()
        .filter(|op| op.tag() != DiffTag::Equal);
    differing
        .map(|op| paired_lines(&old[op.old_range()], &new[op.new_range()]))
        .collect()
}

/// Pairs each removed line with the added one that rewords it.
fn paired_lines<'l>(removed: &[&'l Line], mut added: &[&'l Line]) -> Vec<LinePair<'l>> {
    let only_added = |line: &&'l Line| LinePair {
        before: None,
        after: Some(*line),
    };
    let is_line_for_line = removed.len() == added.len();
    let mut pairs = Vec::new();
    for &before in removed {
        let mut candidates = added.iter().take(LINES_TRIED);
        match candidates.position(|after| is_line_for_line || rewords(before, after)) {
            Some(found) => {
                pairs.extend(added[..found].iter().map(only_added));
                pairs.push(LinePair {
                    before: Some(before),
                    after: Some(added[found]),
                });
                added = &added[found + 1..];
            }
            None => pairs.push(LinePair {
                before: Some(before),
                after: None,
            }),
        }
    }
    pairs.extend(added.iter().map(only_added));
    pairs
}

/// A diff marks words only in lines that have much in common.
fn rewords(before: &Line, after: &Line) -> bool {
    diff(&before.text, &after.text)
        .iter()
        .any(|line| !line.words.is_empty())
}

fn align(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(
        Algorithm::Patience,
        old,
        new,
        Some(Instant::now() + TIME_ALLOWED),
    )
}
