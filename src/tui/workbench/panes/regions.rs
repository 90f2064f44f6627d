//! The static and the dynamic region. Every heading stays in sight, and the view gets its rows first.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::block::BlockPane;
use super::canvas::Canvas;
use super::heading::Heading;
use super::{gauge, history};
use crate::timeline::Part;
use crate::tui::keymap::KeyAction;
use crate::tui::theme;
use crate::tui::widgets::Passage;
use crate::tui::widgets::chrome::{self, take_top};
use crate::tui::workbench::state::{Pane, Workbench};

/// From this many rows, a blank one parts the blocks.
const ROOMY: u16 = 22;
/// The static region's share of the rows where the two are stacked.
const STATIC_USUALLY: Share = Share(9, 20);
const STATIC_WITH_THE_FOCUS: Share = Share(2, 3);
/// It grows to this, to show all the tools.
const STATIC_FOR_THE_TOOLS: Share = Share(3, 5);
/// It takes no more than this from a view that wants the rows.
const STATIC_BESIDE_A_LONG_VIEW: Share = Share(1, 2);
/// The history's share of the dynamic region.
const HISTORY_WITH_THE_FOCUS: Share = Share(3, 5);
/// Three headings, and a line each of the identity and the knowledge.
const ROWS_BEFORE_THE_TOOLS: u16 = 5;
/// The history's one row, and the view's heading.
const ROWS_BEFORE_THE_VIEW: u16 = 2;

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
    let right = frame(bench, canvas, Region::Dynamic, right);
    draw_dynamic(bench, canvas, right);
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
    let (name, mut aside) = match region {
        Region::Static => ("Static", "before the history"),
        Region::Dynamic => ("Dynamic", "after the cut"),
    };
    // The headings' figures are then not those of the bill below them.
    if bench.billed_step() != bench.step() {
        aside = "forecast for the next request";
    }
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
    let usual = STATIC_USUALLY.of(rows);
    let (Some(scene), Some(view)) = (
        bench.scene(),
        BlockPane::new(bench, canvas, dynamic_part(bench)),
    ) else {
        return usual;
    };
    if Region::of(bench.focus) == Some(Region::Static) {
        return STATIC_WITH_THE_FOCUS.of(rows);
    }
    let blocks = static_blocks(bench, canvas, static_parts(bench));
    let mut least = chrome::prose_rows(&gauge::rows(scene, bench.step(), width), width, 2);
    for block in &blocks {
        least += 1 + block.heading(width).note_rows(width);
    }
    if blocks.iter().any(BlockPane::has_new_text) {
        least = least.max(usual + 1);
    }
    let dynamic = match bench.focus {
        Pane::History => rows,
        _ => {
            ROWS_BEFORE_THE_VIEW
                + view.heading(width).note_rows(width)
                + view.rows_wanted(width, rows)
        }
    };
    let spare = rows.saturating_sub(dynamic);
    // A line of each other block and all the tools, if the view leaves room for that.
    let tools = blocks
        .last()
        .map_or(0, |tools| tools.rows_wanted(width, rows));
    let ample = usual.max((ROWS_BEFORE_THE_TOOLS + tools).min(STATIC_FOR_THE_TOOLS.of(rows)));
    ample
        .min(spare)
        .max(least.min(STATIC_BESIDE_A_LONG_VIEW.of(rows)))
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
    let width = area.width;
    let count = names.len() as u16;
    let most = area.height.saturating_sub(count).min(3);
    chrome::prose_below(
        canvas.buffer,
        &mut area,
        &gauge::rows(scene, bench.step(), width),
        most,
    );

    let blocks = static_blocks(bench, canvas, names);
    let headings: Vec<Heading> = blocks.iter().map(|block| block.heading(width)).collect();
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
    let texts: Vec<_> = blocks
        .iter()
        .map(|block| Claim {
            rows: block.rows_wanted(width, area.height),
            weight: block.weight(),
        })
        .collect();
    let texts = share_out(&mut spare, &texts);

    for (index, block) in blocks.iter().enumerate() {
        let place = take_top(&mut area, 1 + notes[index] + texts[index]);
        take_top(&mut area, gap);
        block.draw(canvas, place, &headings[index], notes[index]);
    }
}

/// The conversation shows the turns already, so the history is one row until it has the focus.
fn draw_dynamic(bench: &Workbench, canvas: &mut Canvas, mut area: Rect) {
    let has_no_tail = bench.log.is_some()
        && bench
            .frame()
            .is_some_and(|frame| frame.blocks.text(Part::Tail).is_empty());
    let rows = if has_no_tail {
        area.height.saturating_sub(2).max(1)
    } else if bench.focus == Pane::History {
        HISTORY_WITH_THE_FOCUS.of(area.height)
    } else {
        1
    };
    let gap = u16::from(area.height >= ROOMY);
    history::draw(bench, canvas, take_top(&mut area, rows));
    take_top(&mut area, gap);
    draw_view(bench, canvas, area);
}

fn draw_view(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    if let Some(view) = BlockPane::new(bench, canvas, dynamic_part(bench)) {
        let heading = view.heading(area.width);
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
