//! One text of the prompt: a heading that says whether it was resent and how it is billed, and its diffed text.

use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::block_diff::{BlockDiff, BlockRow, Texts};
use super::canvas::Canvas;
use super::heading::Heading;
use crate::base::diff::{DiffLine, LineChange};
use crate::base::words::counted;
use crate::timeline::{Frame, Part, Timeline};
use crate::tui::keymap::KeyAction;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::state::{Pane, Workbench};

/// One part of the prompt at one step, ready to draw.
pub struct BlockPane<'b> {
    name: Part,
    bench: &'b Workbench,
    scene: &'b Scene,
    step: usize,
    frame: &'b Frame,
    diff: Rc<BlockDiff>,
    /// The view failed to render, so this is an earlier one.
    is_unrendered: bool,
    /// There are rows to spare, so no tool is cut to one.
    pub has_room: bool,
}

/// A tool's gate at the step before, and at this one.
#[derive(Clone, Copy)]
struct Gate {
    was_open: bool,
    is_open: bool,
}

impl<'b> BlockPane<'b> {
    /// `None` while there is no scene.
    pub fn new(bench: &'b Workbench, canvas: &mut Canvas, name: Part) -> Option<Self> {
        let scene = bench.scene()?;
        let frame = bench.frame()?;
        let step = bench.step();
        let is_unrendered = name == Part::VIEW && frame.stale;
        let text_in = |timeline: Option<&Timeline>| {
            Some(timeline?.frames.get(step)?.blocks[name].text.clone())
        };

        let mut texts = Texts {
            now: frame.blocks[name].text.clone(),
            ..Texts::default()
        };
        if scene.is_sent_again(step, name) {
            texts.step_before = scene
                .timeline
                .before(step)
                .map(|before| before.blocks[name].text.clone());
        }
        if !is_unrendered {
            texts.save_before = text_in(bench.playback.before_edit.timeline.as_deref());
        } else if let Some(last_good) = text_in(bench.playback.last_whole.as_deref()) {
            texts.now = last_good;
        }
        // The zoom shows the schemas as they are sent, and that is the text that a search finds.
        let in_words =
            name == Part::Definitions && !bench.is_zoomed && bench.search.query.is_empty();
        let diff = canvas.diffs.of(name, texts, in_words);
        Some(BlockPane {
            name,
            bench,
            scene,
            step,
            frame,
            diff,
            is_unrendered,
            has_room: false,
        })
    }

    pub fn is_resent(&self) -> bool {
        self.scene.is_sent_again(self.step, self.name)
    }

    fn is_focused(&self) -> bool {
        self.bench.has_focus(Pane::Part(self.name))
    }

    /// The step or the last save changed its words.
    pub fn has_new_text(&self) -> bool {
        self.diff.first_step_change.is_some() || self.diff.first_edit.is_some()
    }

    /// How strong its claim is on rows that are scarce.
    pub fn weight(&self) -> u16 {
        match self.name {
            _ if self.is_focused() => 24,
            _ if self.has_new_text() => 12,
            _ if self.is_resent() => 6,
            Part::System => 3,
            Part::TOOLS | Part::Definitions => 2,
            _ => 1,
        }
    }

    pub fn heading(&self) -> Heading {
        let fate = if self.is_unrendered {
            Span::styled(" stale ", theme::ERROR.reversed())
        } else if self.is_resent() {
            Span::styled(" RESENT ", theme::RESENT.reversed())
        } else if self.diff.texts.now.is_empty() {
            Span::styled("empty ", theme::FAINT)
        } else {
            Span::default()
        };
        let mut heading = Heading::new(self.name.name(), self.is_focused(), fate);
        if let (Some(ledger), false) = (&self.scene.ledger, self.is_unrendered) {
            let shown = self.bench.shown_step();
            heading.add_tokens(ledger.at(shown), &[self.name], self.was_cached(shown));
        }
        if self.is_resent()
            && let Some(why) = self.scene.timeline.why_resent(self.step, self.name)
        {
            heading
                .notes
                .push(Passage::new(why, theme::RESENT.not_bold()).after(" ↳ ", theme::RESENT));
        }
        if self.diff.first_edit.is_some() {
            let note = Passage::new("changed by your last save", theme::EDITED)
                .after(" ~ ", theme::EDITED);
            heading.notes.push(note.clipped(true));
        }
        heading
    }

    /// The dynamic region is billed anew in every request, so that is no news.
    fn was_cached(&self, shown: usize) -> bool {
        let Some(asked_at) = self.scene.request_before(shown) else {
            return false;
        };
        let then = &self.scene.timeline.frames[asked_at].blocks[self.name];
        self.name.is_static() && then.same_words(&self.frame.blocks[self.name])
    }

    /// For its text, counting no further than `most`.
    pub fn rows_wanted(&self, width: u16, most: u16) -> u16 {
        match self.advice() {
            Some(advice) => chrome::prose_rows(&[advice], width, most),
            None => Passages(self.diff.rows.len(), &|index| self.passage(index))
                .rows_needed(width, most),
        }
    }

    /// Without the blank lines, which are the first to go.
    pub fn rows_at_least(&self, width: u16, most: u16) -> u16 {
        let filled = &self.diff.filled;
        Passages(filled.len(), &|index| self.passage(filled[index])).rows_needed(width, most)
    }

