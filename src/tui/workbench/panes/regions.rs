//! The static and the dynamic region. Every billed token has a row. The view gets its rows first, and spare ones go
//! to text that is cut.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::block::BlockPane;
use super::canvas::Canvas;
use super::heading::Heading;
use super::{gauge, history};
use crate::base::words::clip;
use crate::timeline::Part;
use crate::tui::keymap::KeyAction;
use crate::tui::theme;
use crate::tui::widgets::chrome::{self, take_top};
use crate::tui::widgets::{Passage, bill};
use crate::tui::workbench::state::{Pane, Workbench};

/// From this many rows, a blank one parts the blocks.
const ROOMY: u16 = 22;
/// The static region's share of the rows, where the two are stacked.
const STATIC_WITH_THE_FOCUS: Share = Share(2, 3);
/// It takes no more than this from a view that wants the rows.
const STATIC_BESIDE_A_LONG_VIEW: Share = Share(1, 2);
/// The history's share of the dynamic region.
const HISTORY_WITH_THE_FOCUS: Share = Share(3, 5);

/// The history's and the view's.
const DYNAMIC_HEADINGS: u16 = 2;

/// A fraction, as its numerator and denominator.
struct Share(u16, u16);

impl Share {
    fn of(self, rows: u16) -> u16 {
        rows * self.0 / self.1
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Region {
    Static,
    Dynamic,
}

impl Region {
    fn of(pane: Pane) -> Option<Region> {
        match pane {
            Pane::Part(part) if part.is_static() => Some(Region::Static),
            Pane::Part(_) | Pane::History => Some(Region::Dynamic),
            _ => None,
        }
    }
}

pub fn draw_side_by_side(bench: &Workbench, canvas: &mut Canvas, left: Rect, right: Rect) {
    let left = frame(bench, canvas, Region::Static, left);
    draw_static(bench, canvas, left, static_parts(bench));
    let inside = frame(bench, canvas, Region::Dynamic, right);
    draw_dynamic(bench, canvas, inside);
    draw_price_label(bench, canvas, right);
}

/// One above the other, in the prompt's order. They share a border, which is the cut.
pub fn draw_stacked(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let rows = rows_of_static(
        bench,
        canvas,
        area.width.saturating_sub(2),
        area.height.saturating_sub(3),
    );
    let mut lower = area;
    take_top(&mut lower, rows + 1);
    let upper = Rect {
        height: (rows + 2).min(area.height),
        ..area
    };
    let upper = frame(bench, canvas, Region::Static, upper);
    draw_static(bench, canvas, upper, static_parts(bench));
    let inside = frame(bench, canvas, Region::Dynamic, lower);
    if !lower.is_empty() {
        canvas.buffer[(lower.x, lower.y)].set_symbol("├");
        canvas.buffer[(lower.right() - 1, lower.y)].set_symbol("┤");
    }
    draw_dynamic(bench, canvas, inside);
    draw_price_label(bench, canvas, lower);
}

/// A bill of one row has no room to say whose prices it uses, so the border above it does.
fn draw_price_label(bench: &Workbench, canvas: &mut Canvas, mut pane: Rect) {
    let Some(model) = bench.model().filter(|_| bill::is_brief(canvas.buffer)) else {
        return;
    };
    let border = chrome::padded(chrome::take_bottom(&mut pane, 1));
    let labels = [
        model.price_label(),
        format!("prices of {}", model.price_date),
    ];
    let labels = labels.map(|label| Span::styled(format!(" {} ", clip(&label, 400)), theme::FAINT));
    let fits = |label: &Span| label.width() <= usize::from(border.width);
    let label = Vec::from_iter(labels.into_iter().find(fits));
    chrome::row(canvas.buffer, border, Vec::new(), label);
}

/// The focused block, or the history, in the whole area.
pub fn draw_focused_part(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let region = Region::of(bench.focus).unwrap_or(Region::Dynamic);
    let inside = frame(bench, canvas, region, area);
    match bench.focus {
        Pane::Part(part) if !part.is_static() => draw_view(bench, canvas, inside),
        Pane::Part(name) => draw_static(bench, canvas, inside, &[name]),
        _ => history::draw(bench, canvas, inside),
    }
}

fn frame(bench: &Workbench, canvas: &mut Canvas, region: Region, area: Rect) -> Rect {
    let (name, aside) = match region {
        Region::Static => ("Static", "before the history"),
        Region::Dynamic => ("Dynamic", "after the cut"),
    };
    let stale = if bench.is_behind() && bench.scene().is_some() {
        " · stale"
    } else {
        ""
    };
    let is_focused = bench.has_focus(bench.focus) && Region::of(bench.focus) == Some(region);
    // The border that two stacked regions share keeps nothing of the upper one's style.
    canvas.buffer.set_style(
        Rect {
            height: area.height.min(1),
            ..area
        },
        Style::reset(),
    );
    let inside = chrome::frame(
        canvas.buffer,
        area,
        &format!("{name}{stale}"),
        aside,
        is_focused,
    );
    if bench.scene().is_none() && region == Region::Dynamic {
        let why = if bench.playback.needs_permission {
            format!(
                "None of this project's code has run. Press {} to decide what may.",
                KeyAction::Trust.key()
            )
        } else if bench.failure().is_some() {
            "No prompt yet. Fix the file, and save it.".to_owned()
        } else {
            "Playing the call…".to_owned()
        };
        chrome::prose(
            canvas.buffer,
            chrome::padded(inside),
            &[Passage::new(why, theme::PLAIN)],
        );
    }
    inside
}

/// How many of the two regions' `rows` go to the static one.
fn rows_of_static(bench: &Workbench, canvas: &mut Canvas, width: u16, rows: u16) -> u16 {
    let Some(scene) = bench.scene() else {
        return rows / 2;
    };
    if Region::of(bench.focus) == Some(Region::Static) {
        return STATIC_WITH_THE_FOCUS.of(rows);
    }
    let mut blocks = static_blocks(bench, canvas, static_parts(bench));
    let definitions = definitions_heading(bench);
    let headings = blocks.iter().map(BlockPane::heading).chain(definitions);
    let gauge = chrome::prose_rows(&gauge::rows(scene, bench.shown_step(), width), width, 3);
    let of_headings = gauge
        + headings
            .map(|heading| 1 + heading.note_rows(width))
            .sum::<u16>();

    let spare = match bench.focus {
        Pane::History => 0,
        _ => rows.saturating_sub(1 + rows_of_view(bench, canvas, width, rows)),
    };
    let most = STATIC_BESIDE_A_LONG_VIEW.of(rows);
    let has_new_text = blocks.iter().any(BlockPane::has_new_text);
    let is_quiet = !has_new_text && !blocks.iter().any(BlockPane::is_resent);
    if is_quiet
        && bench.talk.line.is_some()
        && let Some(view) = BlockPane::new(bench, canvas, dynamic_part(bench))
        && of_headings + DYNAMIC_HEADINGS + view.rows_at_least(width, rows) > rows
    {
        return 1;
    }
    let least = if has_new_text {
        most
    } else {
        of_headings.min(most)
    };
    let mut wanted = of_headings;
    for block in &mut blocks {
        block.has_room = true;
        wanted += block.rows_wanted(width, rows) + u16::from(rows >= ROOMY);
    }
    wanted.min(spare.max(least))
}

/// With its heading, counting no further than `most` for its text.
fn rows_of_view(bench: &Workbench, canvas: &mut Canvas, width: u16, most: u16) -> u16 {
    BlockPane::new(bench, canvas, dynamic_part(bench)).map_or(0, |view| {
        1 + view.heading().note_rows(width) + view.rows_wanted(width, most)
    })
}

/// A composed prompt has no text for its tools' schemas, but they are billed.
fn definitions_heading(bench: &Workbench) -> Option<Heading> {
    let scene = bench
        .scene()
        .filter(|scene| !scene.timeline.is_captured())?;
    let step = bench.shown_step();
    let entry = scene.ledger.as_ref()?.at(step);
    let mut heading = Heading::new(Part::Definitions.name(), false, Span::default());
    let was_cached = scene.request_before(step).is_some();
    heading.add_tokens(entry, &[Part::Definitions], was_cached);
    (entry.bill.share(Part::Definitions).total() > 0).then_some(heading)
}

fn static_parts(bench: &Workbench) -> &'static [Part] {
    bench
        .scene()
        .map_or(&[], |scene| scene.timeline.static_parts())
}

fn dynamic_part(bench: &Workbench) -> Part {
    bench
        .scene()
        .map_or(Part::VIEW, |scene| scene.timeline.dynamic_part())
}

fn static_blocks<'b>(
    bench: &'b Workbench,
    canvas: &mut Canvas,
    names: &[Part],
) -> Vec<BlockPane<'b>> {
    names
        .iter()
        .filter_map(|name| BlockPane::new(bench, canvas, *name))
        .collect()
}

