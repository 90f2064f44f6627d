//! Has the model answer: play, ask, put the reply in the call, and ask again until it only speaks.
//!
//! Only [`begin`] starts this, and only `i` and `R` lead there, so no save or step of the cursor spends anything.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::editing;
use crate::live::{AfterReply, AskError, AskEvent, ModelReply, ToolLoop, can_ask_after};
use crate::script::Step;
use crate::tui::shell::Task;
use crate::tui::workbench::state::{PendingReply, Phase, StreamingReply, Workbench};

/// With an `old` reply, the new one is shown beside it and not put in the call.
pub fn begin(bench: &mut Workbench, after: usize, old: Vec<Step>) {
    let mut tool_loop = ToolLoop::new(&bench.call.script, bench.is_app());
    tool_loop.start_turn(after);
    bench.talk.trouble = None;
    bench.talk.asking = Some(PendingReply {
        after,
        old,
        phase: Phase::Playing,
        call: bench.call.script.clone(),
        tool_loop,
    });
}

/// Moves the asking on as far as it can go now.
pub fn go_on(bench: &mut Workbench) {
    let Some(mut asking) = bench.talk.asking.take() else {
        return;
    };
    if !still_fits_the_call(bench, &mut asking) {
        return bench.say("The steps before the reply changed, so it was stopped.");
    }
    match &mut asking.phase {
        Phase::Playing if bench.playback.is_busy() => {}
        Phase::Playing if bench.failure().is_some() || bench.scene().is_none() => {
            return bench.complain("the call does not play, so the model was not asked");
        }
        Phase::Playing if has_no_request(bench, asking.after) => return,
        Phase::Playing => send(bench, &mut asking),
        Phase::Streaming(incoming) => match take_in(incoming) {
            None => {}
            Some(Err(AskError::Cancelled)) => return,
            Some(Err(AskError::Failed(problem))) => {
                bench.talk.trouble = Some(*problem);
                return;
            }
            Some(Ok(answer)) if asking.old.is_empty() => {
                return put_in_the_call(bench, asking, answer);
            }
            Some(Ok(answer)) => {
                bench.talk.trouble.clone_from(&answer.warning);
                asking.phase = Phase::Choosing(answer);
            }
        },
        Phase::Choosing(_) => {}
    }
    bench.talk.asking = Some(asking);
}

/// Steps after the reply's place may be edited while it comes in. Those up to it may not.
fn still_fits_the_call(bench: &Workbench, asking: &mut PendingReply) -> bool {
    let now = &bench.call.script;
    if Arc::ptr_eq(now, &asking.call) {
        return true;
    }
    let then = std::mem::replace(&mut asking.call, now.clone());
    let end = asking.after + asking.old.len();
    now.opening == then.opening && now.steps.get(..end) == then.steps.get(..end)
}

/// An app's turn is over when it asks no more.
fn has_no_request(bench: &Workbench, step: usize) -> bool {
    let played = bench.scene().zip(bench.ledger());
    played.is_some_and(|(scene, ledger)| !can_ask_after(&scene.timeline, ledger, step))
}

fn send(bench: &Workbench, asking: &mut PendingReply) {
    // The first scene comes without its bill, and the next one with it.
    let Some(scene) = bench.scene() else { return };
    let Some(ledger) = scene.ledger.clone() else {
        return;
    };
    let timeline = scene.timeline.clone();
    let client = bench.talk.client.clone();
    let waker = bench.waker.clone();
    let step = asking.after;
    let (sender, progress) = mpsc::channel();
    let task = Task::start(&bench.waker, move |cancel| {
        Ok(
            client.ask(&timeline, &ledger, step, cancel, &mut |progress| {
                let _ = sender.send(progress);
                waker.wake();
            }),
        )
    });
    asking.phase = Phase::Streaming(StreamingReply {
        task,
        progress,
        words: String::new(),
        retry: None,
    });
}

/// Takes in the words that have come, and gives the outcome if there is one yet.
fn take_in(incoming: &mut StreamingReply) -> Option<Result<ModelReply, AskError>> {
    for progress in incoming.progress.try_iter() {
        match progress {
            AskEvent::Words(words) => incoming.words.push_str(&words),
            AskEvent::Waiting { pause, why } => {
                incoming.retry = Some((Instant::now() + pause, why))
            }
        }
    }
    let outcome = incoming.task.take_result()?;
    Some(outcome.unwrap_or_else(|panic| Err(panic.into())))
}

pub fn keep_new(bench: &mut Workbench) {
    let Some(mut asking) = bench
        .talk
        .asking
        .take_if(|asking| matches!(asking.phase, Phase::Choosing(_)))
    else {
        return;
    };
    if still_fits_the_call(bench, &mut asking)
        && let Phase::Choosing(answer) = std::mem::replace(&mut asking.phase, Phase::Playing)
    {
        put_in_the_call(bench, asking, answer);
    }
}

/// It takes the old reply's place, if there is one. After tool calls, the model is asked again.
fn put_in_the_call(bench: &mut Workbench, mut asking: PendingReply, mut answer: ModelReply) {
    let next = asking.tool_loop.take(&mut answer);
    let replaced = asking.after..asking.after + asking.old.len();
    let last_new = asking.after + answer.steps.len();
    let cursor = if bench.cursor > replaced.end {
        // It stays on its step.
        bench.cursor - replaced.end + last_new
    } else if bench.cursor >= asking.after && bench.dialog.is_none() {
        last_new
    } else {
        bench.cursor
    };
    bench.talk.trouble = answer.warning;
    let notice = bench
        .model()
        .and_then(|model| bench.talk.client.notice(model));
    bench.talk.knows_of_no_price = notice.is_some();
    if !editing::splice(bench, replaced, answer.steps, cursor) {
        return;
    }
    match next {
        AfterReply::TurnEnds => {}
        AfterReply::GiveUp(problem) => bench.talk.trouble = Some(problem),
        AfterReply::AskAgain => {
            bench.talk.asking = Some(PendingReply {
                after: last_new,
                old: Vec::new(),
                phase: Phase::Playing,
                call: bench.call.script.clone(),
                ..asking
            });
        }
    }
}
