//! One block: a header that says whether it was resent and how it is billed, and its diffed text.

use std::ops::Range;
use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Shown;
use super::block_diff::{BlockDiff, Row, Texts};
use super::heading::Heading;
use crate::base::words::counted;
use crate::billing::Part;
use crate::call::{Frame, Timeline};
use crate::prompt::diff::Change;
use crate::script::BlockName;
use crate::tui::keymap::Action;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome, rows_needed};
use crate::tui::workbench::seen::{Pane, Seen};

pub struct BlockView<'s> {
    pub name: BlockName,
    shown: &'s Shown<'s>,
    scene: &'s Scene,
    step: usize,
    diff: Rc<BlockDiff>,
    /// The view failed to render, so this is an earlier one.
    is_unrendered: bool,
}

impl<'s> BlockView<'s> {
    pub fn new(
        shown: &'s Shown<'s>,
        (scene, step): (&'s Scene, usize),
        name: BlockName,
        seen: &mut Seen,
    ) -> Self {
        let timeline = &scene.timeline;
        let text_in =
            |timeline: &Timeline| Some(timeline.frames.get(step)?.blocks[name].text.clone());
        let is_unrendered = name == BlockName::View && timeline.frames[step].stale;
        let last_whole = shown
            .replay
            .last_whole
            .as_deref()
            .filter(|_| is_unrendered)
            .and_then(text_in);
        let before = timeline
            .before(step)
            .filter(|_| timeline.frames[step].resent.contains(&name));
        let texts = Texts {
            now: last_whole.or(text_in(timeline)).unwrap_or_default(),
            step_before: before.map(|before| before.blocks[name].text.clone()),
            save_before: shown
                .replay
                .before_edit
                .as_deref()
                .filter(|_| !is_unrendered)
                .and_then(text_in),
        };
        let diff = BlockDiff::keep_up(&mut seen.diffs[name as usize], texts);
        BlockView {
            name,
            shown,
            scene,
            step,
            diff,
            is_unrendered,
        }
    }

    fn frame(&self) -> &'s Frame {
        &self.scene.timeline.frames[self.step]
    }

    fn is_resent(&self) -> bool {
        self.frame().resent.contains(&self.name)
    }

    fn is_focused(&self) -> bool {
        self.shown.focus == Pane::Block(self.name)
    }

    /// How strong its claim is on rows that are scarce.
    pub fn weight(&self) -> u16 {
        let has_news = self.step > 0 && self.is_resent() || self.diff.first_edit.is_some();
        1 + u16::from(self.name == BlockName::Tools)
            + 2 * u16::from(has_news)
            + 4 * u16::from(self.is_focused())
    }

    pub fn heading(&self, width: u16) -> Heading {
        let state = match () {
            () if self.is_unrendered => Span::styled(" stale ", theme::ERROR.reversed()),
            () if self.is_resent() => Span::styled(" RESENT ", theme::RESENT.reversed()),
            () if self.diff.texts.now.is_empty() => Span::styled("empty ", theme::FAINT),
            () => Span::styled("kept ", theme::FAINT),
        };
        let asked_before = self
            .scene
            .request_before(self.step)
            .map(|step| &self.scene.timeline.frames[step].blocks[self.name]);
        let was_billed = !self.is_resent()
            && asked_before.is_some_and(|block| block.same_words(&self.frame().blocks[self.name]));
        let part = Part::Block(self.name);
        let mut heading = Heading::new(part, self.is_focused(), state);
        if !self.is_unrendered {
            heading = heading.billed((self.scene, self.step), part, was_billed, width);
        }
        if let Some(why) = self
            .scene
            .timeline
            .why_resent(self.step, self.name)
            .filter(|_| self.step > 0)
        {
            heading
                .notes
                .push(Passage::new(why, theme::RESENT.not_bold()).after(" ↳ ", theme::RESENT));
        }
        if self.diff.first_edit.is_some() {
            heading.notes.push(
                Passage::new("changed by your last save", theme::EDITED)
                    .after(" ~ ", theme::EDITED)
                    .clipped(true),
            );
        }
        heading
    }

    pub fn rows_wanted(&self, width: u16, most: u16) -> u16 {
        match self.advice() {
            Some(advice) => chrome::prose_rows(&[advice], width, most),
            None => rows_needed(
                &Passages(self.diff.rows.len(), &|index| self.passage(index)),
                width,
                most,
            ),
        }
    }

