//! A block's lines, marked with what the step changed and, apart from that, what the last save changed.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::prompt::diff::{Change, DiffLine, diff, line_ranges};

/// The block now, at the step before if it differed, and before the last save if it differed.
#[derive(Clone, Default)]
pub struct Texts {
    pub now: Arc<str>,
    pub step_before: Option<Arc<str>>,
    pub save_before: Option<Arc<str>>,
}

#[derive(Default)]
pub struct BlockDiff {
    pub texts: Texts,
    pub rows: Vec<Row>,
    /// The rows that say something, for a pane that is short of room.
    pub filled: Vec<usize>,
    pub first_step_change: Option<usize>,
    pub first_edit: Option<usize>,
}

pub enum Row {
    /// With the words that the save changed, if it changed the line.
    Line(DiffLine, Option<Vec<Range<usize>>>),
    /// How many lines the save took out here.
    EditedOut(usize),
}

impl BlockDiff {
    /// Diffs again only when a text is another one, so that a long page costs nothing from step to step.
    pub fn keep_up(kept: &mut Rc<BlockDiff>, texts: Texts) -> Rc<BlockDiff> {
        let addresses = |texts: &Texts| {
            [
                Some(&texts.now),
                texts.step_before.as_ref(),
                texts.save_before.as_ref(),
            ]
            .map(|text| text.map(|text| text.as_ptr()))
        };
        if addresses(&kept.texts) != addresses(&texts) {
            *kept = Rc::new(BlockDiff::of(texts));
        }
        kept.clone()
    }

    fn of(texts: Texts) -> BlockDiff {
        let unchanged = || {
            line_ranges(&texts.now)
                .map(|range| DiffLine {
                    change: Change::Same,
                    range,
                    words: Vec::new(),
                })
                .collect()
        };
        let differing = |before: &Option<Arc<str>>| {
            before
                .as_ref()
                .filter(|before| **before != texts.now)
                .map(|before| diff(before, &texts.now))
        };
        let mut edits = differing(&texts.save_before)
            .unwrap_or_default()
            .into_iter();
        let mut rows = Vec::new();
        let mut taken_out = 0_usize;
        for line in differing(&texts.step_before).unwrap_or_else(unchanged) {
            let mut edited = None;
            while let Some(edit) = (line.change != Change::Removed)
                .then(|| edits.next())
                .flatten()
            {
                match edit.change {
                    Change::Removed => {
                        taken_out += 1;
                        continue;
                    }
                    Change::Added => {
                        (taken_out, edited) = (taken_out.saturating_sub(1), Some(edit.words))
                    }
                    Change::Same => rows.extend(
                        (taken_out > 0).then(|| Row::EditedOut(std::mem::take(&mut taken_out))),
                    ),
                }
                break;
            }
            // Blank lines come and go with their paragraphs, and marks on them would only be noise.
            match line.change {
                Change::Removed if line.range.is_empty() => {}
                _ if line.range.is_empty() => rows.push(Row::Line(
                    DiffLine {
                        change: Change::Same,
                        ..line
                    },
                    None,
                )),
                _ => rows.push(Row::Line(line, edited)),
            }
        }
        taken_out += edits.count();
        rows.extend((taken_out > 0).then_some(Row::EditedOut(taken_out)));

        let is_filler = |row: &Row| match row {
            Row::Line(line, _) => {
                line.change != Change::Removed
                    && ["", "<tools>", "</tools>"].contains(&&texts.now[line.range.clone()])
            }
            Row::EditedOut(_) => false,
        };
        let filled: Vec<_> = (0..rows.len())
            .filter(|index| !is_filler(&rows[*index]))
            .collect();
        let first = |is_wanted: fn(&Row) -> bool| {
            filled
                .iter()
                .copied()
                .find(|index| is_wanted(&rows[*index]))
        };
        BlockDiff {
            first_step_change: first(
                |row| matches!(row, Row::Line(line, _) if line.change != Change::Same),
            ),
            first_edit: first(|row| !matches!(row, Row::Line(_, None))),
            filled,
            rows,
            texts,
        }
    }

    pub fn text_of(&self, line: &DiffLine) -> &str {
        let whole = self
            .texts
            .step_before
            .as_ref()
            .filter(|_| line.change == Change::Removed)
            .unwrap_or(&self.texts.now);
        &whole[line.range.clone()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steps_changes_and_a_saves_are_marked_apart() {
        let text = |lines: &str| Arc::from(lines.replace(' ', "\n"));
        let texts = Texts {
            now: text("a B c e"),
            step_before: Some(text("a B x e")),
            save_before: Some(text("a b c d e f")),
        };
        let diff = BlockDiff::of(texts);
        let rows = diff.rows.iter().map(|row| match row {
            Row::Line(line, edit) => {
                format!(
                    "{:?} {}{}",
                    line.change,
                    diff.text_of(line),
                    if edit.is_some() { "~" } else { "" }
                )
            }
            Row::EditedOut(count) => format!("{count} out"),
        });
        assert_eq!(
            rows.collect::<Vec<_>>(),
            [
                "Same a",
                "Same B~",
                "Removed x",
                "Added c",
                "1 out",
                "Same e",
                "1 out"
            ]
        );
    }
}
