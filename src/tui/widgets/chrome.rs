//! Borders, the footer and other furniture.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::{Anchor, Passage, Passages, Viewport};
use crate::base::words::clip;
use crate::tui::keymap::Action;
use crate::tui::theme;

const SMALLEST: (u16, u16) = (30, 10);

/// Draws a border with a title, and gives the area inside it.
pub fn frame(buffer: &mut Buffer, area: Rect, title: &str, aside: &str, is_focused: bool) -> Rect {
    let border = if is_focused {
        theme::FOCUS.not_bold()
    } else {
        theme::FAINT
    };
    let room = usize::from(area.width).saturating_sub(4);
    let (title, style) = if is_focused {
        (format!("▸ {title}"), theme::FOCUS)
    } else {
        (title.to_owned(), theme::STRONG.not_dim())
    };
    let title = Span::styled(format!(" {} ", clip(&title, room)), style);
    let aside = clip(aside, usize::MAX);
    let fits = !aside.is_empty() && title.width() + Span::raw(&aside).width() + 1 < room;
    let aside = Span::styled(
        if fits {
            format!("· {aside} ")
        } else {
            String::new()
        },
        theme::FAINT.fg(ratatui::style::Color::Reset),
    );
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(border)
        .title(Line::from(vec![title, aside]));
    let inside = block.inner(area);
    block.render(area, buffer);
    inside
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
    Clear.render(
        area.outer(ratatui::layout::Margin::new(1, 0))
            .intersection(screen),
        buffer,
    );
    frame(buffer, area, title, aside, true).inner(ratatui::layout::Margin::new(1, 0))
}

/// One row, with `right` at its end. Where both do not fit, `left` is cut.
pub fn row(buffer: &mut Buffer, area: Rect, left: Vec<Span>, right: Vec<Span>) {
    let area = area.intersection(buffer.area);
    if area.is_empty() {
        return;
    }
    let right = Line::from(right);
    let taken = (right.width() as u16).min(area.width);
    buffer.set_line(
        area.x,
        area.y,
        &Line::from(left),
        (area.width - taken).saturating_sub(taken.min(1)),
    );
    buffer.set_line(area.right() - taken, area.y, &right, taken);
}

/// Users' text as part of a row.
pub fn shown(text: &str, style: Style) -> Span<'static> {
    Span::styled(clip(text, 400), style)
}

/// Wrapped text that does not scroll.
pub fn prose(buffer: &mut Buffer, area: Rect, passages: &[Passage]) {
    let area = area.intersection(buffer.area);
    Viewport::default().draw(
        buffer,
        area,
        &Passages(passages.len(), &|index| passages[index].clone()),
        Anchor::Passage(0),
        "",
    );
}

pub fn prose_rows(passages: &[Passage], width: u16, most: u16) -> u16 {
    super::rows_needed(
        &Passages(passages.len(), &|index| passages[index].clone()),
        width,
        most,
    )
}

/// A key's name and what it does.
pub type Hint = (String, &'static str);

pub fn hint(action: Action) -> Hint {
    match action {
        Action::Next => (Action::Previous.key() + &action.key(), action.word()),
        _ => (action.key(), action.word()),
    }
}

pub fn hint_spans(hints: &[Hint]) -> Vec<Span<'static>> {
    let spans = hints.iter().flat_map(|(key, word)| {
        [
            Span::styled(format!(" {key}"), theme::FOCUS),
            Span::raw(format!(" {word} ")),
        ]
    });
    spans.collect()
}

/// As many of the hints as fit, then help and quit.
pub fn footer(buffer: &mut Buffer, area: Rect, hints: &[Hint]) {
    let always = hint_spans(&[hint(Action::Help), hint(Action::Quit)]);
    let width = |spans: &[Span]| spans.iter().map(Span::width).sum::<usize>();
    let room = usize::from(area.width).saturating_sub(width(&always) + 1);
    let fitting = (0..=hints.len())
        .rev()
        .map(|count| hint_spans(&hints[..count]))
        .find(|spans| width(spans) <= room);
    row(buffer, area, fitting.unwrap_or_default(), always);
}

/// Says so if the terminal is too small to draw in.
pub fn is_too_small(buffer: &mut Buffer) -> bool {
    let is_small = buffer.area.width < SMALLEST.0 || buffer.area.height < SMALLEST.1;
    if is_small {
        prose(
            buffer,
            buffer.area,
            &[Passage::new(
                format!("Too small: {}x{} is the least.", SMALLEST.0, SMALLEST.1),
                theme::PLAIN,
            )],
        );
    }
    is_small
}

/// Cuts rows off the top of an area.
pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let top = Rect {
        height: rows.min(area.height),
        ..*area
    };
    *area = Rect {
        y: top.bottom(),
        height: area.height - top.height,
        ..*area
    };
    top
}

pub fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let top = take_top(area, area.height.saturating_sub(rows));
    std::mem::replace(area, top)
}

pub fn take_left(area: &mut Rect, columns: u16) -> Rect {
    let left = Rect {
        width: columns.min(area.width),
        ..*area
    };
    *area = Rect {
        x: left.right(),
        width: area.width - left.width,
        ..*area
    };
    left
}
