//! Lists a project's own files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::read::tidy_path;

/// Full of other people's `agent.py`, whether or not git ignores them.
const PACKAGE_FOLDERS: [&str; 4] = ["node_modules", "site-packages", "vendor", "target"];

/// In the order of their names, without hidden files, packages and what git ignores.
pub fn files_below(folder: &Path, depth: Option<usize>) -> Vec<PathBuf> {
    // Setting a walk up reads git's settings, which is slow beside a look at a folder that is not there.
    if !folder.is_dir() {
        return Vec::new();
    }
    // Git reads no ignore file above a repository. Outside one, only those in the folder itself count.
    let is_in_a_repository = tidy_path(folder)
        .ancestors()
        .any(|above| above.join(".git").exists());
    let walk = WalkBuilder::new(folder)
        .require_git(is_in_a_repository)
        .parents(is_in_a_repository)
        .max_depth(depth)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.depth() == 0 || !holds_packages(entry.file_name()))
        .build();
    let files = walk
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).collect()
}

pub fn holds_packages(folder_name: &OsStr) -> bool {
    PACKAGE_FOLDERS.iter().any(|name| folder_name == *name)
}
