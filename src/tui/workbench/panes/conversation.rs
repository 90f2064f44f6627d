//! The call's steps, read as a conversation, each marked if it resent anything.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::Canvas;
use super::{requests, talk};
use crate::base::{Rule, Severity};
use crate::files::call_file::spaced;
use crate::script::Kind;
use crate::tui::keymap::KeyAction;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::turns::{MOST_ROWS_OF_A_TURN, Turns};
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::state::{Pane, Phase, Workbench};

/// Marks a step at which the app resent a part of the prompt.
const RESENT: &str = "↻";
/// What the top border needs beside the position, to say what that mark means.
const ROOM_FOR_TITLE_AND_KEY: usize = 28;

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    if bench.log.is_some() {
        return requests::draw(bench, canvas, area);
    }
    let steps = bench.call.script.steps.len();
    let position = format!("{}/{steps}", bench.cursor);
    let mut inside = canvas.frame(Pane::Conversation, area, "Conversation", &position);
    if inside.is_empty() {
        return;
    }
    if usize::from(inside.width) >= position.len() + ROOM_FOR_TITLE_AND_KEY {
        let top_border = Rect {
            y: area.y,
            ..inside
        };
        chrome::row(
            canvas.buffer,
            top_border,
            Vec::new(),
            vec![Span::styled(
                format!(" {RESENT} resent "),
                theme::FAINT.not_bold(),
            )],
        );
    }
    draw_remarks(bench, canvas, &mut inside);

    let turns = Turns {
        script: &bench.call.script,
        scene: bench.scene().map(AsRef::as_ref),
        cursor: bench.cursor,
        width: inside.width,
        marks,
    };
    let incoming_row = bench.talk.incoming_row();
    let row = |row: usize| match &bench.talk.asking {
        Some(asking) if incoming_row == Some(row) => incoming(&turns, &asking.phase),
        _ => turns.of_step(bench.talk.step_of_row(row)),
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
    if awaits_a_reply(bench) && bench.talk.asking.is_none() {
        let [words, tool, ask] = [
            KeyAction::Add(Kind::Agent),
            KeyAction::Add(Kind::Tool),
            KeyAction::AskAgain,
        ]
        .map(KeyAction::key);
        remarks.push(format!("The app asks the model here. Press {words} to write its reply, {tool} to call a tool, or {ask} to ask a real model."));
    } else if script.steps.is_empty() && bench.talk.line.is_none() {
        let talk = KeyAction::Talk.key();
        let write = KeyAction::Add(Kind::Caller).key();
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

fn awaits_a_reply(bench: &Workbench) -> bool {
    let problems = bench
        .scene()
        .map_or(&[][..], |scene| &scene.review.steps[bench.step()]);
    problems
        .iter()
        .any(|problem| problem.rule == Rule::UnscriptedRequest)
}

fn incoming(turns: &Turns, phase: &Phase) -> Passage<'static> {
    let row = turns.unnumbered_reply();
    let most_bytes = row.room(turns.width) * (MOST_ROWS_OF_A_TURN - 2);
    talk::with_incoming(row, phase, most_bytes)
}

/// At the right of a step: its gravest problem, `✓` if it is as expected, and whether it resent anything.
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
    // Only a live check asks the judge, so nothing here can say that its sentences hold.
    let expect = scene.timeline.script.expect_of(index);
    if expect.is_some_and(|expect| expect.replies.judge.is_empty())
        && gravest != Some(Severity::Error)
    {
        marks.push(Span::styled(" ✓", theme::GOOD));
    }
    let mut parts = scene.timeline.parts();
    if parts.any(|part| scene.is_sent_again(index, part)) {
        marks.push(Span::styled(format!(" {RESENT}"), theme::RESENT));
    }
    if is_ahead {
        for mark in &mut marks {
            mark.style = mark.style.not_bold().dim();
        }
    }
    marks.push(Span::raw(" "));
    marks
}
