//! Writes a file whole or not at all, and holds the rule on what a write may replace:
//!
//! A file that has something in it is replaced only if the command took it for its own, or the user
//! said so, and only for as long as it stays as it was then.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::read::io_problem;
use crate::base::Problem;

const OWNER_ONLY: u32 = 0o600;

/// A path to write to, once or many times.
pub struct OutputFile {
    path: PathBuf,
    /// What a write may replace: what the file held when it was taken, or was last given.
    known: Vec<u8>,
    is_private: bool,
}

impl OutputFile {
    /// One that replaces nothing but what it has written itself.
    pub fn new(path: &Path) -> OutputFile {
        OutputFile {
            path: path.to_owned(),
            known: Vec::new(),
            is_private: false,
        }
    }

    /// One that may replace what is there now. `None` if `may_replace` refuses that.
    pub fn taking(
        path: &Path,
        may_replace: impl FnOnce(&[u8]) -> bool,
    ) -> Result<Option<OutputFile>, Problem> {
        let file = OutputFile::replacing(path)?;
        Ok((file.known.is_empty() || may_replace(&file.known)).then_some(file))
    }

    /// One that may replace whatever is there now.
    pub fn replacing(path: &Path) -> Result<OutputFile, Problem> {
        Ok(OutputFile {
            known: contents(path).map_err(|error| io_problem(path, "cannot read it", &error))?,
            ..OutputFile::new(path)
        })
    }

    /// Only its owner will be able to read it.
    pub fn private(self) -> OutputFile {
        OutputFile {
            is_private: true,
            ..self
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a write would now lose something. A file that is gone or empty has nothing to lose.
    pub fn has_changed(&self) -> bool {
        !contents(&self.path).is_ok_and(|now| now.is_empty() || now == self.known)
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Problem> {
        self.try_write(bytes.as_ref())
            .map_err(|error| self.problem(&error))
    }

    /// Where the file has changed, moves on to the first free name of `name-2.json`, `name-3.json` and so on.
    pub fn write_here_or_beside(&mut self, text: &str) -> Result<(), Problem> {
        let first = self.path.clone();
        let mut number = 1;
        loop {
            match self.try_write(text.as_bytes()) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                written => return written.map_err(|error| self.problem(&error)),
            }
            let mut name = first.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}"));
            if let Some(extension) = first.extension() {
                name.push(".");
                name.push(extension);
            }
            self.path = first.with_file_name(name);
            self.known.clear();
        }
    }

    fn problem(&self, error: &io::Error) -> Problem {
        if error.kind() == io::ErrorKind::AlreadyExists {
            let message = "it was changed meanwhile, so it was not written over";
            return Problem::bad_file(&self.path, None, message);
        }
        io_problem(&self.path, "cannot save it", error)
    }

    /// The error is `AlreadyExists` if the file has changed, and for no other cause.
    fn try_write(&mut self, bytes: &[u8]) -> io::Result<()> {
        // A link stays a link, and the file behind it changes.
        let path = self.path.canonicalize();
        let path = path.or_else(|_| std::path::absolute(&self.path))?;
        let existing = path.metadata().ok();
        if existing
            .as_ref()
            .is_some_and(|existing| !existing.is_file())
        {
            // A device or a pipe, such as /dev/stdout, is written to and never replaced.
            return fs::write(path, bytes);
        }
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::ErrorKind::NotADirectory.into(),
            _ => error,
        })?;
        let mut permissions = existing.map(|existing| existing.permissions());
        if self.is_private && !permissions.as_ref().is_some_and(Permissions::readonly) {
            permissions = Some(Permissions::from_mode(OWNER_ONLY));
        }
        let mut draft = tempfile::Builder::new()
            .prefix(".cutline-")
            .permissions(permissions.clone().unwrap_or(Permissions::from_mode(0o666)))
            .tempfile_in(folder)?;
        draft.as_file_mut().write_all(bytes)?;
        // An ordinary new file takes the umask, and has nothing to lose to a power cut.
        if let Some(permissions) = &permissions {
            draft.as_file().set_permissions(permissions.clone())?;
            draft.as_file().sync_all()?;
        }
        // This is asked last, to leave another writer as little time as can be.
        let placed = if path.symlink_metadata().is_err() {
            draft.persist_noclobber(path)
        } else if self.has_changed() {
            return Err(io::ErrorKind::AlreadyExists.into());
        } else if permissions.as_ref().is_some_and(Permissions::readonly) {
            return Err(io::ErrorKind::PermissionDenied.into());
        } else {
            draft.persist(path)
        };
        placed.map_err(|failure| failure.error)?;
        self.known = bytes.to_owned();
        Ok(())
    }
}

/// For a file of cutline's own, which the caller has just read.
pub fn save(path: &Path, text: &str) -> Result<(), Problem> {
    OutputFile::replacing(path)?.write(text)
}

fn contents(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_file() {
        fs::read(path)
    } else {
        Ok(Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_file_keeps_its_permissions() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for mode in [0o666, 0o600] {
            fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
            save(file.path(), "saved").unwrap();
            let saved = file.path().metadata().unwrap();
            assert_eq!(saved.permissions().mode() & 0o777, mode);
        }
    }

    #[test]
    fn what_another_wrote_meanwhile_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let mut file = OutputFile::new(&path("a.json"));
        file.write("first").unwrap();
        file.write("second").unwrap();
        fs::write(path("a.json"), "theirs").unwrap();
        fs::write(path("a-2.json"), "theirs too").unwrap();
        assert!(file.write("third").is_err());
        file.write_here_or_beside("third").unwrap();
        file.write_here_or_beside("fourth").unwrap();
        let held =
            ["a.json", "a-2.json", "a-3.json"].map(|name| fs::read_to_string(path(name)).unwrap());
        assert_eq!(held, ["theirs", "theirs too", "fourth"]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    }
}
