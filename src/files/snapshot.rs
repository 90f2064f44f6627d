//! What the files of a play held, to tell later whether the play is still that of the files.
//!
//! Contents are compared, not times: two saves can fall in one tick of the file system's clock, and
//! a save that changes nothing should run nothing. Only a file too large to read at every save, such
//! as an agent's database, is known by its size and its time.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::watch::changed_at;
use crate::base::limits;

/// `None` for a file that was looked for and is not there.
pub type Contents = Option<Arc<[u8]>>;

/// The contents of some files at one moment.
#[derive(Clone, Debug, Default)]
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
    let size = file.metadata().ok().filter(Metadata::is_file)?.len();
    if size > limits::KNOWLEDGE.bytes as u64 {
        let stamp = format!("{size} bytes at {:?}", changed_at(file));
        return Some(stamp.into_bytes().into());
    }
    std::fs::read(file).ok().map(Arc::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_file_is_followed_without_being_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let terabyte = 1 << 40;
        file.as_file().set_len(terabyte).unwrap();
        let snapshot = Snapshot::of([file.path().to_owned()]);
        assert!(snapshot.is_current());

        file.as_file().set_len(terabyte + 1).unwrap();
        assert!(!snapshot.is_current());
    }
}
