//! Copies of unsaved calls in the user's own folder, which outlive a workbench that is killed.
//!
//! A draft is an ordinary call file. Its name says which agent it is for and which file it is an edit of,
//! and the workbench that it belongs to keeps it locked.

use std::fs::{self, File};
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::agent::AgentFile;
use super::save::OutputFile;
use crate::base::Problem;
use crate::script::Script;

/// A draft that this process holds. Dropping it leaves the file, to be offered again.
pub struct Draft {
    file: OutputFile,
    lock: Option<File>,
}

/// A call's file, and the text that it had when the edits began.
pub type Base<'a> = (&'a Path, &'a str);

impl Draft {
    /// Nothing is written yet.
    pub fn new(agent: &AgentFile, base: Option<Base>) -> Option<Draft> {
        let name = format!(
            "{}-{}-{}-{}.json",
            jiff::Timestamp::now().as_second(),
            std::process::id(),
            tag_of_agent(agent),
            base.map_or("new".to_owned(), tag),
        );
        Some(Draft {
            file: OutputFile::new(&folder()?.join(name)).private(),
            lock: None,
        })
    }

    /// The agent's newest draft that no running workbench holds.
    pub fn left_behind(agent: &AgentFile) -> Option<Draft> {
        let tag = tag_of_agent(agent);
        let entries = folder()?.read_dir().ok()?.flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| name_has(path, &tag));
        paths.sort();
        paths.iter().rev().find_map(|path| {
            Some(Draft {
                lock: Some(lock(path)?),
                file: OutputFile::replacing(path).ok()?.private(),
            })
        })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn is_based_on(&self, base: Base) -> bool {
        name_has(self.path(), &tag(base))
    }

    pub fn write(&mut self, script: &Script) -> Result<(), Problem> {
        self.file
            .write_here_or_beside(&script.derived().to_json())?;
        // A write puts a new file in the old one's place.
        self.lock = lock(self.path());
        Ok(())
    }

    pub fn remove(&self) {
        if !self.file.has_changed() {
            let _ = fs::remove_file(self.path());
        }
    }
}

fn folder() -> Option<PathBuf> {
    // A unit test has no home folder of its own to write to.
    let folders = etcetera::choose_base_strategy()
        .ok()
        .filter(|_| !cfg!(test))?;
    let state = folders.state_dir().unwrap_or(folders.data_dir());
    Some(state.join("cutline/unsaved"))
}

fn lock(path: &Path) -> Option<File> {
    let file = File::open(path).ok()?;
    // On a file system with no locks, a draft is better offered twice than never.
    let is_held = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    (!is_held).then_some(file)
}

fn name_has(path: &Path, tag: &str) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().contains(tag))
}

fn tag_of_agent(agent: &AgentFile) -> String {
    tag((&agent.file, ""))
}

fn tag((path, text): Base) -> String {
    let mut hasher = fnv::FnvHasher::default();
    let path = path.canonicalize().unwrap_or(path.to_owned());
    hasher.write(path.as_os_str().as_encoded_bytes());
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}