fn draw_static(bench: &Workbench, canvas: &mut Canvas, mut area: Rect, names: &[Part]) {
    let Some(scene) = bench.scene() else { return };
    let (width, area_height) = (area.width, area.height);
    let definitions = definitions_heading(bench).filter(|_| !bench.is_zoomed);
    let count = names.len() as u16;
    let heading_rows = count + u16::from(definitions.is_some());
    if area.height < heading_rows {
        return draw_static_in_one_row(bench, canvas, area);
    }
    chrome::prose_below(
        canvas.buffer,
        &mut area,
        &gauge::rows(scene, bench.shown_step(), width),
        (area_height - heading_rows).min(3),
    );
    if let Some(heading) = definitions {
        let notes = heading
            .note_rows(width)
            .min(area.height.saturating_sub(heading_rows));
        area = heading.draw(canvas.buffer, area, notes);
        let gap = u16::from(area.height > ROOMY);
        take_top(&mut area, gap);
    }

    let mut blocks = static_blocks(bench, canvas, names);
    let headings: Vec<Heading> = blocks.iter().map(BlockPane::heading).collect();
    let gap = u16::from(area.height >= ROOMY);
    let mut spare = area.height.saturating_sub(count + (count - 1) * gap);
    let notes: Vec<_> = headings
        .iter()
        .map(|heading| Claim {
            rows: heading.note_rows(width),
            weight: 1,
        })
        .collect();
    let notes = share_out(&mut spare, &notes);
    let mut claims = |has_room| -> Vec<_> {
        let claim = |block: &mut BlockPane| {
            block.has_room = has_room;
            Claim {
                rows: block.rows_wanted(width, area.height),
                weight: block.weight(),
            }
        };
        blocks.iter_mut().map(claim).collect()
    };
    let mut texts = claims(true);
    if texts.iter().map(|claim| claim.rows).sum::<u16>() > spare {
        texts = claims(false);
    }
    let texts = share_out(&mut spare, &texts);

    for (index, block) in blocks.iter().enumerate() {
        let place = take_top(&mut area, 1 + notes[index] + texts[index]);
        take_top(&mut area, gap);
        block.draw(canvas, place, &headings[index], notes[index]);
    }
}

