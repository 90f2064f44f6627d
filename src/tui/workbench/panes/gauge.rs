//! How far the static region is from the model's minimum, shown when it is near or under it.

use unicode_width::UnicodeWidthStr;

use crate::base::words::grouped;
use crate::billing::AgainstMinimum;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::Passage;

const MOST_CELLS: usize = 20;

pub fn rows(scene: &Scene, step: usize, width: u16) -> Vec<Passage<'static>> {
    let Some(ledger) = &scene.ledger else {
        return Vec::new();
    };
    let entry = ledger.at(step);
    let minimum = entry.model.minimum;
    let verdict = match entry.against_minimum() {
        AgainstMinimum::Over => return Vec::new(),
        // An app that has asked nothing yet has no static region.
        _ if entry.static_tokens() == 0 => return Vec::new(),
        AgainstMinimum::Under => "under the minimum, so not cached alone",
        AgainstMinimum::TooClose => "too close to the minimum to call",
    };
    let figures = format!(
        " {} of {}",
        entry.model.tokens(entry.static_tokens()),
        grouped(minimum)
    );
    let cells = usize::from(width)
        .saturating_sub(figures.width() + 2)
        .min(MOST_CELLS);
    let full = cells.min((entry.static_tokens() * cells as u64 / minimum.max(1)) as usize);
    let bar = Passage::default()
        .after(" ", theme::PLAIN)
        .then(&"■".repeat(full), theme::WARNING)
        .then(&"·".repeat(cells - full), theme::FAINT)
        .then(&figures, theme::STRONG);
    vec![
        bar.clipped(true),
        Passage::new(verdict, theme::WARNING.not_bold()).after(" ", theme::PLAIN),
    ]
}
