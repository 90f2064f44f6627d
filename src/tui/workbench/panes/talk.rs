//! What is on the screen while the user talks to a real model: who is asked and what it has cost,
//! the line to type on, and the reply as it comes in.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::Canvas;
use crate::base::words::clip;
use crate::tui::theme;
use crate::tui::widgets::{Passage, chrome};
use crate::tui::workbench::state::{Phase, Workbench};

/// From this many rows the line has a border.
const ROOM_FOR_A_BORDER: u16 = 22;

/// The header's second row. The spending is never cut.
pub fn draw_header(bench: &Workbench, buffer: &mut Buffer, area: Rect) {
    let spent = bench.talk.client.spent();
    let spent = match spent.requests {
        0 => "nothing spent ".to_owned(),
        _ if spent.dollars == 0.0 => format!("{spent} "),
        _ => format!("spent {spent} "),
    };
    let mut left = vec![Span::raw(" "), Span::styled(" LIVE ", theme::LIVE)];
    if let Some(model) = bench.model() {
        let address = match bench.talk.client.address(model) {
            Ok(address) => chrome::shown(&format!(" at {address}"), theme::PLAIN),
            Err(_) => Span::styled(" cannot be asked", theme::ERROR),
        };
        let room = usize::from(area.width)
            .saturating_sub(chrome::width_of(&left) + address.width() + spent.len() + 2);
        left.push(Span::styled(
            format!(" {}", clip(&model.dialect.model_id, room.max(12))),
            theme::STRONG,
        ));
        left.push(address);
    }
    chrome::row(buffer, area, left, vec![Span::styled(spent, theme::STRONG)]);
}

/// Takes its rows from the bottom of the area, if it is open.
pub fn draw_line(bench: &Workbench, canvas: &mut Canvas, area: &mut Rect) {
    let Some(line) = &bench.talk.line else { return };
    let mut place = if area.height >= ROOM_FOR_A_BORDER {
        let aside = format!("after step {}", bench.cursor);
        chrome::frame(
            canvas.buffer,
            chrome::take_bottom(area, 3),
            "Talk",
            &aside,
            true,
        )
    } else {
        chrome::take_bottom(area, 1)
    };
    let prompt = vec![Span::styled(" caller ›", theme::CALLER)];
    chrome::row(
        canvas.buffer,
        chrome::take_left(&mut place, 10),
        prompt,
        Vec::new(),
    );
    canvas.text_cursor = line.draw(canvas.buffer, place, "say something, and the model answers");
}

/// Adds the words so far to a row, or else what is being waited for. Of a long reply it shows the last `most_bytes`.
pub fn with_incoming<'p>(row: Passage<'p>, phase: &Phase, most_bytes: usize) -> Passage<'p> {
    let Phase::Streaming(incoming) = phase else {
        return row.then("…", theme::FAINT);
    };
    if let (Some(left), Some((_, why))) = (incoming.time_to_retry(), &incoming.retry) {
        let seconds = left.as_secs() + 1;
        return row.then(
            &format!("{why}; trying again in {seconds} s"),
            theme::WARNING.not_bold(),
        );
    }
    let words = incoming.words.trim_start();
    if words.is_empty() {
        return row.then("waiting for the model…", theme::FAINT.italic());
    }
    let start = words.ceil_char_boundary(words.len().saturating_sub(most_bytes));
    row.then(if start > 0 { "…" } else { "" }, theme::FAINT)
        .then(&clip(&words[start..], usize::MAX), theme::PLAIN)
        .then("▍", theme::FOCUS)
}
