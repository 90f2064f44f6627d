//! A source file. The lines that made this step's view are lit, and the branches that were not taken are dimmed.

use std::collections::HashSet;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Shown;
use crate::base::Place;
use crate::script::BlockName;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::seen::{Pane, Seen};

pub fn draw(shown: &Shown, seen: &mut Seen, buffer: &mut Buffer, area: Rect) {
    let path = seen.source.path.clone().unwrap_or_default();
    let coverage = shown
        .replay
        .coverage
        .as_ref()
        .filter(|_| shown.shows_coverage);
    let aside = match coverage.map(|coverage| coverage.tally()) {
        Some(tally) => {
            format!(
                "all calls: {}/{} lines, {}/{} tools",
                tally.rendered, tally.view_lines, tally.opened, tally.tools
            )
        }
        None if shown.shows_coverage => "playing every call…".to_owned(),
        None => "▌ rendered at this step".to_owned(),
    };
    let inside = shown.frame(
        buffer,
        area,
        Pane::Source,
        &path.file_name().unwrap_or_default().to_string_lossy(),
        &aside,
    );
    let Some(text) = shown.replay.sources.get(&path) else {
        return chrome::prose(
            buffer,
            inside,
            &[Passage::new(" This file cannot be read now.", theme::FAINT)],
        );
    };
    seen.source.show(text.clone());

    // Lines of an earlier play would point at the wrong lines of this text.
    let at = shown
        .at()
        .filter(|(scene, step)| !shown.has_failed && !scene.timeline.frames[*step].stale);
    let in_file = |place: &Place| (*place.file == *path).then_some(place.line);
    let lit: HashSet<_> = at
        .iter()
        .flat_map(|(scene, step)| scene.timeline.frames[*step].blocks[BlockName::View].places())
        .filter_map(in_file)
        .collect();
    let of_the_view: HashSet<_> = at
        .iter()
        .flat_map(|(scene, _)| &scene.timeline.agent.view_lines)
        .filter_map(in_file)
        .collect();
    let own = shown
        .at()
        .filter(|_| !shown.has_failed)
        .into_iter()
        .flat_map(|(scene, step)| &scene.review.steps[step]);
    let problems: Vec<_> = shown
        .replay
        .failure
        .iter()
        .chain(own)
        .filter(|problem| problem.file.as_ref() == Some(&path))
        .collect();

    let mut viewport = std::mem::take(seen.viewport(Pane::Source));
    let (source, selected) = (&seen.source, viewport.selected);
    let digits = source.lines.len().max(1).ilog10() as usize + 1;
    let row = |index: usize| {
        let (line, text) = (index as u32 + 1, &source.text[source.lines[index].clone()]);
        let reached = coverage.and_then(|coverage| {
            coverage.reaches(&Place {
                file: path.as_path().into(),
                line,
            })
        });
        let (mark, mark_style) = match (
            problems.iter().find(|problem| problem.line == Some(line)),
            reached,
        ) {
            (Some(problem), _) => theme::severity(problem.severity),
            (_, Some(true)) => ("✓", theme::GOOD),
            (_, Some(false)) => ("○", theme::ERROR),
            _ => (" ", theme::PLAIN),
        };
        let is_lit = lit.contains(&line);
        let mut passage = match !is_lit && of_the_view.contains(&line) {
            true => Passage::new(text, theme::FAINT),
            false => Passage {
                marks: source.colours.of_line(index, text),
                ..Passage::new(text, if is_lit { theme::STRONG } else { theme::PLAIN })
            },
        };
        passage = passage
            .after(mark, mark_style)
            .after(if index == selected { "▸" } else { " " }, theme::FOCUS);
        passage = passage.after(
            format!("{line:digits$}"),
            if index == selected {
                theme::FOCUS.reversed()
            } else {
                theme::FAINT
            },
        );
        passage
            .after(if is_lit { "▌" } else { " " }, theme::GOOD)
            .hanging(inside.width)
    };
    viewport.draw(
        buffer,
        inside,
        &Passages(source.lines.len(), &row),
        Anchor::Selection,
        &shown.search.query,
    );
    *seen.viewport(Pane::Source) = viewport;
}
