//! The call file that `cutline live -o` writes.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::base::{Problem, words};
use crate::cli::output;
use crate::files::call_file;
use crate::files::read::io_problem;
use crate::files::save::OutputFile;
use crate::script::{Script, Step};

/// The file that a live call is saved to.
pub struct Destination {
    file: OutputFile,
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
        let Some(file) = OutputFile::taking(path, |_| force)? else {
            return Err(refuse("this file exists").hint("write over it with --force"));
        };
        let source_file = source.origin.file.as_ref();
        let source_file = source_file.and_then(|file| file.canonicalize().ok());
        let is_source = existed && source_file == path.canonicalize().ok() && path.is_file();
        if is_source && source.is_golden() {
            return Err(
                refuse("this file is a golden, which is never written to").hint("name another")
            );
        }
        let destination = Destination {
            // A call of the project's keeps the readers that it has.
            file: if is_source { file } else { file.private() },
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
        self.file.path().is_file() || !self.file.path().exists()
    }

    /// Says where it wrote, if it did. A call with no reply in it replaces no file.
    ///
    /// `reached` is the last step of the source that was played, if the call is not over.
    pub fn save(
        &mut self,
        script: &Script,
        reached: Option<usize>,
    ) -> Result<Option<PathBuf>, Problem> {
        let has_a_reply = script.steps.iter().any(|step| step.live.is_some());
        if script.steps.is_empty() || (self.existed && !has_a_reply) {
            return Ok(None);
        }
        if let Some(source) = &self.own_source {
            let mut script = script.clone();
            if let Some(reached) = reached {
                keep_the_rest(&mut script, &source.steps[reached..]);
            }
            match call_file::save(&mut self.file, &script) {
                Err(_) if self.file.has_changed() => {
                    self.own_source = None;
                    self.file = OutputFile::new(self.file.path()).private();
                }
                saved => return saved.map(|_| Some(self.file.path().to_owned())),
            }
        }
        let wanted = self.file.path().to_owned();
        self.file
            .write_here_or_beside(&script.derived().to_json())?;
        if self.file.path() != wanted {
            let _ = writeln!(
                output::stderr(),
                "{} was changed meanwhile, so the call goes to {}",
                words::shown_path(&wanted),
                words::shown_path(self.file.path())
            );
        }
        Ok(Some(self.file.path().to_owned()))
    }
}

/// Adds the source's steps that were not reached, so that a call that stops half way loses nothing of its own file.
fn keep_the_rest(script: &mut Script, rest: &[Step]) {
    let is_answered = script
        .steps
        .last()
        .is_some_and(|last| last.action.kind().is_the_models());
    let rest = rest
        .iter()
        .skip_while(|step| is_answered && step.action.kind().is_the_models());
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
