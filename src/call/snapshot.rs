//! What the files of a play held, to tell later whether the play is still that of the files.
//!
//! Contents are compared, not times: two saves can fall in one tick of the file system's clock, and
//! a save that changes nothing should run nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// `None` for a file that was looked for and is not there.
pub type Contents = Option<Arc<[u8]>>;

#[derive(Clone, Default)]
pub struct Snapshot(BTreeMap<PathBuf, Contents>);

impl Snapshot {
    pub fn of(files: impl IntoIterator<Item = PathBuf>) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for file in files {
            snapshot.take(&file);
        }
        snapshot
    }

    /// Notes what the file holds now.
    pub fn take(&mut self, file: &Path) {
        self.set(file, read(file));
    }

    pub fn set(&mut self, file: &Path, contents: Contents) {
        self.0.insert(file.to_owned(), contents);
    }

    pub fn get(&self, file: &Path) -> Option<&Contents> {
        self.0.get(file)
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn has_changed(&self, file: &Path) -> bool {
        self.get(file) != Some(&read(file))
    }

    pub fn is_current(&self) -> bool {
        self.files().all(|file| !self.has_changed(file))
    }
}

fn read(file: &Path) -> Contents {
    // Reading a pipe would wait for ever.
    if !file.is_file() {
        return None;
    }
    std::fs::read(file).ok().map(Arc::from)
}
