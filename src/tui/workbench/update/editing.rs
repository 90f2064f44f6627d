//! Changes to the open call. Step 0 is the opening, so step N is at N - 1 in the script's list.

use std::ops::Range;

use super::{cursor, playing};
use crate::base::{Object, limits, words};
use crate::review::outcome_of;
use crate::script::{Action, Opening, Step};
use crate::tui::keymap::KeyAction;
use crate::tui::workbench::state::Workbench;

/// Puts `steps` in the place of some of the list's, and the cursor on the step `cursor_after`.
/// False if the call would be too long.
pub fn splice(
    bench: &mut Workbench,
    replaced: Range<usize>,
    steps: Vec<Step>,
    cursor_after: usize,
) -> bool {
    if bench.call.script.steps.len() - replaced.len() + steps.len() > limits::CALL_STEPS {
        bench.complain(format!(
            "a call has at most {}",
            words::counted(limits::CALL_STEPS, "step")
        ));
        return false;
    }
    bench.call.splice(replaced, steps, bench.cursor);
    show_change(bench, cursor_after);
    true
}

fn show_change(bench: &mut Workbench, cursor: usize) {
    cursor::go_to(bench, cursor);
    playing::play(bench);
}

pub fn add_step(bench: &mut Workbench, step: Step) {
    let at = bench.cursor;
    splice(bench, at..at, vec![step], at + 1);
}

/// Changes the step that the cursor is on, if it is still there.
pub fn change_step(bench: &mut Workbench, change: impl FnOnce(&mut Step)) {
    let at = bench.cursor;
    if let Some(mut step) = bench.call.script.step(at).cloned() {
        change(&mut step);
        splice(bench, at - 1..at, vec![step], at);
    }
}

pub fn change_opening(bench: &mut Workbench, change: impl FnOnce(&mut Opening)) {
    let mut opening = bench.call.script.opening.clone();
    change(&mut opening);
    bench.call.set_opening(opening);
    show_change(bench, 0);
}

/// Makes the fields hold at the cursor: in the opening, in the `set` step that it is on, or in a new one.
pub fn set_in_place(bench: &mut Workbench, fields: Object) {
    match bench
        .call
        .script
        .step(bench.cursor)
        .map(|step| &step.action)
    {
        None => change_opening(bench, |opening| opening.state.extend(fields)),
        Some(Action::Set { set }) => {
            let mut set = set.clone();
            set.extend(fields);
            change_step(bench, |step| step.action = Action::Set { set });
        }
        Some(_) => add_step(bench, Action::Set { set: fields }.into()),
    }
}

pub fn delete_step(bench: &mut Workbench) {
    let at = bench.cursor;
    if at == 0 {
        return bench.say("Step 0 is the opening, which every call has.");
    }
    splice(bench, at - 1..at, Vec::new(), at);
    bench.say(format!(
        "Deleted step {at}. {} brings it back.",
        KeyAction::Undo.key()
    ));
}

/// Swaps the cursor's step with its neighbour `to`.
pub fn move_step(bench: &mut Workbench, to: usize) {
    let first = bench.cursor.min(to);
    let script = &bench.call.script;
    if let (Some(earlier), Some(later)) = (script.step(first), script.step(first + 1)) {
        let swapped = vec![later.clone(), earlier.clone()];
        splice(bench, first - 1..first + 1, swapped, to);
    }
}

/// Makes what the step came to its `expect`, or takes that away if it is so already.
pub fn pin(bench: &mut Workbench) {
    let at = bench.cursor;
    let fresh = bench
        .scene()
        .filter(|scene| !bench.is_stale() && scene.timeline.script == bench.call.script);
    let Some(scene) = fresh else {
        return bench.complain("this step has no fresh outcome to pin");
    };
    let outcome = outcome_of(&scene.timeline, at);
    let today = scene.timeline.today;
    let is_pinned = bench.call.script.expect_of(at) == Some(&outcome);
    let expect = (!is_pinned).then_some(outcome);
    if at == 0 {
        change_opening(bench, |opening| opening.expect = expect);
    } else {
        change_step(bench, |step| step.expect = expect.map(Box::new));
    }
    if is_pinned {
        bench.say(format!("Step {at} expects nothing now."));
    } else {
        // `check` plays a call that names no date on another one.
        bench.call.pin_date(today);
        playing::play(bench);
        let save = KeyAction::Save.key();
        bench.say(format!(
            "Pinned step {at}. Save with {save}, and `cutline check` holds the agent to it."
        ));
    }
}

pub fn undo(bench: &mut Workbench) {
    match bench.call.undo(bench.cursor) {
        Some(cursor) => show_change(bench, cursor),
        None => bench.say("There is nothing to undo."),
    }
}

pub fn redo(bench: &mut Workbench) {
    match bench.call.redo(bench.cursor) {
        Some(cursor) => show_change(bench, cursor),
        None => bench.say("There is nothing to redo."),
    }
}
