//! The disk as the resolver sees it, so that `tsconfig.json` and `package.json` are read as any source file is.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};

use super::installed::is_installed;
use crate::base::{Problem, limits, lock};
use crate::files::read::read_text;

/// The resolver's file system, which remembers a settings file that it had to refuse.
#[derive(Clone, Default)]
pub struct SettingsFiles {
    refusal: Arc<Mutex<Option<Problem>>>,
}

impl SettingsFiles {
    /// Why the first file that could not be read could not. The resolver passes over such a file in silence.
    pub fn refusal(&self) -> Option<Problem> {
        lock(&self.refusal).clone()
    }
}

impl FileSystem for SettingsFiles {
    fn new() -> Self {
        SettingsFiles::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        // A package of icons may list megabytes of exports, and its user can do nothing about that.
        if is_installed(path) {
            return FileSystemOs::read_to_string(path);
        }
        if !path.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        read_text(path, limits::SOURCE).map_err(|problem| {
            lock(&self.refusal).get_or_insert(problem);
            io::ErrorKind::InvalidData.into()
        })
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystemOs::metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystemOs::symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        FileSystemOs::canonicalize(path)
    }
}
