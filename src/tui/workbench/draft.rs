//! The open call: its steps as the user has them, how to take a change back, and what is on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;

use crate::base::{Problem, limits};
use crate::files::call_file::{self, CallFile};
use crate::files::project::CallRef;
use crate::files::read::read_text;
use crate::files::save::save;
use crate::script::{Origin, Script};

const MOST_UNDOS: usize = 200;

/// A call, and the step that the cursor was on.
type Version = (Arc<Script>, usize);

#[derive(Default)]
pub struct Draft {
    /// `None` until a new call is saved.
    pub call: Option<CallRef>,
    pub script: Arc<Script>,
    /// Why the file cannot be read now.
    pub unreadable: Option<Problem>,
    pub is_unsaved: bool,
    /// The call as it was last read or written, and the file's text then.
    saved: Arc<Script>,
    saved_text: Option<String>,
    undo: Vec<Version>,
    redo: Vec<Version>,
}

impl Draft {
    pub fn open(call: Option<CallRef>) -> Draft {
        let mut draft = Draft {
            call,
            ..Draft::default()
        };
        draft.reload();
        draft
    }

    /// A call that has no file yet.
    pub fn unnamed(script: Script) -> Draft {
        let mut draft = Draft::default();
        draft.set(Arc::new(Script {
            origin: Origin::default(),
            ..script
        }));
        draft
    }

    pub fn name(&self) -> String {
        self.call
            .as_ref()
            .map_or("new call".to_owned(), |call| call.name(Some(&self.script)))
    }

    /// The file that saving writes to. A golden is never written to.
    pub fn own_file(&self) -> Option<&Path> {
        self.call
            .as_ref()
            .filter(|_| self.script.origin.golden.is_none())
            .map(|call| call.path.as_path())
    }

    pub fn changed_on_disk(&self) -> bool {
        self.call.as_ref().is_some_and(|call| {
            call.path.exists() && read_text(&call.path, limits::CALL).ok() != self.saved_text
        })
    }

    /// Follows the file, unless that would lose unsaved steps.
    pub fn reload(&mut self) {
        let Some(CallRef { path, case }) = self.call.as_ref().filter(|_| !self.is_unsaved) else {
            return;
        };
        let read = read_text(path, limits::CALL).and_then(|text| {
            match self.saved_text.as_ref() == Some(&text) {
                true => Ok(None),
                false => CallFile::parse(path, text)?
                    .into_case(path, *case)
                    .map(Some),
            }
        });
        self.unreadable = read.as_ref().err().cloned();
        if let Ok(Some((script, text))) = read {
            if script != *self.script {
                (self.undo, self.redo) = Default::default();
            }
            (self.saved, self.saved_text) = (Arc::new(script), Some(text));
            self.set(self.saved.clone());
        }
    }

    /// Drops the unsaved steps for what is on disk. They can be had back with undo.
    pub fn take_from_disk(&mut self, cursor: usize) {
        let ours = self.script.clone();
        (self.is_unsaved, self.saved_text) = (false, None);
        self.reload();
        self.undo.push((ours, cursor));
        self.is_unsaved = self.unreadable.take().is_some();
    }

    pub fn change(&mut self, cursor: usize, change: impl FnOnce(&mut Script)) {
        let mut script = Script::clone(&self.script);
        change(&mut script);
        if self.undo.len() == MOST_UNDOS {
            self.undo.remove(0);
        }
        self.undo.push((self.script.clone(), cursor));
        self.redo.clear();
        self.set(Arc::new(script));
    }

    /// Undoes or redoes a change, and gives the step that the cursor was on.
    pub fn travel(&mut self, back: bool, cursor: usize) -> Option<usize> {
        let (from, to) = if back {
            (&mut self.undo, &mut self.redo)
        } else {
            (&mut self.redo, &mut self.undo)
        };
        let (script, then) = from.pop()?;
        to.push((self.script.clone(), cursor));
        // The call may have been given a file since.
        self.set(Arc::new(Script {
            origin: self.script.origin.clone(),
            ..Script::clone(&script)
        }));
        Some(then)
    }

    fn set(&mut self, script: Arc<Script>) {
        self.is_unsaved = script != self.saved;
        self.script = script;
        self.unreadable.take_if(|_| self.is_unsaved);
    }

    pub fn save_to(&mut self, path: PathBuf) -> Result<(), Problem> {
        let (script, text) = call_file::save(&path, &self.script)?.into_case(&path, 0)?;
        (self.call, self.unreadable) = (Some(CallRef { path, case: 0 }), None);
        (self.saved, self.saved_text) = (Arc::new(script), Some(text));
        self.set(self.saved.clone());
        Ok(())
    }

    /// Keeps unsaved steps in the user's own folder, when the workbench ends with no chance to ask.
    pub fn rescue(&self) -> Option<PathBuf> {
        let folders = etcetera::choose_base_strategy()
            .ok()
            .filter(|_| self.is_unsaved)?;
        let name = format!(
            "cutline/unsaved/{}-{}.json",
            jiff::Timestamp::now().as_second(),
            std::process::id()
        );
        let path = folders.state_dir().unwrap_or(folders.data_dir()).join(name);
        save(&path, &self.script.to_json()).ok().map(|()| path)
    }
}
