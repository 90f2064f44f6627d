//! Borders, single rows and plain text, and how an area is cut up for them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::passage::Passage;
use super::rows::Passages;
use super::viewport::{Anchor, Viewport};
use crate::base::words::clip;
use crate::tui::theme;

/// Draws a border with a title, and gives the area inside it. The aside is left out where it does not fit.
pub fn frame(buffer: &mut Buffer, area: Rect, title: &str, aside: &str, is_focused: bool) -> Rect {
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(border_style(is_focused))
        .title(title_line(title, aside, is_focused, area.width));
    let inside = block.inner(area);
    block.render(area, buffer);
    inside
}

pub fn border_style(is_focused: bool) -> Style {
    if is_focused {
        theme::FOCUS.not_bold()
    } else {
        theme::FAINT
    }
}

pub fn title_line(title: &str, aside: &str, is_focused: bool, width: u16) -> Line<'static> {
    let room = usize::from(width).saturating_sub(4);
    let title = if is_focused {
        Span::styled(
            format!(" {} ", clip(&format!("▸ {title}"), room)),
            theme::FOCUS.not_dim(),
        )
    } else {
        Span::styled(format!(" {} ", clip(title, room)), theme::STRONG.not_dim())
    };
    let aside = clip(aside, usize::MAX);
    if aside.is_empty() || title.width() + aside.width() + 1 >= room {
        return Line::from(title);
    }
    // Without the reset it would take the border's colour.
    let aside = Span::styled(format!("· {aside} "), theme::FAINT.fg(Color::Reset));
    Line::from(vec![title, aside])
}

/// Clears a box in the middle of the screen, and gives the area inside its border and padding.
pub fn dialog(buffer: &mut Buffer, title: &str, aside: &str, width: u16, rows: u16) -> Rect {
    let screen = buffer.area;
    buffer.set_style(screen, theme::FAINT);
    let area = screen.centered(
        Constraint::Length(width.saturating_add(4)),
        Constraint::Length(rows.saturating_add(2)),
    );
    // Half of a wide character would spill over the border.
    Clear.render(area.outer(Margin::new(1, 0)).intersection(screen), buffer);
    padded(frame(buffer, area, title, aside, true))
}

/// The area without its first and last column.
pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// One row, with `right` at its end. Where both do not fit, `left` is cut.
pub fn row(buffer: &mut Buffer, area: Rect, left: Vec<Span>, right: Vec<Span>) {
    let area = area.intersection(buffer.area);
    if area.is_empty() {
        return;
    }
    let right_width = width_of(&right).min(area.width.into()) as u16;
    let gap = right_width.min(1);
    let left_width = (area.width - right_width).saturating_sub(gap);
    buffer.set_line(area.x, area.y, &Line::from(left), left_width);
    buffer.set_line(
        area.right() - right_width,
        area.y,
        &Line::from(right),
        right_width,
    );
}

pub fn width_of(spans: &[Span]) -> usize {
    spans.iter().map(Span::width).sum()
}

/// Users' text as part of a row.
pub fn shown(text: &str, style: Style) -> Span<'static> {
    Span::styled(clip(text, 400), style)
}

/// Wrapped text that does not scroll.
pub fn prose(buffer: &mut Buffer, area: Rect, passages: &[Passage]) {
    let area = area.intersection(buffer.area);
    let passages = Passages(passages.len(), &|index| passages[index].clone());
    Viewport::default().draw(buffer, area, &passages, Anchor::Passage(0), "");
}

pub fn prose_rows(passages: &[Passage], width: u16, most: u16) -> u16 {
    Passages(passages.len(), &|index| passages[index].clone()).rows_needed(width, most)
}

/// Takes the rows that the text needs from the bottom of the area, up to `most`.
pub fn prose_below(buffer: &mut Buffer, area: &mut Rect, passages: &[Passage], most: u16) {
    let rows = prose_rows(passages, area.width, most);
    prose(buffer, take_bottom(area, rows), passages);
}

/// What a pane says when it has nothing to show.
pub fn placeholder(buffer: &mut Buffer, area: Rect, text: &str) {
    prose(buffer, padded(area), &[Passage::new(text, theme::FAINT)]);
}

/// Cuts rows off the top of an area.
pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let top = Rect {
        height: rows.min(area.height),
        ..*area
    };
    area.y += top.height;
    area.height -= top.height;
    top
}

pub fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect {
        y: area.bottom(),
        height,
        ..*area
    }
}

pub fn take_left(area: &mut Rect, columns: u16) -> Rect {
    let left = Rect {
        width: columns.min(area.width),
        ..*area
    };
    area.x += left.width;
    area.width -= left.width;
    left
}
