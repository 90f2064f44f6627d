//! A block's lines, marked with what the step changed and, apart from that, what the last save changed.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use crate::base::diff::{DiffLine, LineChange, diff, line_ranges};
use crate::timeline::Part;
use crate::tui::schema;

/// Lines that say nothing.
const FILLERS: [&str; 3] = ["", "<tools>", "</tools>"];

/// The block now, at the step before if it differed, and before the last save if it differed.
#[derive(Clone, Default)]
pub struct Texts {
    pub now: Arc<str>,
    pub step_before: Option<Arc<str>>,
    pub save_before: Option<Arc<str>>,
}

/// The rows of a block, with the changes of the step and of the last save.
#[derive(Default)]
pub struct BlockDiff {
    pub texts: Texts,
    pub rows: Vec<BlockRow>,
    /// The rows that say something, for a pane that is short of room.
    pub filled: Vec<usize>,
    pub first_step_change: Option<usize>,
    pub first_edit: Option<usize>,
}

/// One row of a diffed block.
pub enum BlockRow {
    /// With the words that the save changed, if it changed the line.
    Line(DiffLine, Option<Vec<Range<usize>>>),
    /// How many lines the save took out here.
    EditedOut(usize),
}

/// The last diff of each block, with what it was made from.
#[derive(Default)]
pub struct BlockDiffs(HashMap<(Part, bool), (Texts, Rc<BlockDiff>)>);

impl BlockDiffs {
    /// Diffs again only when a text is another one, so that a long page costs nothing from step to step.
    /// `in_words` is for tool definitions, whose schemas are then spelled out.
    pub(super) fn of(&mut self, part: Part, texts: Texts, in_words: bool) -> Rc<BlockDiff> {
        let (made_from, diff) = self.0.entry((part, in_words)).or_default();
        if made_from.addresses() != texts.addresses() {
            let spelled_out = in_words.then(|| texts.in_words()).flatten();
            *diff = Rc::new(BlockDiff::of(spelled_out.unwrap_or_else(|| texts.clone())));
            *made_from = texts;
        }
        diff.clone()
    }
}

impl Texts {
    fn addresses(&self) -> [Option<*const u8>; 3] {
        let texts = [
            Some(&self.now),
            self.step_before.as_ref(),
            self.save_before.as_ref(),
        ];
        texts.map(|text| Some(text?.as_ptr()))
    }

    /// `None` if the words would hide a change, such as one in the order of a schema's keys.
    fn in_words(&self) -> Option<Texts> {
        let now: Arc<str> = schema::definitions_in_words(&self.now).into();
        let earlier = |text: &Option<Arc<str>>| match text {
            Some(text) => {
                let words: Arc<str> = schema::definitions_in_words(text).into();
                (words != now || *text == self.now).then_some(Some(words))
            }
            None => Some(None),
        };
        Some(Texts {
            step_before: earlier(&self.step_before)?,
            save_before: earlier(&self.save_before)?,
            now,
        })
    }

    /// `None` if there is no such text, or it is the same.
    fn diff_from(&self, before: Option<&str>) -> Option<Vec<DiffLine>> {
        let before = before.filter(|before| **before != *self.now)?;
        Some(diff(before, &self.now))
    }

    /// The step's diff, with the save's laid over it. Both have every line of `now`, in order.
    fn rows(&self) -> Vec<BlockRow> {
        let unchanged = |range| DiffLine {
            change: LineChange::Same,
            range,
            words: Vec::new(),
        };
        let lines = self
            .diff_from(self.step_before.as_deref())
            .unwrap_or_else(|| line_ranges(&self.now).map(unchanged).collect());
        let mut edits = self
            .diff_from(self.save_before.as_deref())
            .unwrap_or_default()
            .into_iter()
            .peekable();
        let mut rows = Vec::new();
        let mut edited_out = 0_usize;
        for mut line in lines {
            // Blank lines come and go with their paragraphs, and marks on them would only be noise.
            let is_blank = line.range.is_empty();
            if line.change == LineChange::Removed {
                if !is_blank {
                    rows.push(BlockRow::Line(line, None));
                }
                continue;
            }
            while edits
                .next_if(|edit| edit.change == LineChange::Removed)
                .is_some()
            {
                edited_out += 1;
            }
            let mut edited_words = None;
            match edits.next() {
                // It stands for one of the lines that went.
                Some(edit) if edit.change == LineChange::Added => {
                    edited_out = edited_out.saturating_sub(1);
                    edited_words = Some(edit.words);
                }
                _ if edited_out > 0 => {
                    rows.push(BlockRow::EditedOut(std::mem::take(&mut edited_out)))
                }
                _ => {}
            }
            if is_blank {
                line.change = LineChange::Same;
                edited_words = None;
            }
            rows.push(BlockRow::Line(line, edited_words));
        }
        edited_out += edits.count();
        if edited_out > 0 {
            rows.push(BlockRow::EditedOut(edited_out));
        }
        rows
    }
}

impl BlockDiff {
    fn of(texts: Texts) -> BlockDiff {
        let mut diff = BlockDiff {
            rows: texts.rows(),
            texts,
            ..BlockDiff::default()
        };
        for (index, row) in diff.rows.iter().enumerate() {
            let (is_changed, is_edited) = match row {
                BlockRow::Line(line, _)
                    if line.change != LineChange::Removed
                        && FILLERS.contains(&diff.text_of(line)) =>
                {
                    continue;
                }
                BlockRow::Line(line, edited_words) => {
                    (line.change != LineChange::Same, edited_words.is_some())
                }
                BlockRow::EditedOut(_) => (false, true),
            };
            diff.filled.push(index);
            if is_changed {
                diff.first_step_change.get_or_insert(index);
            }
            if is_edited {
                diff.first_edit.get_or_insert(index);
            }
        }
        diff
    }

    pub fn text_of(&self, line: &DiffLine) -> &str {
        let whole = match &self.texts.step_before {
            Some(before) if line.change == LineChange::Removed => before,
            _ => &self.texts.now,
        };
        &whole[line.range.clone()]
    }

    /// The first row with such a line of the block as it is now.
    pub fn row_where(&self, is_wanted: impl Fn(&DiffLine) -> bool) -> Option<usize> {
        self.rows.iter().position(|row| match row {
            BlockRow::Line(line, _) => line.change != LineChange::Removed && is_wanted(line),
            BlockRow::EditedOut(_) => false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_that_the_words_leave_out_is_shown_in_the_schema() {
        let tool = |title: &str| Arc::from(format!("- ring: Rings.\n  {{\"title\":\"{title}\"}}"));
        let shown = |before| {
            let texts = Texts {
                now: tool("New"),
                step_before: Some(tool(before)),
                save_before: None,
            };
            let diff = BlockDiffs::default().of(Part::Definitions, texts, true);
            diff.texts.now.to_string()
        };
        assert_eq!(shown("New"), "● ring: Rings.");
        assert!(shown("Old").contains("\"New\""));
    }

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
            BlockRow::Line(line, edit) => {
                format!(
                    "{:?} {}{}",
                    line.change,
                    diff.text_of(line),
                    if edit.is_some() { "~" } else { "" }
                )
            }
            BlockRow::EditedOut(count) => format!("{count} out"),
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
