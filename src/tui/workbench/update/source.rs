//! Keeps the source pane on the line that matters: the one that wrote the view, or that a save changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::Place;
use crate::base::diff::line_ranges;
use crate::script::BlockName;
use crate::timeline::{Part, Text};
use crate::tui::workbench::state::{Pane, Workbench};
use crate::tui::workbench::worker::SourceTexts;

pub fn show_at(bench: &mut Workbench, file: &Path, line: Option<u32>) {
    bench.source.path = Some(file.to_owned());
    bench.drawn.viewport(Pane::Source).selected = line.unwrap_or(1).saturating_sub(1) as usize;
    refresh(bench);
}

/// Gives the source pane its file's current text and marks.
pub fn refresh(bench: &mut Workbench) {
    let Some(path) = &bench.source.path else {
        return;
    };
    let text = bench.playback.sources.get(path);
    let before_edit = bench.playback.before_edit.sources.get(path);
    bench.source.hold(text, before_edit);
}

/// Shows where the agent fails to load, or else where its view starts.
pub fn show_the_view(bench: &mut Workbench) {
    let failing = bench
        .failure()
        .and_then(|problem| Some((problem.file.clone()?, problem.line)));
    let view = bench
        .scene()
        .and_then(|scene| scene.timeline.agent.view.as_ref())
        .map(file_and_line);
    let agent = bench.agent.as_ref().map(|agent| (agent.file.clone(), None));
    if let Some((file, line)) = failing.or(view).or(agent) {
        show_at(bench, &file, line);
    }
}

/// After a play, turns to the file that was saved, at the first line that changed.
pub fn follow_save(bench: &mut Workbench, before: &Arc<SourceTexts>) {
    if !bench.shows_source {
        return;
    }
    if bench.source.path.is_none() {
        return show_the_view(bench);
    }
    let now = bench.playback.sources.clone();
    if Arc::ptr_eq(before, &now) {
        return;
    }
    refresh(bench);
    let call_file = bench.call.file.as_ref().map(|call| &call.path);
    let mut saved: Vec<&PathBuf> = now.keys().collect();
    saved.retain(|file| {
        Some(*file) != call_file && before.get(*file).is_some_and(|text| *text != now[*file])
    });
    // Of several, the one that is open stays.
    saved.sort_by_key(|file| Some(*file) != bench.source.path.as_ref());
    let Some(file) = saved.first() else { return };
    show_at(bench, file, None);
    if let Some((first_change, _)) = bench.source.edited.first_key_value() {
        bench.drawn.viewport(Pane::Source).selected = *first_change;
    }
}

/// Turns the source to the lines that this step rendered.
pub fn show_what_rendered(bench: &mut Workbench) {
    move_in_rendered(bench, 0);
    bench.drawn.viewport(Pane::Source).start_at_selection();
}

/// Moves over the view's lines that have text, and takes the source along.
pub fn move_in_rendered(bench: &mut Workbench, rows: isize) {
    let Some(scene) = bench.scene().filter(|_| bench.failure().is_none()).cloned() else {
        return;
    };
    let (frame, authored) = (&scene.timeline.frames[bench.step()], bench.authored_part());
    let viewport = bench.drawn.viewport(Pane::Rendered);
    if frame.raw.is_some() {
        return viewport.scroll(rows);
    }
    let view = &frame.blocks[authored];
    let mut with_text = Vec::new();
    for (index, line) in view.text.lines().enumerate() {
        if !line.is_empty() {
            with_text.push(index);
        }
    }
    let last = with_text.len().saturating_sub(1);
    let at = with_text
        .partition_point(|index| *index < viewport.selected)
        .min(last);
    let to = at.saturating_add_signed(rows).min(last);
    viewport.selected = with_text.get(to).copied().unwrap_or(0);
    if let Some(place) =
        place_of_line(view, viewport.selected).or(scene.timeline.agent.view.as_ref())
    {
        show_at(bench, &place.file, Some(place.line));
    }
}

/// The source line that one line of a block starts on.
fn place_of_line(text: &Text, line: usize) -> Option<&Place> {
    let bytes = line_ranges(&text.text).nth(line)?;
    text.spans_in(bytes)
        .iter()
        .find_map(|span| span.place.as_ref())
}

fn file_and_line(place: &Place) -> (PathBuf, Option<u32>) {
    (place.file.to_path_buf(), Some(place.line))
}

/// What the user is looking at: a problem, a line of source, the knowledge page, or else the agent.
pub fn place_to_edit(bench: &mut Workbench) -> Option<(PathBuf, Option<u32>)> {
    if bench.focus == Pane::Rendered {
        move_in_rendered(bench, 0);
    }
    if bench.focus == Pane::Findings
        && let Some(source) = &bench.selected_finding()?.source
    {
        return Some((source.file.to_path_buf(), Some(source.line)));
    }
    let agent = bench.agent.as_ref()?;
    let timeline = bench.scene().map(|scene| &scene.timeline);
    let has_chosen_a_text = matches!(bench.focus, Pane::Source | Pane::Part(Part::KNOWLEDGE));
    if !has_chosen_a_text
        && let Some(problem) = bench.pressing_problem()
        && let Some(file) = &problem.file
    {
        return Some((file.clone(), problem.line));
    }
    let place = match (bench.focus, timeline) {
        (Pane::Source | Pane::Rendered, _) => bench.selected_source_line(),
        (Pane::Part(Part::KNOWLEDGE), Some(timeline)) => {
            let is_empty = bench.frame()?.blocks.text(BlockName::Knowledge).is_empty();
            match &timeline.knowledge_file {
                Some(file) => return Some((file.clone(), None)),
                None if is_empty => return Some((agent.folder().join("knowledge.md"), None)),
                // The class holds the text itself.
                None => None,
            }
        }
        (Pane::Part(Part::TOOLS), Some(timeline)) => {
            timeline.agent.tools.first().and_then(|tool| tool.place())
        }
        (Pane::Part(Part::IDENTITY) | Pane::Fields, _) | (_, None) => None,
        (_, Some(timeline)) => {
            let authored = match bench.focus {
                Pane::Part(part) => part,
                _ => bench.authored_part(),
            };
            let first_line = bench.frame()?.blocks[authored].places().next();
            first_line.or(timeline.agent.view.as_ref()).cloned()
        }
    };
    Some(
        place
            .as_ref()
            .map_or((agent.file.clone(), None), file_and_line),
    )
}