    fn advice(&self) -> Option<Passage<'static>> {
        if self.name != Part::KNOWLEDGE || !self.diff.rows.is_empty() {
            return None;
        }
        let advice = format!(
            "Put the page in knowledge.md, beside the agent. {} here opens it.",
            KeyAction::Edit.key()
        );
        Some(Passage::new(advice, theme::FAINT).after("  ", theme::PLAIN))
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, heading: &Heading, note_rows: u16) {
        let pane = Pane::Part(self.name);
        canvas.drawn.places.push((pane, area));
        let below = heading.draw(canvas.buffer, area, note_rows);
        let rows_wanted = self.rows_wanted(below.width, below.height + 1);
        if self.is_resent() {
            for row in area.rows().take(usize::from(1 + note_rows + rows_wanted)) {
                canvas.buffer.set_string(
                    row.x.saturating_sub(1),
                    row.y,
                    "┃",
                    theme::RESENT.not_dim(),
                );
            }
        }
        if let Some(advice) = self.advice() {
            return chrome::prose(canvas.buffer, below, &[advice]);
        }
        let anchor = self.row_to_keep_in_sight();
        if rows_wanted <= below.height || self.bench.is_zoomed {
            let rows = Passages(self.diff.rows.len(), &|index| self.passage(index));
            return canvas.scrolled(pane, below, &rows, Anchor::Passage(anchor));
        }
        // Where rows are scarce, blank ones are left out.
        let filled = &self.diff.filled;
        let anchor = Anchor::Passage(filled.partition_point(|index| *index < anchor));
        canvas.scrolled(
            pane,
            below,
            &Passages(filled.len(), &|index| self.passage(filled[index])),
            anchor,
        );
    }

    /// A match of the search, or else what the last save changed, or else what the step did.
    fn row_to_keep_in_sight(&self) -> usize {
        if let Some(found) = self.bench.search.revealed
            && let Some((name, start)) = found.line
            && name == self.name
            && let Some(row) = self.diff.row_where(|line| line.range.start == start)
        {
            return row;
        }
        if let Some(row) = self.diff.first_edit.or(self.diff.first_step_change) {
            return row;
        }
        if self.name != Part::TOOLS || !self.is_resent() {
            return 0;
        }
        let opens_now = |line: &DiffLine| {
            self.gate_of(line)
                .is_some_and(|gate| gate.is_open && !gate.was_open)
        };
        self.diff.row_where(opens_now).unwrap_or(0)
    }

    /// The gate of the tool that a line of the tools block names among its first words.
    fn gate_of(&self, line: &DiffLine) -> Option<Gate> {
        if self.name != Part::TOOLS || line.change == LineChange::Removed {
            return None;
        }
        let timeline = &self.scene.timeline;
        let words = self
            .diff
            .text_of(line)
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let tool = words
            .filter(|word| !word.is_empty())
            .take(4)
            .find_map(|word| timeline.agent.tool(word))?;
        let before = timeline.before(self.step).unwrap_or(self.frame);
        Some(Gate {
            was_open: before.open_tools.contains(&tool.name),
            is_open: self.frame.open_tools.contains(&tool.name),
        })
    }

    fn passage(&self, index: usize) -> Passage<'_> {
        match &self.diff.rows[index] {
            BlockRow::Line(line, edited_words) => self.line(line, edited_words.as_deref()),
            BlockRow::EditedOut(count) => {
                let text = format!("({} removed)", counted(*count, "line"));
                Passage::new(text, theme::EDITED.italic()).after("~ ", theme::EDITED)
            }
        }
    }

    fn line(&self, line: &DiffLine, edited_words: Option<&[Range<usize>]>) -> Passage<'_> {
        let gate = self.gate_of(line);
        let is_edited = edited_words.is_some();
        let (mark, style) = match (line.change, gate.map(|gate| (gate.was_open, gate.is_open))) {
            (LineChange::Added, _) => ("+", theme::ADDED),
            (LineChange::Removed, _) => ("-", theme::REMOVED),
            _ if is_edited => ("", theme::EDITED),
            // A tool that opens or closes keeps its words, so it is no line of a diff.
            (_, Some((was_open, is_open))) if was_open != is_open => (" ", theme::RESENT),
            (_, Some((_, false))) => (" ", theme::FAINT),
            _ if self.is_unrendered || self.bench.is_behind() => (" ", theme::FAINT),
            _ => (" ", theme::PLAIN),
        };
        let mut text = self.diff.text_of(line);
        if gate.is_some() {
            text = text.strip_prefix("- ").unwrap_or(text);
        }
        let edit_mark = format!("{:1$}", if is_edited { "~" } else { "" }, 2 - mark.len());
        let mut passage = Passage::new(text, style)
            .after(mark, style)
            .after(edit_mark, theme::EDITED.bold());
        match gate {
            Some(gate) if gate.is_open => passage = passage.after("● ", theme::GOOD),
            Some(_) => passage = passage.after("○ ", theme::FAINT),
            None => passage.repeats_gutter = true,
        }

        let start = line.range.end - text.len();
        let within =
            |word: &Range<usize>| word.start.saturating_sub(start)..word.end.saturating_sub(start);
        for word in &line.words {
            passage.marks.push((within(word), theme::CHANGED_WORDS));
        }
        for word in edited_words.unwrap_or_default() {
            passage.marks.push((within(word), theme::EDITED_WORDS));
        }
        // A row for each tool shows them all. The focus, or a change of text, shows a tool in full.
        passage.clipped(
            (gate.is_some() || self.name == Part::Definitions)
                && !self.is_focused()
                && !self.has_room
                && line.change == LineChange::Same
                && !is_edited,
        )
    }
}
