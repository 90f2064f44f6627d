//! The call's steps, read as a conversation. Steps after the cursor have not happened yet, and are faint.

use std::cmp::Ordering;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::canvas::Canvas;
use super::{brief, talk};
use crate::base::Severity;
use crate::base::words::{clip, grouped};
use crate::billing::Ledger;
use crate::call::Frame;
use crate::files::call_file::spaced;
use crate::prompt::Item;
use crate::script::{Action, BlockName, Kind, Step};
use crate::tui::scene::Scene;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::state::{Pane, Phase, Workbench};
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
    let incoming_row = bench.talk.incoming_row();
    let row = |row: usize| match &bench.talk.asking {
        Some(asking) if incoming_row == Some(row) => rows.of_incoming(&asking.phase),
        _ => rows.of_step(bench.talk.step_of_row(row)),
    };
    // From the step that is being answered, it is the reply that is kept in sight.
    let is_at_or_past_it = incoming_row.is_some_and(|row| bench.cursor + 1 >= row);
    canvas.drawn.viewport(Pane::Conversation).selected =
        bench.cursor + usize::from(is_at_or_past_it);
    let count = steps + 1 + usize::from(incoming_row.is_some());
    canvas.scrolled(
        Pane::Conversation,
        inside,
        &Passages(count, &row),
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
    if script.steps.is_empty() && bench.talk.line.is_none() {
        let talk = keymap::Action::Talk.key();
        let write = keymap::Action::Add(Kind::Caller).key();
        remarks.push(format!(
            "Press {write} to write the caller's first turn, or {talk} to talk to a real model."
        ));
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
        row = self.with_speaker(row, kind, speaker_style);
        let style = if is_ahead { theme::FAINT } else { theme::PLAIN };
        row = self.with_words(row, step, frame, style);
        match played.and_then(|scene| scene.ledger.as_ref()) {
            Some(ledger) if step.is_some_and(|step| step.live.is_some()) => {
                self.with_bill(row, ledger, index)
            }
            _ => row,
        }
    }

    fn of_incoming(&self, phase: &Phase) -> Passage<'static> {
        let row = Passage::default().after(" ".repeat(self.digits + 2), theme::PLAIN);
        let row = self.with_speaker(row, Kind::Agent, theme::AGENT);
        let most_bytes = row.room(self.width) * (MOST_ROWS_OF_A_TURN - 2);
        talk::with_incoming(row, phase, most_bytes)
    }

    fn with_speaker(&self, row: Passage<'static>, kind: Kind, style: Style) -> Passage<'static> {
        let speaker: &str = kind.into();
        if self.width < ROOMY {
            return row.then(speaker, style).then(" ", theme::PLAIN);
        }
        let fill = " ".repeat(SPEAKER_WIDTH.saturating_sub(speaker.len()).max(1));
        row.after(speaker, style).after(fill, theme::PLAIN)
    }

    /// Under a real model's reply: whether it is outdated, and the tokens of its request, billed beside predicted.
    fn with_bill(
        &self,
        mut row: Passage<'static>,
        ledger: &Ledger,
        index: usize,
    ) -> Passage<'static> {
        let mut room = row.room(self.width);
        let mut separator = "\n";
        if ledger.steps[index].outdated {
            row = row.then("\noutdated", theme::WARNING);
            room = room.saturating_sub("outdated".len() + 3);
            separator = " · ";
        }
        let request = &ledger.steps[index - 1];
        let Some(billed) = request.recorded.and_then(|recorded| recorded.usage.total) else {
            return row;
        };
        let tokens = format!(
            "billed {} · predicted {}",
            grouped(billed),
            ledger.model.tokens(request.bill.total)
        );
        // The rows below the panes have these figures too, so a narrow pane does without.
        if tokens.chars().count() > room {
            return row;
        }
        row.then(&format!("{separator}{tokens}"), theme::FAINT)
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
