//! The cursor's step on every channel, side by side.

use std::collections::HashSet;
use std::sync::Arc;

use ratatui::layout::{Constraint, Layout, Rect};

use super::mode::{Listing, Mode};
use crate::base::Problem;
use crate::script::{BlockName, Channel};
use crate::timeline::Blocks;
use crate::tui::keymap::Binding;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};
use crate::tui::workbench::panes::Canvas;
use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::update::playing;

pub const LISTING: Listing = Listing {
    binding: Binding::own("H", "channels", "every channel at once"),
    open,
};

type Previews = [Result<Blocks, Problem>; 4];

#[derive(Default)]
struct Channels {
    viewports: [Viewport; 4],
    step: usize,
}

fn open(bench: &mut Workbench) -> Box<dyn Mode> {
    render_every_channel(bench, true);
    Box::<Channels>::default()
}

/// It takes four renders for each step, so it is done only while the mode is open.
fn render_every_channel(bench: &mut Workbench, is_wanted: bool) {
    bench.options.every_channel = is_wanted;
    playing::play(bench);
}

impl Mode for Channels {
    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        let frame = bench.frame();
        let places: [Rect; 4] = area.layout(&Layout::horizontal([Constraint::Fill(1); 4]));
        for (index, (channel, medium, name)) in Channel::EVERY.into_iter().enumerate() {
            let is_own =
                frame.is_some_and(|frame| frame.channel == channel && frame.medium == medium);
            let aside = if is_own { "this call" } else { "" };
            let inside = chrome::frame(canvas.buffer, places[index], name, aside, is_own);
            let Some(previews) = frame.and_then(|frame| frame.channels.as_deref()) else {
                continue;
            };
            let rows = match &previews[index] {
                Ok(blocks) => rows_of(blocks, previews),
                Err(problem) => vec![Passage::error(problem.to_string())],
            };
            let first_difference = rows
                .iter()
                .position(|row| row.style == theme::DIFFERS)
                .unwrap_or(0);
            let passages = Passages(rows.len(), &|row| rows[row].clone());
            canvas.show(
                &mut self.viewports[index],
                inside,
                &passages,
                Anchor::Passage(first_difference),
            );
        }
    }

    fn viewports(&mut self) -> &mut [Viewport] {
        &mut self.viewports
    }

    fn catch_up(&mut self, bench: &mut Workbench) {
        if self.step != bench.step() {
            self.step = bench.step();
            self.viewports.iter_mut().for_each(Viewport::follow_anchor);
        }
    }

    fn close(&mut self, bench: &mut Workbench) {
        render_every_channel(bench, false);
    }
}

/// The whole view, then only the lines of the static blocks that some other channel lacks.
fn rows_of<'b>(blocks: &'b Blocks, previews: &Previews) -> Vec<Passage<'b>> {
    let heading =
        |name: BlockName| Passage::new(name.to_string(), theme::STRONG).after(" ", theme::PLAIN);
    let mut rows = vec![heading(BlockName::View)];
    rows.extend(lines_of(blocks, BlockName::View, previews));
    for name in BlockName::STATIC {
        let lines = lines_of(blocks, name, previews);
        if !lines.is_empty() {
            rows.extend([Passage::default(), heading(name)]);
            rows.extend(lines);
        }
    }
    rows
}

fn lines_of<'b>(blocks: &'b Blocks, name: BlockName, previews: &Previews) -> Vec<Passage<'b>> {
    let mut others: Vec<HashSet<&str>> = Vec::new();
    for other in previews.iter().flatten() {
        if !Arc::ptr_eq(&other[name].text, &blocks[name].text) {
            others.push(other.text(name).lines().collect());
        }
    }
    let mut lines = Vec::new();
    // A long page that every channel shares is not even read.
    if others.is_empty() && name != BlockName::View {
        return lines;
    }
    for line in blocks.text(name).lines().filter(|line| !line.is_empty()) {
        if others.iter().any(|other| !other.contains(line)) {
            let mut differing = Passage::new(line, theme::DIFFERS).after("≠ ", theme::DIFFERS);
            differing.repeats_gutter = true;
            lines.push(differing);
        } else if name == BlockName::View {
            lines.push(Passage::new(line, theme::FAINT).after("  ", theme::PLAIN));
        }
    }
    lines
}
