//! The static and the dynamic region. Every header stays in sight, and the view gets its rows first.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::block::BlockView;
use super::history::HistoryView;
use super::{Panel, Shown};
use crate::base::words::grouped;
use crate::billing::Standing;
use crate::script::BlockName;
use crate::tui::scene::Scene;
use crate::tui::theme;
use crate::tui::widgets::Passage;
use crate::tui::widgets::chrome::{self, take_top};
use crate::tui::workbench::seen::{Pane, Seen};

/// From this many rows, a blank one parts the blocks.
const ROOMY: u16 = 22;

pub fn draw_static(
    shown: &Shown,
    seen: &mut Seen,
    buffer: &mut Buffer,
    area: Rect,
    names: &[BlockName],
) -> Vec<(Pane, Rect)> {
    let mut inside = frame(
        shown,
        buffer,
        area,
        Panel::Static,
        "Static",
        "before the history",
    );
    let Some(at) = shown.at() else {
        return Vec::new();
    };
    let gauge = gauge(at.0, at.1, inside.width);
    let gauge_rows = chrome::prose_rows(
        &gauge,
        inside.width,
        inside.height.saturating_sub(names.len() as u16).min(4),
    );
    chrome::prose(buffer, chrome::take_bottom(&mut inside, gauge_rows), &gauge);

    let blocks: Vec<_> = names
        .iter()
        .map(|name| BlockView::new(shown, at, *name, seen))
        .collect();
    let headings: Vec<_> = blocks
        .iter()
        .map(|block| block.heading(inside.width))
        .collect();
    let gap = u16::from(inside.height >= ROOMY);
    let mut spare = inside
        .height
        .saturating_sub(names.len() as u16 * (1 + gap) - gap);
    let notes = share_out(
        &mut spare,
        headings
            .iter()
            .map(|heading| (heading.note_rows(inside.width), 1)),
    );
    let wanted = blocks.iter().map(|block| {
        (
            block.rows_wanted(inside.width, inside.height),
            block.weight(),
        )
    });
    let texts = share_out(&mut spare, wanted);

    let mut placed = Vec::new();
    for (index, (block, heading)) in blocks.iter().zip(&headings).enumerate() {
        let place = take_top(&mut inside, 1 + notes[index] + texts[index]);
        take_top(&mut inside, gap);
        block.mark_border(buffer, place);
        let below = heading.draw(buffer, place, notes[index]);
        block.draw_text(seen, buffer, below);
        placed.push((Pane::Block(block.name), place));
    }
    placed
}

/// With `only`, that pane has the whole area.
pub fn draw_dynamic(
    shown: &Shown,
    seen: &mut Seen,
    buffer: &mut Buffer,
    area: Rect,
    only: Option<Pane>,
) -> Vec<(Pane, Rect)> {
    let mut inside = frame(
        shown,
        buffer,
        area,
        Panel::Dynamic,
        "Dynamic",
        "after the cut",
    );
    let Some(at) = shown.at() else {
        return Vec::new();
    };
    let (history, view) = (
        HistoryView::new(shown, at),
        BlockView::new(shown, at, BlockName::View, seen),
    );
    let (width, gap) = (inside.width, u16::from(inside.height >= ROOMY));
    let [history_heading, view_heading] = [history.heading(width), view.heading(width)];
    let view_rows = 1 + view_heading.note_rows(width) + view.rows_wanted(width, inside.height);
    let history_rows = match only {
        Some(Pane::History) => inside.height,
        Some(_) => 0,
        None => {
            let least = if shown.focus == Pane::History {
                inside.height / 2
            } else {
                (inside.height / 10).max(1)
            };
            (1 + history.rows_wanted(width, inside.height))
                .min(inside.height.saturating_sub(view_rows + gap).max(least))
        }
    };
    let history_place = take_top(&mut inside, history_rows);
    take_top(&mut inside, gap.min(history_rows));
    let below = history_heading.draw(buffer, history_place, 0);
    history.draw_items(seen, buffer, below);
    view.mark_border(
        buffer,
        Rect {
            height: view_rows.min(inside.height),
            ..inside
        },
    );
    let below = view_heading.draw(buffer, inside, view_heading.note_rows(width));
    view.draw_text(seen, buffer, below);
    vec![
        (Pane::History, history_place),
        (Pane::Block(BlockName::View), inside),
    ]
}

fn frame(
    shown: &Shown,
    buffer: &mut Buffer,
    area: Rect,
    panel: Panel,
    title: &str,
    aside: &str,
) -> Rect {
    let is_stale = shown.is_behind && shown.at().is_some();
    let inside = chrome::frame(
        buffer,
        area,
        &if is_stale {
            format!("{title} · stale")
        } else {
            title.to_owned()
        },
        aside,
        panel.holds(shown.focus),
    );
    if shown.at().is_none() {
        let why = if shown.has_failed {
            "No prompt yet. Fix the file, and save it."
        } else {
            "Playing the call…"
        };
        chrome::prose(
            buffer,
            inside,
            &[Passage::new(why, theme::FAINT).after(" ", theme::PLAIN)],
        );
    }
    inside
}

/// Hands out rows one at a time, each to whoever has the fewest for its weight and still wants one.
fn share_out(spare: &mut u16, claims: impl Iterator<Item = (u16, u16)>) -> Vec<u16> {
    let claims: Vec<_> = claims.collect();
    let mut given = vec![0_u16; claims.len()];
    while *spare > 0 {
        let wanting = (0..claims.len()).filter(|index| given[*index] < claims[*index].0);
        let Some(next) = wanting
            .min_by_key(|index| u32::from(given[*index]) * 1000 / u32::from(claims[*index].1))
        else {
            break;
        };
        (given[next], *spare) = (given[next] + 1, *spare - 1);
    }
    given
}

/// Shown when the static region is near or under the model's minimum.
fn gauge(scene: &Scene, step: usize, width: u16) -> Vec<Passage<'static>> {
    let Some(ledger) = &scene.ledger else {
        return Vec::new();
    };
    let (entry, model) = (&ledger.steps[step], &ledger.model);
    let verdict = match entry.standing {
        Standing::Over => return Vec::new(),
        Standing::Under => "under the minimum, so not cached alone",
        Standing::TooClose => "too close to the minimum to call",
    };
    let figures = format!(
        " {} of {}",
        model.tokens(entry.static_tokens),
        grouped(model.minimum)
    );
    let cells = usize::from(width)
        .saturating_sub(Span::raw(&figures).width() + 2)
        .min(30);
    let full = cells.min((entry.static_tokens * cells as u64 / model.minimum.max(1)) as usize);
    let bar = Passage::default()
        .then(&"■".repeat(full), theme::WARNING)
        .then(&"·".repeat(cells - full), theme::FAINT);
    [
        bar.then(&figures, theme::STRONG).clipped(true),
        Passage::new(verdict, theme::WARNING.not_bold()),
    ]
    .map(|row| row.after(" ", theme::PLAIN))
    .into()
}
