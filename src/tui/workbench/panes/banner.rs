//! The problem that matters now, with its line of source.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, BorderType, Widget};

use crate::base::Problem;
use crate::tui::theme;
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::worker::Sources;

/// Takes its rows from the bottom of the area.
pub fn draw(
    problem: &Problem,
    is_stale: bool,
    sources: &Sources,
    buffer: &mut Buffer,
    area: &mut Rect,
) {
    let (glyph, style) = theme::severity(problem.severity);
    let place = problem
        .location()
        .map_or(String::new(), |location| format!("{location}  "));
    let message = Passage::default()
        .then(&place, theme::STRONG)
        .then(&problem.message, theme::PLAIN);
    let quoted = problem
        .file
        .as_ref()
        .zip(problem.line)
        .and_then(|(file, line)| {
            let text = sources
                .get(file)?
                .lines()
                .nth(line.checked_sub(1)? as usize)?;
            Some(
                Passage::new(text.trim(), theme::PLAIN)
                    .after(format!("{line} │ "), theme::FAINT)
                    .clipped(true),
            )
        });
    let hint = problem
        .hint
        .as_deref()
        .map(|hint| Passage::new(hint, theme::FAINT).after("hint: ", theme::FAINT));
    let passages: Vec<_> = [Some(message), quoted, hint]
        .into_iter()
        .flatten()
        .collect();

    let rows = chrome::prose_rows(
        &passages,
        area.width.saturating_sub(4),
        (area.height / 4).max(2),
    );
    let place = chrome::take_bottom(area, rows + 2);
    let stale = if is_stale {
        "· the last good prompt is shown, stale "
    } else {
        ""
    };
    let title = format!(" {glyph} {} {stale}", problem.rule);
    Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(style)
        .title(title)
        .render(place, buffer);
    chrome::prose(buffer, place.inner(Margin::new(2, 1)), &passages);
}
