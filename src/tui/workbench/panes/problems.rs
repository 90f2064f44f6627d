//! The call's problems, the gravest first.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Shown;
use crate::base::words::grouped;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::seen::{Pane, Seen};

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let problems = shown.at().map_or(&[][..], |(scene, _)| &scene.problems);
    let count = if problems.is_empty() {
        String::new()
    } else {
        grouped(problems.len() as u64)
    };
    let inside = shown.frame(buffer, area, Pane::Problems, "Problems", &count);
    if problems.is_empty() && shown.at().is_some() && !shown.is_behind {
        return chrome::prose(
            buffer,
            inside,
            &[Passage::new("None in this call.", theme::FAINT).after(" ✓ ", theme::GOOD)],
        );
    }
    let is_focused = shown.focus == Pane::Problems;
    let selected = Some(
        seen.selected(Pane::Problems)
            .min(problems.len().saturating_sub(1)),
    )
    .filter(|_| is_focused);
    let row = |index: usize| {
        let (step, problem) = &problems[index];
        let (glyph, style) = theme::severity(problem.severity);
        let is_selected = selected == Some(index);
        let row = Passage::default()
            .after(if is_selected { "▸" } else { " " }, theme::FOCUS)
            .after(format!("{glyph} "), style);
        let row = row.then(
            &format!("{}", problem.rule),
            if is_selected { style.reversed() } else { style },
        );
        let row = row
            .then(&format!(" step {step}: "), theme::FAINT)
            .then(&problem.message, theme::PLAIN);
        if !is_selected && !shown.is_filled {
            return row.clipped(true);
        }
        let more = problem
            .location()
            .into_iter()
            .chain(problem.hint.iter().map(|hint| format!("hint: {hint}")));
        more.fold(row, |row, line| {
            row.then(&format!("\n{line}"), theme::FAINT)
        })
    };
    seen.viewport(Pane::Problems).draw(
        buffer,
        inside,
        &Passages(problems.len(), &row),
        Anchor::Selection,
        &shown.search.query,
    );
}
