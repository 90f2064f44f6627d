//! The call file that `cutline live -o` writes.

use std::path::{Path, PathBuf};

use crate::base::Problem;
use crate::files::read::io_problem;
use crate::files::{call_file, save};
use crate::live::Conversation;
use crate::script::Script;

pub struct Destination {
    path: PathBuf,
    existed: bool,
    /// The call that is being played, if this is its own file.
    own_source: Option<Script>,
}

impl Destination {
    /// Refuses now what could not be saved later, when the replies have been paid for.
    pub fn new(path: &Path, force: bool, source: &Script) -> Result<Destination, Problem> {
        let refuse = |message: &str| Problem::bad_file(path, None, message);
        let existed = path.exists();
        if path.is_dir() {
            return Err(refuse("this is a folder").hint("name a file, such as calls/first.json"));
        }
        if existed && !force {
            return Err(refuse("this file exists").hint("write over it with --force"));
        }
        let source_file = source.origin.file.as_ref();
        let source_file = source_file.and_then(|file| file.canonicalize().ok());
        let is_source = existed && source_file == path.canonicalize().ok() && path.is_file();
        if is_source && source.is_golden() {
            return Err(
                refuse("this file is a golden, which is never written to").hint("name another")
            );
        }
        let destination = Destination {
            path: path.to_owned(),
            existed,
            own_source: is_source.then(|| source.clone()),
        };
        if destination.is_a_file() {
            try_folder(path).map_err(|error| io_problem(path, "cannot save it", &error))?;
        }
        Ok(destination)
    }

    /// A pipe or a device can be written only once.
    pub fn is_a_file(&self) -> bool {
        self.path.is_file() || !self.path.exists()
    }

    /// Says where it wrote, if it did. A call with no reply in it replaces no file.
    pub fn save(
        &self,
        conversation: &Conversation,
        is_whole: bool,
    ) -> Result<Option<PathBuf>, Problem> {
        let mut script = conversation.script.clone();
        let has_a_reply = script.steps.iter().any(|step| step.live.is_some());
        if script.steps.is_empty() || (self.existed && !has_a_reply) {
            return Ok(None);
        }
        match &self.own_source {
            Some(source) => {
                if !is_whole {
                    keep_the_rest(&mut script, source, conversation);
                }
                call_file::save(&self.path, &script)?;
            }
            None => save::save(&self.path, &script.to_json())?,
        }
        Ok(Some(self.path.clone()))
    }
}

/// Adds the source's steps that were not reached, so that a call that stops half way loses nothing of its own file.
fn keep_the_rest(script: &mut Script, source: &Script, conversation: &Conversation) {
    let reached = conversation
        .source_steps
        .last()
        .map_or(0, |(number, _)| *number);
    let is_answered = script
        .steps
        .last()
        .is_some_and(|last| last.action.kind().is_the_models());
    let rest = source.steps[reached..].iter();
    let rest = rest.skip_while(|step| is_answered && step.action.kind().is_the_models());
    script.steps.extend(rest.cloned());
}

/// Makes a file in the nearest folder that exists, and removes it.
fn try_folder(path: &Path) -> std::io::Result<()> {
    let path = std::path::absolute(path)?;
    if path
        .metadata()
        .is_ok_and(|file| file.permissions().readonly())
    {
        return Err(std::io::ErrorKind::PermissionDenied.into());
    }
    let folder = path.ancestors().skip(1).find(|folder| folder.exists());
    tempfile::tempfile_in(folder.unwrap_or(&path)).map(drop)
}
