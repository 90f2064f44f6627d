//! Saves the call, and asks before anything could be lost.
//!
//! Saving may take several dialogs, so each function is given what is to happen `next`, once the call is safe.

use std::path::PathBuf;

use serde_json::json;

use super::{cursor, playing};
use crate::base::words;
use crate::files::call_file::CallFile;
use crate::tui::dialogs::{Dialog, Form, FormField, Question, Sequel, then};
use crate::tui::workbench::state::Workbench;

const LEAVING: &str = "Save the call?";

/// Does something that closes the open call, asking first if it has unsaved steps.
pub fn leave_call(bench: &mut Workbench, next: Sequel<Workbench>) {
    if !bench.call.is_unsaved {
        return next(bench);
    }
    let text = format!("“{}” has changes that are not saved.", bench.call.name());
    let question = Question::new(LEAVING, text)
        .choice('s', "save", before(&next, save))
        .choice('d', "discard", before(&next, discard));
    bench.dialog = Some(Dialog::Question(question));
}

fn discard(bench: &mut Workbench, next: Sequel<Workbench>) {
    // What was discarded is not to be rescued.
    bench.talk.asking = None;
    bench.call.is_unsaved = false;
    bench.call.remove_draft();
    next(bench);
}

pub fn is_asking_before_leaving(bench: &Workbench) -> bool {
    matches!(&bench.dialog, Some(Dialog::Question(question)) if question.title == LEAVING)
}

/// An answer that takes one more step on the way to `next`.
fn before(
    next: &Sequel<Workbench>,
    step: impl Fn(&mut Workbench, Sequel<Workbench>) + 'static,
) -> Sequel<Workbench> {
    let next = next.clone();
    then(move |bench| step(bench, next.clone()))
}

pub fn save(bench: &mut Workbench, next: Sequel<Workbench>) {
    let Some(path) = bench.call.own_file().map(PathBuf::from) else {
        return ask_for_a_name(bench, next);
    };
    // A file that cannot be read needs no question, as `write` refuses it.
    if !bench.call.changed_on_disk() || CallFile::read(&path).is_err() {
        return write(bench, path, next);
    }
    let text = format!(
        "{} has changed on disk since it was opened here.",
        words::shown_path(&path)
    );
    let overwrite = before(&next, move |bench, next| write(bench, path.clone(), next));
    let question = Question::new("Overwrite the file?", text)
        .choice('a', "save as another", before(&next, ask_for_a_name))
        .choice('o', "overwrite", overwrite)
        .choice('r', "reload it", then(take_from_disk));
    bench.dialog = Some(Dialog::Question(question));
}

fn take_from_disk(bench: &mut Workbench) {
    if let Err(problem) = bench.call.take_from_disk(bench.cursor) {
        bench.complain(problem);
    }
    cursor::go_to(bench, bench.cursor);
    playing::play(bench);
}

fn ask_for_a_name(bench: &mut Workbench, next: Sequel<Workbench>) {
    let Some(agent) = &bench.agent else { return };
    let calls = agent.folder().join("calls");
    let field = FormField::text(
        "name",
        "it goes in the agent's calls folder, unless it is a path",
    )
    .required();
    let form = Form::new("Save the call as", vec![field]);
    bench.dialog = Some(Dialog::form(form, move |bench, form| {
        let typed = form.laid_over(json!({}))?;
        let name = typed["name"].as_str().unwrap_or_default();
        let path = calls.join(format!(
            "{}.json",
            name.strip_suffix(".json").unwrap_or(name)
        ));
        if path.symlink_metadata().is_ok() {
            return Err(format!("{} exists already", words::shown_path(&path)).into());
        }
        write(bench, path, next.clone());
        Ok(())
    }));
}

fn write(bench: &mut Workbench, path: PathBuf, next: Sequel<Workbench>) {
    let shown = words::shown_path(&path);
    if let Err(problem) = bench.call.save_to(path) {
        let text = format!("{problem}\n\nYour steps are still here.");
        let question = Question::new("Not saved", text).choice(
            'a',
            "save somewhere else",
            before(&next, ask_for_a_name),
        );
        bench.dialog = Some(Dialog::Question(question));
        return;
    }
    bench.say(format!("Saved {shown}"));
    playing::play(bench);
    next(bench);
}
