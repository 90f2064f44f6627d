//! Asks the worker to play the open call.

use crate::tui::workbench::state::Workbench;
use crate::tui::workbench::worker::Inputs;

/// Call it after any change to what is played or billed. The worker does only the work that is new.
pub fn play(bench: &mut Workbench) {
    let Some(agent) = bench.agent.clone() else {
        return;
    };
    let inputs = Inputs {
        agent,
        permission: bench.permission,
        call: bench.call.file.clone(),
        script: bench.call.script.clone(),
        options: bench.options.clone(),
        saves: bench.playback.saves,
        reruns: bench.playback.reruns,
        confirmations: bench.playback.confirmations,
    };
    // Coverage runs every call's tools, which only a key press may do outside the sandbox.
    if bench.playback.is_new_play(&inputs) && !bench.is_sandboxed() {
        bench.shows_coverage = false;
    }
    bench.playback.request(
        inputs,
        bench.overrides.clone(),
        bench.cursor,
        bench.shows_coverage,
    );
}

/// Plays the files as they are now.
pub fn follow_files(bench: &mut Workbench) {
    bench.playback.note_save();
    // A saved cutline.toml may have taken the agent out of the sandbox.
    if let Some(agent) = bench.agent.take() {
        bench.take_up(agent);
    }
    bench.call.is_reload_held = is_call_in_hand(bench);
    if !bench.call.is_reload_held {
        bench.call.reload();
    }
    if bench.call.is_unsaved && bench.call.changed_on_disk() {
        bench.say("The call's file changed on disk. Your unsaved steps are kept.");
    }
    bench.cursor = bench.cursor.min(bench.call.script.steps.len());
    play(bench);
}

/// A form, or a choice between two replies, is about a step by its number, which a reload may give to another.
fn is_call_in_hand(bench: &Workbench) -> bool {
    bench.dialog.is_some() || bench.talk.is_choosing()
}

/// Takes in a change to the call's file that had to wait.
pub fn follow_held_reload(bench: &mut Workbench) {
    if bench.call.is_reload_held && !is_call_in_hand(bench) {
        bench.call.is_reload_held = false;
        if bench.call.changed_on_disk() || bench.call.unreadable.is_some() {
            follow_files(bench);
        }
    }
}

pub fn run_again(bench: &mut Workbench) {
    bench.playback.reruns += 1;
    bench.playback.has_asked_to_confirm = false;
    follow_files(bench);
}