fn draw_static_in_one_row(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let mut heading = Heading::new("all parts", false, Span::default());
    if let Some(ledger) = bench.ledger() {
        let mut parts = vec![Part::Definitions];
        parts.extend(static_parts(bench));
        parts.dedup();
        heading.add_tokens(ledger.at(bench.shown_step()), &parts, false);
    }
    heading.draw(canvas.buffer, area, 0);
}

/// The conversation shows the turns already, so without the focus the history gets only what the view leaves.
fn draw_dynamic(bench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
    let left_over =
        area.height
            .saturating_sub(rows_of_view(bench, canvas, area.width, area.height));
    let gap = u16::from(left_over > 2);
    let least = match bench.focus {
        Pane::History => HISTORY_WITH_THE_FOCUS.of(area.height),
        _ => 1,
    };
    let rows =
        history::rows_wanted(bench, area.width, area.height).min((left_over - gap).max(least));
    history::draw(bench, canvas, take_top(&mut area, rows));
    take_top(&mut area, gap);
    draw_view(bench, canvas, area);
}

fn draw_view(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    if let Some(view) = BlockPane::new(bench, canvas, dynamic_part(bench)) {
        let heading = view.heading();
        view.draw(canvas, area, &heading, heading.note_rows(area.width));
    }
}

struct Claim {
    rows: u16,
    weight: u16,
}

/// Hands out rows one at a time, each to whoever has the fewest for its weight and still wants one.
fn share_out(spare: &mut u16, claims: &[Claim]) -> Vec<u16> {
    let mut given = vec![0_u16; claims.len()];
    while *spare > 0 {
        let wanting = (0..claims.len()).filter(|index| given[*index] < claims[*index].rows);
        let fullness = |index: &usize| {
            (u32::from(given[*index]) + 1) * 1000 / u32::from(claims[*index].weight)
        };
        let Some(next) = wanting.min_by_key(fullness) else {
            break;
        };
        given[next] += 1;
        *spare -= 1;
    }
    given
}
