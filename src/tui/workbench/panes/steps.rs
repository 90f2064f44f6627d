//! The call's steps, with a column for each block that shows where it was resent.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Shown;
use crate::base::Severity;
use crate::base::words::cell;
use crate::script::{BlockName, Kind};
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::seen::{Pane, Seen};

const INITIALS: [&str; 4] = ["I", "K", "T", "V"];

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let script = &shown.draft.script;
    let mut inside = shown.frame(
        buffer,
        area,
        Pane::Call,
        "Call",
        &format!("{}/{}", shown.cursor, script.steps.len()),
    );
    let is_roomy = inside.width >= 32;
    let gap = if is_roomy { " " } else { "" };
    let heads = Span::styled(format!(" {}", INITIALS.join(gap)), theme::FAINT.not_bold());
    let digits = script.steps.len().max(1).ilog10() as usize + 1;
    let text_width =
        usize::from(inside.width).saturating_sub(digits + 2 + heads.width() + 2 * gap.len());
    chrome::row(
        buffer,
        Rect {
            y: area.y,
            height: 1,
            ..inside
        },
        Vec::new(),
        vec![heads, Span::raw(gap)],
    );

    let below = remarks(shown);
    let rows = chrome::prose_rows(
        &below,
        inside.width,
        if shown.is_filled {
            12
        } else {
            inside.height / 3
        },
    );
    // The list keeps its rows where they are scarce.
    if usize::from(inside.height - rows) > script.steps.len().min(12) {
        chrome::prose(buffer, chrome::take_bottom(&mut inside, rows), &below);
    }

    let row = |index: usize| {
        let step = script.step(index);
        let played = shown.at().map(|(scene, _)| scene).filter(|scene| {
            index <= scene.last_step() && scene.timeline.script.step(index) == step
        });
        let gravest = played.and_then(|scene| {
            scene.review.steps[index]
                .iter()
                .map(|problem| problem.severity)
                .min()
        });
        let (mark, mark_style) = match gravest.filter(|severity| *severity != Severity::Note) {
            Some(severity) => theme::severity(severity),
            None if played.is_some() && script.expect_of(index).is_some() => ("✓", theme::GOOD),
            None => (" ", theme::PLAIN),
        };
        let kind = step.map_or(Kind::Open, |step| step.action.kind());
        let label = if is_roomy {
            format!(" {kind:7} ")
        } else {
            format!("{kind} ")
        };
        let gist = cell(
            &step.map(|step| step.action.gist()).unwrap_or_default(),
            text_width.saturating_sub(label.len() - gap.len()),
        );
        let is_current = index == shown.cursor;
        let [label_style, gist_style] = if is_current {
            [theme::SELECTED.bold(), theme::SELECTED]
        } else {
            [theme::STRONG, theme::PLAIN]
        };
        let mut row = Passage::default()
            .after(if is_current { "▸" } else { " " }, theme::FOCUS)
            .after(
                format!("{index:digits$}"),
                if is_current {
                    theme::FOCUS
                } else {
                    theme::FAINT
                },
            )
            .after(mark, mark_style)
            .then(&label, label_style)
            .then(&gist, gist_style)
            .then(if is_roomy { "" } else { " " }, theme::PLAIN);
        for (name, initial) in BlockName::ALL.into_iter().zip(INITIALS) {
            row = match played.map(|scene| scene.timeline.frames[index].resent.contains(&name)) {
                Some(true) => row.then(gap, theme::PLAIN).then(initial, theme::RESENT),
                Some(false) => row.then(gap, theme::PLAIN).then("·", theme::FAINT),
                None => row,
            };
        }
        row.clipped(true)
    };
    let viewport = seen.viewport(Pane::Call);
    viewport.selected = shown.cursor;
    viewport.draw(
        buffer,
        inside,
        &Passages(script.steps.len() + 1, &row),
        Anchor::Selection,
        &shown.search.query,
    );
}

/// The step's note, what a golden asks of a model, or how to begin.
fn remarks<'s>(shown: &Shown<'s>) -> Vec<Passage<'s>> {
    let script = &shown.draft.script;
    let asked = script
        .origin
        .golden
        .as_ref()
        .and_then(|golden| golden.expect.as_ref())
        .filter(|_| shown.cursor == 0);
    let asked = asked.map(|expect| {
        format!(
            "The golden expects of a model, unchecked: {}",
            crate::files::call_file::spaced(expect)
        )
    });
    let begin = || {
        format!(
            "Press {} to add the caller's first turn.",
            crate::tui::keymap::Action::Add(Kind::Caller).key()
        )
    };
    let remarks = [
        script.note_of(shown.cursor).map(str::to_owned),
        asked,
        script.steps.is_empty().then(begin),
    ];
    remarks
        .into_iter()
        .flatten()
        .map(|text| Passage::new(text, theme::FAINT.italic()).after(" ", theme::PLAIN))
        .collect()
}
