//! The open call: its steps as the user has them, how to take a change back, and what is on disk.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;

use crate::base::{Problem, limits};
use crate::files::call_file::{self, CallFile};
use crate::files::draft::{Base, Draft};
use crate::files::project::CallRef;
use crate::files::read::read_text;
use crate::files::save::OutputFile;
use crate::script::{Opening, Origin, Script, Step};

const MOST_UNDOS: usize = 200;

/// The call that is being edited, and how it stands to its file.
#[derive(Default)]
pub struct OpenCall {
    /// `None` until a new call is saved.
    pub file: Option<CallRef>,
    pub script: Arc<Script>,
    /// Why the file cannot be read now.
    pub unreadable: Option<Problem>,
    pub is_unsaved: bool,
    /// The file may have changed while a form was open, and has yet to be read again.
    pub is_reload_held: bool,
    pub draft: Option<Draft>,
    /// The call when the draft was last seen to, and whether a new reply stood beside it.
    pub drafted: (Arc<Script>, bool),
    /// The call as it was last read or written, and the file's text then.
    saved: Arc<Script>,
    saved_text: Option<String>,
    undo: VecDeque<Patch>,
    redo: Vec<Patch>,
}

/// A change to the call. It holds only the steps that differ, so undo costs little in a long call.
struct Patch {
    opening: Opening,
    replaced: Range<usize>,
    steps: Vec<Step>,
    /// Where the cursor goes when the patch is applied.
    cursor: usize,
}

impl OpenCall {
    pub fn open(file: Option<CallRef>) -> OpenCall {
        let mut call = OpenCall {
            file,
            ..OpenCall::default()
        };
        call.reload();
        call
    }

    /// A call that has no file yet.
    pub fn unnamed(script: Script) -> OpenCall {
        let mut call = OpenCall::default();
        call.set(Arc::new(Script {
            origin: Origin::default(),
            ..script
        }));
        call
    }

    pub fn name(&self) -> String {
        match &self.file {
            Some(file) => file.name(Some(&self.script)),
            None => "new call".to_owned(),
        }
    }

    /// The first step of the model's reply that this step is part of.
    pub fn start_of_reply(&self, mut step: usize) -> usize {
        while step > 1 && self.script.step(step).is_some_and(|step| step.same_reply) {
            step -= 1;
        }
        step
    }

    /// The file that saving writes to. A golden is never written to.
    pub fn own_file(&self) -> Option<&Path> {
        let file = self.file.as_ref()?;
        (!self.script.is_golden()).then_some(&file.path)
    }

