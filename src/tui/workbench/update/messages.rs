//! Takes in what other threads have sent.

use super::{asking, choosing, opening, permission, playing, source};
use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::worker::WorkerMessage;

pub fn take(bench: &mut Workbench, messages: Vec<WorkerMessage>) {
    let mut files_changed = false;
    for message in messages {
        match message {
            WorkerMessage::Played(outcome) => {
                let sources_before = bench.playback.sources.clone();
                bench.playback.take(outcome);
                source::follow_save(bench, &sources_before);
            }
            WorkerMessage::NeedsPermission { job } if bench.playback.is_latest(job) => {
                permission::wait_for_it(bench)
            }
            WorkerMessage::Covered { job, coverage } if bench.playback.is_latest(job) => {
                bench.playback.coverage = Some(coverage)
            }
            WorkerMessage::NeedsPermission { .. } | WorkerMessage::Covered { .. } => {}
            WorkerMessage::Watching(watching) => bench.playback.watching = watching,
            WorkerMessage::FilesChanged => files_changed = true,
            WorkerMessage::Coloured(colours) => bench.source.colours = colours,
        }
    }
    // One save makes several events, and they need one play.
    if files_changed {
        playing::follow_files(bench);
    }
    asking::go_on(bench);
    choosing::show_costs(bench);
    opening::show_imported_calls(bench);
    permission::ask_about_held_tools(bench);
}
