//! A source file. The lines that made this step's view are lit, and the branches that were not taken are dimmed.

use std::collections::HashSet;
use std::path::Path;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::Canvas;
use crate::base::{Place, Problem};
use crate::review::coverage::Coverage;
use crate::timeline::Part;
use crate::tui::theme;
use crate::tui::widgets::{Anchor, Passage, Passages, chrome};
use crate::tui::workbench::state::{Pane, Workbench};

pub fn draw(bench: &Workbench, canvas: &mut Canvas, area: Rect) {
    let path = bench.source.path.as_deref().unwrap_or(Path::new(""));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let lines = SourceLines::of(bench, path);
    let inside = canvas.frame(Pane::Source, area, &name, &lines.aside());
    if !bench.source.is_readable() {
        return chrome::placeholder(canvas.buffer, inside, "This file cannot be read now.");
    }
    let row = |index: usize| lines.passage(index).hanging(inside.width);
    canvas.scrolled(
        Pane::Source,
        inside,
        &Passages(bench.source.line_count(), &row),
        Anchor::Selection,
    );
}

/// What is known of the file's lines at this step.
struct SourceLines<'l> {
    bench: &'l Workbench,
    path: &'l Path,
    rendered_now: HashSet<u32>,
    of_the_view: HashSet<u32>,
    problems: Vec<&'l Problem>,
    coverage: Option<&'l Coverage>,
}

impl<'l> SourceLines<'l> {
    fn of(bench: &'l Workbench, path: &'l Path) -> SourceLines<'l> {
        let mut lines = SourceLines {
            bench,
            path,
            rendered_now: HashSet::new(),
            of_the_view: HashSet::new(),
            problems: bench.failure().into_iter().collect(),
            coverage: bench
                .playback
                .coverage
                .as_ref()
                .filter(|_| bench.shows_coverage),
        };
        // Lines of an earlier play would point at the wrong lines of this text.
        if let (Some(scene), Some(frame), None) = (bench.scene(), bench.frame(), bench.failure()) {
            lines.problems.extend(&scene.review.steps[bench.step()]);
            if !frame.stale {
                let in_file = |place: &Place| (*place.file == *path).then_some(place.line);
                lines.rendered_now.extend(
                    bench
                        .parts()
                        .into_iter()
                        .filter(|part| bench.is_app() || *part == Part::VIEW)
                        .flat_map(|part| frame.blocks[part].places())
                        .filter_map(in_file),
                );
                lines
                    .of_the_view
                    .extend(scene.timeline.agent.view_lines.iter().filter_map(in_file));
            }
        }
        lines
            .problems
            .retain(|problem| problem.file.as_deref() == Some(path));
        lines
    }

    fn aside(&self) -> String {
        match self.coverage.map(Coverage::tally) {
            Some(tally) => format!(
                "all calls: {}/{} lines, {}/{} tools",
                tally.rendered, tally.view_lines, tally.opened, tally.tools
            ),
            None if self.bench.shows_coverage => "playing every call…".to_owned(),
            None if !self.bench.source.edited.is_empty() => {
                "~ changed by your last save".to_owned()
            }
            None => "▌ rendered at this step".to_owned(),
        }
    }

    fn passage(&self, index: usize) -> Passage<'l> {
        let source = &self.bench.source;
        let number = index as u32 + 1;
        let text = source.line(index);
        let is_lit = self.rendered_now.contains(&number);
        let mut passage = Passage::new(text, if is_lit { theme::STRONG } else { theme::PLAIN });
        if !is_lit && self.of_the_view.contains(&number) {
            passage.style = theme::FAINT;
        } else {
            passage.marks = source.colours.of_line(index, text);
        }
        for word in source.edited.get(&index).into_iter().flatten() {
            passage.marks.push((word.clone(), theme::EDITED_WORDS));
        }

        let is_selected = index
            == self
                .bench
                .drawn
                .selected(Pane::Source)
                .min(source.line_count() - 1);
        let digits = source.line_count().ilog10() as usize + 1;
        let (mark, mark_style) = self.mark_of(index);
        passage
            .after(mark, mark_style)
            .after(if is_selected { "▸" } else { " " }, theme::FOCUS)
            .after(
                format!("{number:digits$}"),
                if is_selected {
                    theme::FOCUS.reversed()
                } else {
                    theme::FAINT
                },
            )
            .after(if is_lit { "▌" } else { " " }, theme::GOOD)
    }

    fn mark_of(&self, index: usize) -> (&'static str, Style) {
        let line = index as u32 + 1;
        if let Some(problem) = self
            .problems
            .iter()
            .find(|problem| problem.line == Some(line))
        {
            return theme::severity(problem.severity);
        }
        let place = Place {
            file: self.path.into(),
            line,
        };
        match self.coverage.and_then(|coverage| coverage.reaches(&place)) {
            Some(true) => ("✓", theme::GOOD),
            Some(false) => ("○", theme::ERROR),
            None if self.bench.source.edited.contains_key(&index) => ("~", theme::EDITED.bold()),
            None => (" ", theme::PLAIN),
        }
    }
}
