//! Keeps packages' compiled modules from one play to the next, so that a save reads and compiles only the
//! user's own files. Node's answers to locale calls are kept with them.
//!
//! Each play has a process of its own. They share one file with no name, which the launcher holds open and
//! which is gone with it. It is a list of records that only grows: a file that changes gets a new key.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::rc::Rc;

use crate::base::limits;

/// Past this the cache starts afresh, as upgrades leave records that nothing asks for.
const MOST_BYTES: u64 = 128 * limits::MB as u64;

/// Packages' compiled modules, in a file that one host leaves for the next.
#[derive(Default)]
pub struct PackageCache {
    /// Opened for appending.
    file: Option<File>,
    records: HashMap<Key, Rc<[u8]>>,
}

/// Stands for one thing about one file as it is now, or for one question.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub fn of(what: &str, file: &Path) -> Option<Key> {
        let metadata = file.metadata().ok()?;
        let version = (metadata.ctime(), metadata.ctime_nsec(), metadata.len());
        Some(Key(checksum(
            format!("{what} {} {version:?}", file.display()).as_bytes(),
        )))
    }

    pub fn of_text(text: &str) -> Key {
        Key(checksum(text.as_bytes()))
    }
}

impl PackageCache {
    /// Reads the file now, while the process is still waiting for its play.
    pub fn in_file(file: File) -> PackageCache {
        PackageCache {
            records: read_records(&file).unwrap_or_default(),
            file: Some(file),
        }
    }

    pub fn get(&self, key: Key) -> Option<Rc<[u8]>> {
        self.records.get(&key).cloned()
    }

    pub fn put(&mut self, key: Key, data: &[u8]) {
        self.records.insert(key, data.into());
        let header = [key.0, data.len() as u64, checksum(data)].map(u64::to_le_bytes);
        if let Some(file) = &mut self.file {
            // One write, so that two processes cannot mix their records. A failure only costs time.
            let _ = file.write_all(&[header.as_flattened(), data].concat());
        }
    }
}

fn read_records(file: &File) -> Option<HashMap<Key, Rc<[u8]>>> {
    let size = file.metadata().ok()?.len();
    let mut bytes = vec![0; if size > MOST_BYTES { 0 } else { size as usize }];
    file.read_exact_at(&mut bytes, 0).ok()?;
    let mut records = HashMap::new();
    let mut rest = bytes.as_slice();
    while let Some((key, data, after)) = split_record(rest) {
        records.insert(key, data.into());
        rest = after;
    }
    // A process that was killed as it wrote leaves half a record, which would hide all later ones.
    let whole = (bytes.len() - rest.len()) as u64;
    if whole < size {
        file.set_len(whole).ok()?;
    }
    Some(records)
}

/// QuickJS trusts bytecode, so only a record that is exactly as it was written is given out.
fn split_record(bytes: &[u8]) -> Option<(Key, &[u8], &[u8])> {
    let (key, rest) = split_number(bytes)?;
    let (length, rest) = split_number(rest)?;
    let (sum, rest) = split_number(rest)?;
    let (data, rest) = rest.split_at_checked(usize::try_from(length).ok()?)?;
    (checksum(data) == sum).then_some((Key(key), data, rest))
}

fn split_number(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let (number, rest) = bytes.split_first_chunk()?;
    Some((u64::from_le_bytes(*number), rest))
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_record_is_dropped_and_hides_no_later_one() {
        let file = tempfile::Builder::new().append(true).tempfile().unwrap();
        let open = || PackageCache::in_file(file.as_file().try_clone().unwrap());
        let mut first = open();
        first.put(Key(1), b"whole");
        first.put(Key(2), b"cut short");
        let size = file.as_file().metadata().unwrap().len();
        file.as_file().set_len(size - 2).unwrap();

        open().put(Key(3), b"later");
        let last = open();
        assert_eq!(last.get(Key(1)).as_deref(), Some(&b"whole"[..]));
        assert_eq!(last.get(Key(2)), None);
        assert_eq!(last.get(Key(3)).as_deref(), Some(&b"later"[..]));
    }
}
