//! The cursor's step on every channel, side by side.

use std::collections::HashSet;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::Shown;
use crate::base::Problem;
use crate::prompt::Blocks;
use crate::script::{BlockName, Channel};
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::seen::Seen;

type Previews = [Result<Blocks, Problem>; 4];

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let frame = shown.at().map(|(scene, step)| &scene.timeline.frames[step]);
    let places: [Rect; 4] = area.layout(&Layout::horizontal([Constraint::Fill(1); 4]));
    for (index, ((channel, medium, name), place)) in
        Channel::EVERY.into_iter().zip(places).enumerate()
    {
        let is_own = frame.is_some_and(|frame| (frame.channel, frame.medium) == (channel, medium));
        let inside = chrome::frame(
            buffer,
            place,
            name,
            if is_own { "this call" } else { "" },
            is_own,
        );
        let Some(previews) = frame.and_then(|frame| frame.channels.as_deref()) else {
            continue;
        };
        let rows = match &previews[index] {
            Ok(blocks) => rows_of(blocks, previews),
            Err(problem) => {
                vec![Passage::new(problem.to_string(), theme::ERROR).after("✗ ", theme::ERROR)]
            }
        };
        let passages = Passages(rows.len(), &|row| rows[row].clone());
        let first_difference = rows.iter().position(|row| row.repeats_gutter).unwrap_or(0);
        seen.channels[index].draw(
            buffer,
            inside,
            &passages,
            Anchor::Passage(first_difference),
            &shown.search.query,
        );
    }
}

/// The whole view, then only the lines of the static blocks that some other channel lacks.
fn rows_of<'b>(blocks: &'b Blocks, previews: &Previews) -> Vec<Passage<'b>> {
    let mut rows = Vec::new();
    for name in [BlockName::View].into_iter().chain(BlockName::STATIC) {
        let others = previews
            .iter()
            .flatten()
            .filter(|other| !Arc::ptr_eq(&other[name].text, &blocks[name].text));
        let others: Vec<HashSet<_>> = others
            .map(|other| other.text(name).lines().collect())
            .collect();
        let differs = |line: &str| others.iter().any(|lines| !lines.contains(line));
        let is_listed =
            |line: &&str| !line.is_empty() && (name == BlockName::View || differs(line));
        let lines =
            blocks
                .text(name)
                .lines()
                .take(if others.is_empty() && name != BlockName::View {
                    0
                } else {
                    usize::MAX
                });
        let lines: Vec<_> = lines.filter(is_listed).collect();
        if name == BlockName::View || !lines.is_empty() {
            rows.extend((!rows.is_empty()).then(Passage::default));
            rows.push(Passage::new(name.to_string(), theme::STRONG).after(" ", theme::PLAIN));
        }
        rows.extend(lines.into_iter().map(|line| match differs(line) {
            true => Passage {
                repeats_gutter: true,
                ..Passage::new(line, theme::DIFFERS).after("≠ ", theme::DIFFERS)
            },
            false => Passage::new(line, theme::FAINT).after("  ", theme::PLAIN),
        }));
    }
    rows
}