    pub fn base(&self) -> Option<Base<'_>> {
        self.own_file().zip(self.saved_text.as_deref())
    }

    pub fn has_unsaved_replies(&self) -> bool {
        let replies = |script: &Script| -> Vec<_> {
            let lives = script.steps.iter().filter_map(|step| step.live.as_ref());
            lives.map(Arc::as_ptr).collect()
        };
        let saved: HashSet<_> = replies(&self.saved).into_iter().collect();
        replies(&self.script)
            .iter()
            .any(|reply| !saved.contains(reply))
    }

    pub fn changed_on_disk(&self) -> bool {
        let Some(CallRef { path, .. }) = &self.file else {
            return false;
        };
        path.exists() && read_text(path, limits::CALL).ok() != self.saved_text
    }

    /// Follows the file, unless that would lose unsaved steps.
    pub fn reload(&mut self) {
        if !self.is_unsaved {
            self.unreadable = self.read_file().err();
        }
    }

    fn read_file(&mut self) -> Result<(), Problem> {
        let Some(CallRef { path, case }) = &self.file else {
            return Ok(());
        };
        let text = read_text(path, limits::CALL)?;
        if self.saved_text.as_ref() == Some(&text) {
            return Ok(());
        }
        let (script, text) = CallFile::parse(path, text)?.into_case(path, *case)?;
        if script != *self.script {
            self.undo.clear();
            self.redo.clear();
        }
        self.take_as_saved(script, text);
        Ok(())
    }

    fn take_as_saved(&mut self, script: Script, text: String) {
        self.saved = Arc::new(script);
        self.saved_text = Some(text);
        self.unreadable = None;
        self.set(self.saved.clone());
    }

    /// Drops the unsaved steps for what is on disk. They can be had back with undo.
    pub fn take_from_disk(&mut self, cursor: usize) -> Result<(), Problem> {
        let ours = self.script.clone();
        self.saved_text = None;
        self.read_file()?;
        self.undo.push_back(Patch {
            opening: ours.opening.clone(),
            replaced: 0..self.script.steps.len(),
            steps: ours.steps.clone(),
            cursor,
        });
        Ok(())
    }

    /// Puts `steps` in the place of some of the call's, which count from 0 here.
    pub fn splice(&mut self, replaced: Range<usize>, steps: Vec<Step>, cursor: usize) {
        let opening = self.script.opening.clone();
        self.change(Patch {
            opening,
            replaced,
            steps,
            cursor,
        });
    }

    pub fn set_opening(&mut self, opening: Opening) {
        self.change(Patch {
            opening,
            replaced: 0..0,
            steps: Vec::new(),
            cursor: 0,
        });
    }

    /// Gives a call that names no date this one, as a part of the last change.
    pub fn pin_date(&mut self, today: Date) {
        let mut script = Script::clone(&self.script);
        script.opening.today.get_or_insert(today);
        self.set(Arc::new(script));
    }

    /// Takes a draft's steps as one change to the call.
    pub fn restore(&mut self, draft: Draft, script: Script) {
        self.draft = Some(draft);
        self.change(Patch {
            opening: Opening {
                made_up: self.script.opening.made_up,
                ..script.opening
            },
            replaced: 0..self.script.steps.len(),
            steps: script.steps,
            cursor: 0,
        });
    }

    pub fn remove_draft(&mut self) {
        if let Some(draft) = self.draft.take() {
            draft.remove();
        }
    }

    fn change(&mut self, patch: Patch) {
        let cursor = patch.cursor;
        let way_back = self.apply(patch, cursor);
        if self.undo.len() >= MOST_UNDOS {
            self.undo.pop_front();
        }
        self.undo.push_back(way_back);
        self.redo.clear();
    }

    /// Gives the step that the cursor was on before the change.
    pub fn undo(&mut self, cursor: usize) -> Option<usize> {
        let patch = self.undo.pop_back()?;
        let cursor_then = patch.cursor;
        let way_back = self.apply(patch, cursor);
        self.redo.push(way_back);
        Some(cursor_then)
    }

    pub fn redo(&mut self, cursor: usize) -> Option<usize> {
        let patch = self.redo.pop()?;
        let cursor_then = patch.cursor;
        let way_back = self.apply(patch, cursor);
        self.undo.push_back(way_back);
        Some(cursor_then)
    }

    /// Gives the patch that takes this one back, and puts the cursor at `cursor` again.
    fn apply(&mut self, patch: Patch, cursor: usize) -> Patch {
        let old = self.script.clone();
        let Range { start, end } = patch.replaced;
        let way_back = Patch {
            opening: old.opening.clone(),
            replaced: start..start + patch.steps.len(),
            steps: old.steps[start..end].to_vec(),
            cursor,
        };
        self.set(Arc::new(Script {
            opening: patch.opening,
            steps: [&old.steps[..start], &patch.steps, &old.steps[end..]].concat(),
            origin: old.origin.clone(),
        }));
        way_back
    }

    fn set(&mut self, script: Arc<Script>) {
        self.is_unsaved = script != self.saved;
        self.script = script;
        // What is played now is the user's steps, whatever the file holds.
        if self.is_unsaved {
            self.unreadable = None;
        }
    }

    /// The call's own file is replaced as it stands, so ask first if it has changed. Any other must be new.
    pub fn save_to(&mut self, path: PathBuf) -> Result<(), Problem> {
        let saved = if self.own_file() == Some(&path) {
            call_file::save(&mut OutputFile::replacing(&path)?, &self.script)
        } else {
            let mut output = OutputFile::new(&path);
            if self.script.is_imported() {
                output = output.private();
            }
            call_file::save(&mut output, &self.script.derived())
        };
        let (script, text) = saved?.into_case(&path, 0)?;
        self.file = Some(CallRef { path, case: 0 });
        self.take_as_saved(script, text);
        self.remove_draft();
        Ok(())
    }
}
