//! The open call: its steps as the user has them, how to take a change back, and what is on disk.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;

use crate::base::{Problem, limits};
use crate::files::call_file::{self, CallFile};
use crate::files::project::CallRef;
use crate::files::read::read_text;
use crate::files::save::save;
use crate::script::{Opening, Origin, Script, Step};

const MOST_UNDOS: usize = 200;

#[derive(Default)]
pub struct OpenCall {
    /// `None` until a new call is saved.
    pub file: Option<CallRef>,
    pub script: Arc<Script>,
    /// Why the file cannot be read now.
    pub unreadable: Option<Problem>,
    pub is_unsaved: bool,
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

    pub fn save_to(&mut self, path: PathBuf) -> Result<(), Problem> {
        let (script, text) = call_file::save(&path, &self.script)?.into_case(&path, 0)?;
        self.file = Some(CallRef { path, case: 0 });
        self.take_as_saved(script, text);
        Ok(())
    }

    /// Keeps unsaved steps in the user's own folder, when the workbench ends with no chance to ask.
    pub fn rescue(&self) -> Option<PathBuf> {
        if !self.is_unsaved {
            return None;
        }
        let folders = etcetera::choose_base_strategy().ok()?;
        let name = format!(
            "cutline/unsaved/{}-{}.json",
            jiff::Timestamp::now().as_second(),
            std::process::id()
        );
        let path = folders.state_dir().unwrap_or(folders.data_dir()).join(name);
        save(&path, &self.script.to_json()).ok()?;
        Some(path)
    }
}
