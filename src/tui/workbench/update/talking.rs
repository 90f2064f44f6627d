//! The keys that ask a real model: `i` to talk, `R` to ask again, and Esc to stop.

use crossterm::event::Event;

use super::{asking, editing};
use crate::script::{Action, Kind, Script, Step};
use crate::tui::dialogs::TextBox;
use crate::tui::keymap;
use crate::tui::workbench::state::{OpenCall, Workbench};

/// It opens even if the model cannot be asked. Otherwise the sentence that follows would be taken for commands.
pub fn open_line(bench: &mut Workbench) {
    bench.talk.line.get_or_insert_default();
    check_the_address(bench);
}

/// False, with the reason on the screen, if a key or an address is missing.
fn check_the_address(bench: &mut Workbench) -> bool {
    bench.talk.is_in_use = true;
    let address = bench.model().map(|model| bench.talk.client.address(model));
    bench.talk.trouble = address.and_then(Result::err);
    bench.talk.trouble.is_none()
}

/// True if the event was Esc for a reply, or was for the line. The keys that move still work while it is open.
pub fn intercept(bench: &mut Workbench, event: &Event) -> bool {
    let key = event.as_key_event().and_then(keymap::name_of);
    if key.as_deref() == Some("Esc") {
        return back_out(bench);
    }
    let Some(line) = &mut bench.talk.line else {
        return false;
    };
    match key.as_deref() {
        _ if event.is_mouse() => return false,
        Some("↑" | "↓" | "PgUp" | "PgDn" | "Tab" | "⇧Tab" | "^S") => return false,
        Some("←" | "→" | "Home" | "End") if line.text().is_empty() => return false,
        Some("Enter") => {
            let words = line.text().trim().to_owned();
            send_line(bench, words);
        }
        _ => line.input(event),
    }
    true
}

fn back_out(bench: &mut Workbench) -> bool {
    if bench.talk.is_choosing() {
        keep_old(bench);
    } else if !stop(bench) {
        let had_trouble = bench.talk.trouble.take().is_some();
        return bench.talk.line.take().is_some() || had_trouble;
    }
    true
}

/// True if a reply was on its way.
pub fn stop(bench: &mut Workbench) -> bool {
    if bench.talk.is_choosing() || bench.talk.asking.take().is_none() {
        return false;
    }
    bench.say("Stopped. The steps before the reply are kept.");
    true
}

pub fn keep_old(bench: &mut Workbench) {
    bench.talk.asking = None;
    bench.talk.trouble = None;
    bench.say("Kept the old reply.");
}

/// False, with a word on why, while another reply is on its way or the model cannot be asked.
fn is_free_to_ask(bench: &mut Workbench) -> bool {
    if bench.talk.is_choosing() {
        bench.say("Keep the old reply or the new one first.");
    } else if bench.talk.asking.is_some() {
        bench.say("The model is still answering. Esc stops it.");
    }
    bench.talk.asking.is_none() && check_the_address(bench)
}

fn send_line(bench: &mut Workbench, words: String) {
    if words.is_empty() {
        if bench.talk.can_try_again() {
            ask_at_cursor(bench);
        }
        return;
    }
    if !is_free_to_ask(bench) {
        return;
    }
    pin_the_date(bench);
    let at = end_of_reply(&bench.call.script, bench.cursor);
    if editing::splice(
        bench,
        at..at,
        vec![Action::Caller { caller: words }.into()],
        at + 1,
    ) {
        bench.talk.line = Some(TextBox::default());
        asking::begin(bench, at + 1, Vec::new());
    }
}

/// On another day a view that names the date would differ, and every reply would be outdated.
fn pin_the_date(bench: &mut Workbench) {
    let Some(today) = bench.scene().map(|scene| scene.timeline.today) else {
        return;
    };
    if bench.call.script.opening.today.is_none() {
        let cursor = bench.cursor;
        editing::change_opening(bench, |opening| opening.today = Some(today));
        bench.cursor = cursor;
    }
}

pub fn ask_at_cursor(bench: &mut Workbench) {
    if !is_free_to_ask(bench) {
        return;
    }
    let script = &bench.call.script;
    let after = place_of_request(&bench.call, bench.cursor);
    // The words that followed a tool's result belong to it, so the old reply runs on to where the model stops.
    let old: Vec<_> = script.steps[after..]
        .iter()
        .take_while(|step| is_the_models(step))
        .cloned()
        .collect();
    if old.is_empty() {
        pin_the_date(bench);
        bench.cursor = after;
    }
    asking::begin(bench, after, old);
}

fn is_the_models(step: &Step) -> bool {
    step.action.kind().is_the_models()
}

/// The step after which the model is asked, for a cursor on a reply or on what leads to one.
fn place_of_request(call: &OpenCall, cursor: usize) -> usize {
    let script = &call.script;
    let kind_of = |index| script.step(index).map(|step| step.action.kind());
    let is_answered = |index| script.step(index + 1).is_some_and(is_the_models);
    // A tool's result that nothing follows, as after Esc, is waiting for its reply.
    if kind_of(cursor) == Some(Kind::Tool) && !is_answered(cursor) {
        return cursor;
    }
    if script.step(cursor).is_some_and(is_the_models) {
        return call.start_of_reply(cursor) - 1;
    }
    let mut after = cursor;
    while matches!(kind_of(after + 1), Some(Kind::Recall | Kind::Search)) {
        after += 1;
    }
    after
}

/// A turn must not come between the steps of one reply.
fn end_of_reply(script: &Script, mut step: usize) -> usize {
    while script.step(step + 1).is_some_and(|next| next.same_reply) {
        step += 1;
    }
    step
}
