//! The call's steps, read as a conversation. Steps after the cursor have not happened yet, and are faint.

use std::cmp::Ordering;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::brief;
use super::canvas::Canvas;
use crate::base::Severity;
use crate::base::words::clip;
use crate::call::Frame;
use crate::files::call_file::spaced;
use crate::prompt::Item;
use crate::script::{Action, BlockName, Kind, Step};
use crate::tui::scene::Scene;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::state::{Pane, Workbench};
use crate::tui::{keymap, theme};

/// From this width the speakers have a column of their own.
const ROOMY: u16 = 46;
const SPEAKER_WIDTH: usize = 8;
/// A longer turn is cut, as the history has it whole.
const MOST_ROWS_OF_A_TURN: usize = 8;

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let steps = bench.call.script.steps.len();
    let position = format!("{}/{steps}", bench.cursor);
    let mut inside = canvas.frame(Pane::Conversation, area, "Conversation", &position);
    if inside.is_empty() {
        return;
    }
    if inside.width >= 34 {
        let top_border = Rect {
            y: area.y,
            ..inside
        };
        chrome::row(
            canvas.buffer,
            top_border,
            Vec::new(),
            vec![Span::styled(" resent ", theme::FAINT.not_bold())],
        );
    }
    draw_remarks(bench, canvas, &mut inside);

    let rows = Rows {
        bench,
        width: inside.width,
        digits: steps.max(1).ilog10() as usize + 1,
    };
    canvas.drawn.viewport(Pane::Conversation).selected = bench.cursor;
    canvas.scrolled(
        Pane::Conversation,
        inside,
        &Passages(steps + 1, &|index| rows.of_step(index)),
        Anchor::Selection,
    );
}

/// The step's note, what a golden asks of a model, or how to begin. A small pane keeps its rows for the steps.
fn draw_remarks(bench: &Workbench, canvas: &mut Canvas, area: &mut Rect) {
    let script = &bench.call.script;
    let mut remarks = Vec::new();
    remarks.extend(script.note_of(bench.cursor).map(str::to_owned));
    if let Some(golden) = &script.origin.golden
        && let Some(expect) = &golden.expect
        && bench.cursor == 0
    {
        remarks.push(format!("The golden expects of a model: {}", spaced(expect)));
    }
    if script.steps.is_empty() {
        let key = keymap::Action::Add(Kind::Caller).key();
        remarks.push(format!("Press {key} to add the caller's first turn."));
    }
    let remark = |text| Passage::new(text, theme::FAINT.italic()).after(" ", theme::PLAIN);
    let remarks: Vec<_> = remarks.into_iter().map(remark).collect();
    let rows = chrome::prose_rows(&remarks, area.width, area.height / 2);
    let is_short_call = script.steps.len() < 3;
    if rows > 0 && (is_short_call || area.height - rows >= 16) {
        chrome::prose_below(canvas.buffer, area, &remarks, rows);
        chrome::take_bottom(area, 1);
    }
}

struct Rows<'r> {
    bench: &'r Workbench,
    width: u16,
    /// Of the last step's number.
    digits: usize,
}

