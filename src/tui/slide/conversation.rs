//! The conversation on a slide, with the cost of each request beside the step that causes it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::base::Severity;
use crate::billing::Entry;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::turns::Turns;
use crate::tui::widgets::{Anchor, Passages, Viewport, bill, chrome};

pub fn draw(buffer: &mut Buffer, area: Rect, scene: &Scene, step: usize) {
    let inside = chrome::frame(buffer, area, "Conversation", &format!("step {step}"), false);
    let turns = turns(scene, step, inside.width);
    let mut viewport = Viewport::default();
    viewport.selected = step;
    let passages = Passages(scene.last_step() + 1, &|index| turns.of_step(index));
    viewport.draw(buffer, inside, &passages, Anchor::Selection, "");
}

/// The rows that the whole conversation takes with its border, or else all of the area's.
pub fn height(scene: &Scene, area: Rect) -> u16 {
    let width = area.width.saturating_sub(2);
    let turns = turns(scene, 0, width);
    let passages = Passages(scene.last_step() + 1, &|index| turns.of_step(index));
    (passages.rows_needed(width, area.height) + 2).min(area.height)
}

fn turns(scene: &Scene, cursor: usize, width: u16) -> Turns<'_> {
    Turns {
        script: &scene.timeline.script,
        scene: Some(scene),
        cursor,
        width,
        marks,
    }
}

/// A cost has the colour of the price that most of its tokens are billed at.
fn marks(scene: &Scene, step: usize, is_ahead: bool) -> Vec<Span<'static>> {
    let mut marks = Vec::new();
    let problems = &scene.review.steps[step];
    if problems
        .iter()
        .any(|problem| problem.severity == Severity::Error)
    {
        let (glyph, style) = theme::severity(Severity::Error);
        marks.push(Span::styled(format!(" {glyph}"), style));
    }
    if let Some(ledger) = &scene.ledger
        && let Some(request) = ledger.request_at(step).and_then(Entry::request)
    {
        let figure = match request.cost_all.or(request.cost) {
            Some(cost) => ledger.model.cost(Some(cost)),
            None => ledger.model.tokens(request.total),
        };
        let style = match bill::main_price(bill::split_of(request)) {
            Some(price) if !is_ahead => price.style().bold(),
            _ => theme::FAINT,
        };
        marks.push(Span::styled(format!(" {figure}"), style));
    }
    marks.push(Span::raw(" "));
    marks
}