    fn advice(&self) -> Option<Passage<'static>> {
        let is_lacking = self.name == BlockName::Knowledge && self.diff.rows.is_empty();
        let advice = || {
            format!(
                "Put the page in knowledge.md, beside the agent. {} here opens it.",
                Action::Edit.key()
            )
        };
        is_lacking.then(|| Passage::new(advice(), theme::FAINT).after("  ", theme::PLAIN))
    }

    /// Marks the border beside a resent block.
    pub fn mark_border(&self, buffer: &mut Buffer, area: Rect) {
        for row in area.rows().filter(|_| self.is_resent()) {
            buffer.set_string(row.x.saturating_sub(1), row.y, "┃", theme::RESENT.not_dim());
        }
    }

    pub fn draw_text(&self, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
        if let Some(advice) = self.advice() {
            return chrome::prose(buffer, area, &[advice]);
        }
        let (filled, anchor) = (&self.diff.filled, self.anchor());
        let (viewport, query) = (
            seen.viewport(Pane::Block(self.name)),
            &self.shown.search.query,
        );
        if !self.shown.is_filled && self.rows_wanted(area.width, area.height + 1) > area.height {
            let anchor = Anchor::Passage(filled.partition_point(|index| *index < anchor));
            viewport.draw(
                buffer,
                area,
                &Passages(filled.len(), &|index| self.passage(filled[index])),
                anchor,
                query,
            );
        } else {
            viewport.draw(
                buffer,
                area,
                &Passages(self.diff.rows.len(), &|index| self.passage(index)),
                Anchor::Passage(anchor),
                query,
            );
        }
    }

    /// The row to keep in sight.
    fn anchor(&self) -> usize {
        let row_of = |is_wanted: &dyn Fn(&crate::prompt::diff::DiffLine) -> bool| {
            self.diff
                .rows
                .iter()
                .position(|row| matches!(row, Row::Line(line, _) if line.change != Change::Removed && is_wanted(line)))
        };
        let found = self
            .shown
            .search
            .revealed
            .and_then(|found| found.line)
            .filter(|(name, _)| *name == self.name);
        let opened = || {
            row_of(&|line| {
                self.gate_of(self.diff.text_of(line))
                    .is_some_and(|(was, is)| is && !was)
            })
        };
        let found = found.and_then(|(_, start)| row_of(&|line| line.range.start == start));
        let news = found
            .or(self.diff.first_edit)
            .or(self.diff.first_step_change);
        news.or_else(|| {
            (self.name == BlockName::Tools && self.is_resent())
                .then(opened)
                .flatten()
        })
        .unwrap_or(0)
    }

    /// Whether the tool that this line names was open, and is.
    fn gate_of(&self, line: &str) -> Option<(bool, bool)> {
        let timeline = &self.scene.timeline;
        let mut words = line
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .filter(|word| !word.is_empty())
            .take(4);
        let tool = words.find_map(|word| timeline.agent.tool(word))?;
        let is_open = |frame: &Frame| frame.open_tools.contains(&tool.name);
        Some((
            is_open(timeline.before(self.step).unwrap_or(self.frame())),
            is_open(self.frame()),
        ))
    }

    fn passage(&self, index: usize) -> Passage<'_> {
        let (line, edit) = match &self.diff.rows[index] {
            Row::Line(line, edit) => (line, edit),
            Row::EditedOut(count) => {
                return Passage::new(
                    format!("({} removed)", counted(*count, "line")),
                    theme::EDITED.italic(),
                )
                .after("~ ", theme::EDITED);
            }
        };
        let mut text = self.diff.text_of(line);
        let gate = (self.name == BlockName::Tools && line.change != Change::Removed)
            .then(|| self.gate_of(text))
            .flatten();
        let (mark, style) = match (line.change, gate) {
            (Change::Added, _) | (_, Some((false, true))) => ("+", theme::ADDED),
            (Change::Removed, _) | (_, Some((true, false))) => ("-", theme::REMOVED),
            _ if edit.is_some() => ("", theme::EDITED),
            _ if self.is_unrendered || self.shown.is_behind => (" ", theme::FAINT),
            (_, Some((_, false))) => (" ", theme::FAINT),
            _ => (" ", theme::PLAIN),
        };
        let mut passage = Passage {
            style,
            repeats_gutter: gate.is_none(),
            ..Passage::default()
        }
        .after(mark, style);
        passage = if edit.is_some() {
            passage.after(
                if mark.is_empty() { "~ " } else { "~" },
                theme::EDITED.bold(),
            )
        } else {
            passage.after(" ", style)
        };
        if let Some((_, is_open)) = gate {
            text = text.strip_prefix("- ").unwrap_or(text);
            passage = passage.after(
                if is_open { "● " } else { "○ " },
                if is_open { theme::GOOD } else { theme::FAINT },
            );
        }
        let start = line.range.end - text.len();
        let within =
            |word: &Range<usize>| word.start.saturating_sub(start)..word.end.saturating_sub(start);
        let edited = edit
            .iter()
            .flatten()
            .map(|word| (within(word), theme::EDITED_WORDS));
        let marks = line
            .words
            .iter()
            .map(|word| (within(word), theme::CHANGED_WORDS))
            .chain(edited)
            .collect();
        // A row for each tool shows them all. The focus, or a change of text, shows a tool in full.
        let clipped =
            gate.is_some() && !self.is_focused() && line.change == Change::Same && edit.is_none();
        Passage {
            text: text.into(),
            marks,
            clipped,
            ..passage
        }
    }
}
