//! Keeps a model's replies on disk until they are saved, and offers what an earlier workbench left.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::{cursor, playing};
use crate::base::{Problem, words};
use crate::files::call_file::CallFile;
use crate::files::draft::Draft;
use crate::files::project::{self, CallRef};
use crate::script::Script;
use crate::tui::dialogs::{Dialog, Question, then};
use crate::tui::keymap::KeyAction;
use crate::tui::workbench::state::{OpenCall, Phase, Workbench};

/// Call it before each draw, so that a reply that is on the screen is on the disk too.
pub fn keep_up(bench: &mut Workbench) {
    let is_choosing = bench.talk.is_choosing();
    let call = &mut bench.call;
    let (script, was_choosing) = &call.drafted;
    if Arc::ptr_eq(script, &call.script) && *was_choosing == is_choosing {
        return;
    }
    call.drafted = (call.script.clone(), is_choosing);
    if !is_choosing && !call.is_unsaved {
        return call.remove_draft();
    }
    // Typed steps alone are not worth a wait for the disk at every key.
    if (is_choosing || call.draft.is_some() || call.has_unsaved_replies())
        && let Err(problem) = write(bench)
    {
        bench.complain(format!("the replies are not on disk yet: {problem}"));
    }
}

/// Keeps what is unsaved when the workbench ends with no chance to ask, and says where.
pub fn rescue(bench: &mut Workbench) -> Result<Option<PathBuf>, Problem> {
    if bench.call.is_unsaved || bench.talk.is_choosing() {
        write(bench)?;
    } else {
        bench.call.remove_draft();
    }
    Ok(bench.call.draft.as_ref().map(|draft| draft.path().into()))
}

fn write(bench: &mut Workbench) -> Result<(), Problem> {
    let call = &mut bench.call;
    let mut script = Script::clone(&call.script);
    // While old and new stand side by side, it is the new reply that is nowhere else.
    if let Some(asking) = &bench.talk.asking
        && let Phase::Choosing(reply) = &asking.phase
        && asking.after + asking.old.len() <= script.steps.len()
    {
        let old = asking.after..asking.after + asking.old.len();
        script.steps.splice(old, reply.steps.clone());
    }
    if let (None, Some(agent)) = (&call.draft, &bench.agent) {
        call.draft = Draft::new(agent, call.base());
    }
    call.draft
        .as_mut()
        .map_or(Ok(()), |draft| draft.write(&script))
}

pub fn offer(bench: &mut Workbench) {
    let Some(draft) = bench.agent.as_ref().and_then(Draft::left_behind) else {
        return;
    };
    let script = match CallFile::case(draft.path(), 0) {
        Ok(script) => script,
        Err(problem) => return bench.complain(problem),
    };
    let text = format!(
        "The workbench ended before “{}” was saved, and kept its {}. With Esc it is offered again next time.",
        base_of(bench, &draft).name(),
        words::counted(script.steps.len(), "step"),
    );
    // Only one of the two answers is ever given.
    let to_restore = Rc::new(Cell::new(Some(draft)));
    let to_remove = to_restore.clone();
    let restore = then(move |bench| {
        if let Some(draft) = to_restore.take() {
            restore(bench, draft, script.clone());
        }
    });
    let remove = then(move |bench| {
        if let Some(draft) = to_remove.take() {
            draft.remove();
            offer(bench);
        }
    });
    let question = Question::new("Restore the unsaved call?", text)
        .choice('r', "restore", restore)
        .choice('D', "delete it", remove);
    bench.dialog = Some(Dialog::Question(question));
}

/// The call that the draft is an edit of. If its file has changed since, it is a new call, so that saving replaces nothing.
fn base_of(bench: &Workbench, draft: &Draft) -> OpenCall {
    let open_one = bench.call.file.iter().map(|file| file.path.clone());
    open_one
        .chain(bench.agent.iter().flat_map(project::call_files))
        .map(|path| OpenCall::open(Some(CallRef { path, case: 0 })))
        .find(|call| call.base().is_some_and(|base| draft.is_based_on(base)))
        .unwrap_or_default()
}

fn restore(bench: &mut Workbench, draft: Draft, script: Script) {
    let mut call = base_of(bench, &draft);
    let last = script.steps.len();
    call.restore(draft, script);
    bench.call = call;
    bench.playback.start_over();
    cursor::go_to(bench, last);
    playing::play(bench);
    bench.say(format!("Restored. {} saves it.", KeyAction::Save.key()));
}