impl Rows<'_> {
    fn of_step(&self, index: usize) -> Passage<'static> {
        let step = self.bench.call.script.step(index);
        let kind = step.map_or(Kind::Open, |step| step.action.kind());
        // While the scene lags behind an edit, its frame may be another step's.
        let played = self.bench.scene().filter(|scene| {
            index <= scene.last_step() && scene.timeline.script.step(index) == step
        });
        let frame = played.map(|scene| &scene.timeline.frames[index]);
        let is_current = index == self.bench.cursor;
        let is_ahead = index > self.bench.cursor;

        let mut row = Passage::default()
            .after(if is_current { "▸" } else { " " }, theme::FOCUS)
            .after(
                format!("{index:0$} ", self.digits),
                if is_current {
                    theme::FOCUS
                } else {
                    theme::FAINT
                },
            );
        if let Some(scene) = played {
            row.tail = marks(scene, index, is_ahead);
        }
        let speaker_style = match kind {
            Kind::Caller => theme::CALLER,
            Kind::Agent => theme::AGENT,
            _ => theme::FAINT,
        };
        let speaker_style = match index.cmp(&self.bench.cursor) {
            Ordering::Less => speaker_style,
            Ordering::Equal => speaker_style.not_dim().reversed(),
            Ordering::Greater => speaker_style.not_bold().dim(),
        };
        let speaker: &str = kind.into();
        row = if self.width >= ROOMY {
            let fill = " ".repeat(SPEAKER_WIDTH.saturating_sub(speaker.len()).max(1));
            row.after(speaker, speaker_style).after(fill, theme::PLAIN)
        } else {
            row.then(speaker, speaker_style).then(" ", theme::PLAIN)
        };
        let style = if is_ahead { theme::FAINT } else { theme::PLAIN };
        self.with_words(row, step, frame, style)
    }

    /// What is said wraps. All else takes one row, and a tool's result one more.
    fn with_words(
        &self,
        row: Passage<'static>,
        step: Option<&Step>,
        frame: Option<&Frame>,
        style: Style,
    ) -> Passage<'static> {
        let room = row.room(self.width);
        let first_room = room.saturating_sub(row.text.len());
        let Some(step) = step else {
            let (channel, medium) = self.bench.call.script.opening.channel_and_medium();
            return row.then(
                &clip(&format!("{channel}/{medium}"), first_room),
                theme::FAINT,
            );
        };
        match &step.action {
            Action::Caller { caller: text }
            | Action::Agent { agent: text }
            | Action::Collapse { collapse: text } => {
                row.then(&clip(text, room * MOST_ROWS_OF_A_TURN), style)
            }
            Action::Tool(call) => {
                let called = format!("{}({})", call.name, brief::of_fields(&call.args));
                let row = row.then(&clip(&called, first_room), style);
                let Some(Item::ToolResult { text, error, .. }) =
                    frame.and_then(|frame| frame.added.last())
                else {
                    return row;
                };
                let (mark, style) = if *error {
                    ("✗", style.patch(theme::REMOVED))
                } else if call.is_scripted() {
                    ("↳ scripted:", theme::FAINT)
                } else {
                    ("↳", theme::FAINT)
                };
                let result = if text.is_empty() {
                    "nothing".to_owned()
                } else {
                    brief::of_result(text)
                };
                row.then("\n", style)
                    .then(&clip(&format!("{mark} {result}"), room), style)
            }
            Action::Set { set } => {
                row.then(&clip(&brief::of_fields(set), first_room), style.italic())
            }
            other => row.then(&clip(&other.gist(), first_room), style.italic()),
        }
    }
}

/// At the right of a step: its gravest problem, `✓` if it is as expected, and the initial of each block that it resent.
fn marks(scene: &Scene, index: usize, is_ahead: bool) -> Vec<Span<'static>> {
    let mut marks = Vec::new();
    let gravest = scene.review.steps[index]
        .iter()
        .map(|problem| problem.severity)
        .min();
    if let Some(severity) = gravest.filter(|severity| *severity != Severity::Note) {
        let (glyph, style) = theme::severity(severity);
        marks.push(Span::styled(format!(" {glyph}"), style));
    }
    if scene.timeline.script.expect_of(index).is_some() && gravest != Some(Severity::Error) {
        marks.push(Span::styled(" ✓", theme::GOOD));
    }
    let initial = |name: &BlockName| name.to_string().remove(0).to_ascii_uppercase();
    let resent: String = scene.timeline.frames[index]
        .resent
        .iter()
        .map(initial)
        .collect();
    if !resent.is_empty() {
        marks.push(Span::styled(format!(" {resent}"), theme::RESENT));
    }
    if is_ahead {
        for mark in &mut marks {
            mark.style = mark.style.not_bold().dim();
        }
    }
    marks.push(Span::raw(" "));
    marks
}
