//! A call's steps as the rows of a conversation, for the workbench and for slides. Steps after the
//! cursor have not happened yet, and are faint.

pub mod brief;

use std::cmp::Ordering;

use ratatui::style::Style;
use ratatui::text::Span;

use crate::base::Rule;
use crate::base::words::clip;
use crate::script::{Action, Kind, Script, Step};
use crate::timeline::{Frame, Item};
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::Passage;

/// From this width the speakers have a column of their own.
const ROOMY: u16 = 46;
const SPEAKER_WIDTH: usize = 8;
/// A longer turn is cut, as the history has it whole.
pub const MOST_ROWS_OF_A_TURN: usize = 8;

/// Makes a passage of any step of a call.
pub struct Turns<'t> {
    pub script: &'t Script,
    /// The script as far as it has been played.
    pub scene: Option<&'t Scene>,
    pub cursor: usize,
    pub width: u16,
    /// What stands at the right of a step that has been played.
    pub marks: fn(scene: &Scene, step: usize, is_ahead: bool) -> Vec<Span<'static>>,
}

impl Turns<'_> {
    pub fn of_step(&self, index: usize) -> Passage<'static> {
        let step = self.script.step(index);
        let kind = step.map_or(Kind::Open, |step| step.action.kind());
        // While the scene lags behind an edit, its frame may be another step's.
        let played = self.scene.filter(|scene| {
            index <= scene.last_step() && scene.timeline.script.step(index) == step
        });
        let frame = played.map(|scene| &scene.timeline.frames[index]);
        let is_current = index == self.cursor;
        let is_ahead = index > self.cursor;

        let mut row = Passage::default()
            .after(if is_current { "▸" } else { " " }, theme::FOCUS)
            .after(
                format!("{index:0$} ", self.digits()),
                if is_current {
                    theme::FOCUS
                } else {
                    theme::FAINT
                },
            );
        if let Some(scene) = played {
            row.tail = (self.marks)(scene, index, is_ahead);
        }
        let speaker_style = match kind {
            Kind::Caller => theme::CALLER,
            Kind::Agent => theme::AGENT,
            _ => theme::FAINT,
        };
        let speaker_style = match index.cmp(&self.cursor) {
            Ordering::Less => speaker_style,
            Ordering::Equal => speaker_style.not_dim().reversed(),
            Ordering::Greater => speaker_style.not_bold().dim(),
        };
        row = self.with_speaker(row, kind, speaker_style);
        let style = if is_ahead { theme::FAINT } else { theme::PLAIN };
        row = self.with_words(row, step, frame, style);
        if let Some(scene) = played {
            row = self.with_what_the_app_did(row, scene, index);
        }
        if step.is_some_and(|step| step.live.is_some())
            && frame.is_some_and(|frame| frame.is_outdated)
        {
            row = row.then("\noutdated", theme::WARNING);
        }
        row
    }

    /// Under an app's step: a handoff, and a request that the call has no reply for.
    fn with_what_the_app_did(
        &self,
        mut row: Passage<'static>,
        scene: &Scene,
        index: usize,
    ) -> Passage<'static> {
        let room = row.room(self.width);
        if let Some(speaker) = scene.timeline.handoff_at(index) {
            row = row.then("\n", theme::PLAIN).then(
                &clip(&format!("⇢ handoff to {speaker}"), room),
                theme::RESENT,
            );
        }
        if scene.review.steps[index]
            .iter()
            .any(|problem| problem.rule == Rule::UnscriptedRequest)
        {
            row = row
                .then("\n", theme::PLAIN)
                .then(&clip("◌ the model's reply goes here", room), theme::WARNING);
        }
        row
    }

    /// The start of a row for a reply that is not yet a step.
    pub fn unnumbered_reply(&self) -> Passage<'static> {
        let row = Passage::default().after(" ".repeat(self.digits() + 2), theme::PLAIN);
        self.with_speaker(row, Kind::Agent, theme::AGENT)
    }

    /// Of the last step's number.
    fn digits(&self) -> usize {
        self.script.steps.len().max(1).ilog10() as usize + 1
    }

    fn with_speaker(&self, row: Passage<'static>, kind: Kind, style: Style) -> Passage<'static> {
        let speaker: &str = kind.into();
        if self.width < ROOMY {
            return row.then(speaker, style).then(" ", theme::PLAIN);
        }
        let fill = " ".repeat(SPEAKER_WIDTH.saturating_sub(speaker.len()).max(1));
        row.after(speaker, style).after(fill, theme::PLAIN)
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
            let (channel, medium) = self.script.opening.channel_and_medium();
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
