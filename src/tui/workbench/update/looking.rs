//! Chooses what the middle of the screen shows.

use std::path::Path;

use super::{cursor, playing, source};
use crate::tui::workbench::state::{Pane, Search, Workbench};

pub fn show_regions(bench: &mut Workbench) {
    bench.mode = None;
    bench.shows_source = false;
    bench.focus = Pane::Conversation;
    bench.is_zoomed = false;
}

fn show_source(bench: &mut Workbench) {
    bench.mode = None;
    if bench.shows_source {
        return;
    }
    bench.shows_source = true;
    bench.focus = if bench.scene().is_some() {
        Pane::Rendered
    } else {
        Pane::Source
    };
    bench.is_zoomed = false;
    source::show_the_view(bench);
    source::show_what_rendered(bench);
}

pub fn show_source_at(bench: &mut Workbench, file: &Path, line: Option<u32>) {
    show_source(bench);
    source::show_at(bench, file, line);
    bench.focus = Pane::Source;
}

pub fn toggle_source(bench: &mut Workbench) {
    if bench.shows_source && bench.mode.is_none() {
        show_regions(bench);
    } else {
        show_source(bench);
    }
}

pub fn toggle_coverage(bench: &mut Workbench) {
    show_source(bench);
    bench.shows_coverage = !bench.shows_coverage;
    bench.focus = Pane::Source;
    playing::play(bench);
}

pub fn turn_file(bench: &mut Workbench, by: isize) {
    show_source(bench);
    let files: Vec<_> = bench.playback.sources.keys().cloned().collect();
    let open = bench.source.path.clone().unwrap_or_default();
    if let Some(file) = cursor::neighbour(&files, &open, by) {
        show_source_at(bench, file, None);
    }
}

/// Undoes one level of looking at a time.
pub fn back_out(bench: &mut Workbench) {
    if bench.is_zoomed {
        bench.is_zoomed = false;
    } else if !bench.search.query.is_empty() {
        bench.search = Search::default();
    } else if bench.mode.is_some() {
        bench.mode = None;
    } else if bench.is_narrowed {
        bench.is_narrowed = false;
    } else if bench.shows_source {
        show_regions(bench);
    } else {
        bench.focus = Pane::Conversation;
        bench.playback.clear_edit_marks();
    }
}
