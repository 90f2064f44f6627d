//! A commit's files in a temporary folder, written only where a play reaches.
//!
//! Writing all of a large repository would take far longer than the play. So a folder starts as a
//! link to today's, and is filled from the commit when a file in it turns out to be read. What git
//! does not track, such as installed packages, stays a link to today's.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::commit::{Commit, TreeEntry};

/// Installed packages, which are shared with today's whether or not git is told to ignore them.
const INSTALLED: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];

/// The base's files on disk, for a host to load.
pub struct Mirror {
    pub commit: Commit,
    /// Stands for `/`, so that folders keep their names and `..` leads where it does today.
    top: PathBuf,
    /// The folders that hold the commit's own files, by their paths from its root.
    filled: BTreeSet<PathBuf>,
    /// The files that have been through git's filters, each with why that failed, if it did.
    checked_out: BTreeMap<PathBuf, Option<String>>,
    /// How often it has been put right. A play that ran meanwhile may have read what was wrong.
    pub corrections: u64,
    _folder: TempDir,
}

impl Mirror {
    pub fn new(commit: Commit) -> io::Result<Mirror> {
        let folder = tempfile::Builder::new().prefix("cutline-base-").tempdir()?;
        let mut mirror = Mirror {
            commit,
            top: folder.path().canonicalize()?,
            filled: BTreeSet::new(),
            checked_out: BTreeMap::new(),
            corrections: 0,
            _folder: folder,
        };
        mirror.fill(Path::new(""))?;
        for above in mirror.commit.root.ancestors().skip(1) {
            for name in INSTALLED {
                mirror.share(&above.join(name))?;
            }
        }
        Ok(mirror)
    }

    /// Where a path of today's is in the mirror.
    pub fn path_of(&self, today: &Path) -> PathBuf {
        self.top.join(today.strip_prefix("/").unwrap_or(today))
    }

    /// The path that one in the mirror stands for. Any other is given back as it is.
    pub fn today_of(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.top)
            .map_or(path.to_owned(), |rest| Path::new("/").join(rest))
    }

    /// Makes the mirror right for a file that is read or looked for.
    pub fn reach(&mut self, path: &Path) -> io::Result<()> {
        self.corrections += u64::from(self.correct(path)?);
        Ok(())
    }

    /// True if it was not right before.
    fn correct(&mut self, path: &Path) -> io::Result<bool> {
        let today = self.today_of(path);
        let Ok(relative) = today.strip_prefix(&self.commit.root) else {
            return self.share(&today);
        };
        let mut folders: Vec<_> = relative.ancestors().collect();
        folders.reverse();
        let mut has_changed = false;
        for folder in folders {
            if !self.filled.contains(folder) && self.commit.entries(folder).is_some() {
                self.fill(folder)?;
                has_changed = true;
            }
        }
        has_changed |= self.check_out(relative)?;
        // A link may lead into a folder that still stands for today's.
        if let Ok(behind) = self.path_of(&today).canonicalize()
            && self.today_of(&behind) != today
            && self.today_of(&behind).starts_with(&self.commit.root)
        {
            has_changed |= self.correct(&behind)?;
        }
        Ok(has_changed)
    }

    /// Why the mirror does not have the base's version of a file that was reached.
    pub fn gap_at(&self, today: &Path) -> Option<String> {
        let behind = self.path_of(today).canonicalize();
        let today = behind.map_or(today.to_owned(), |behind| self.today_of(&behind));
        let relative = today.strip_prefix(&self.commit.root).ok()?;
        let failure = self.checked_out.get(relative).cloned().flatten();
        failure.or_else(|| self.commit.missing_submodule(relative))
    }

    /// Filters can be slow or fetch, so only a file that is read goes through them. True if that changed it.
    fn check_out(&mut self, relative: &Path) -> io::Result<bool> {
        let is_a_file = matches!(self.commit.entry(relative), Some(TreeEntry::File(_)));
        if !is_a_file || self.checked_out.contains_key(relative) {
            return Ok(false);
        }
        let today = self.commit.root.join(relative);
        let (contents, failure) = match self.commit.checked_out(relative) {
            Ok(contents) => (contents, None),
            // What git stores is no text of the author's, so today's stands in.
            Err(failure) => (fs::read(&today).unwrap_or_default(), Some(failure)),
        };
        self.checked_out.insert(relative.to_owned(), failure);
        let mirrored = self.path_of(&today);
        if fs::read(&mirrored)? == contents {
            return Ok(false);
        }
        fs::write(mirrored, contents).map(|()| true)
    }

    /// Writes the whole commit.
    pub fn fill_all(&mut self) -> io::Result<()> {
        let folders: Vec<_> = self.commit.folders().cloned().collect();
        for folder in folders {
            self.reach(&self.commit.root.join(folder))?;
        }
        Ok(())
    }

    fn fill(&mut self, folder: &Path) -> io::Result<()> {
        let today = self.commit.root.join(folder);
        let mirrored = self.path_of(&today);
        // Collecting the components drops a trailing slash, which would follow the link.
        let mirrored: PathBuf = mirrored.components().collect();
        if mirrored.is_symlink() {
            fs::remove_file(&mirrored)?;
        }
        fs::create_dir_all(&mirrored)?;
        self.filled.insert(folder.to_owned());

        let entries = self.commit.entries(folder).cloned().unwrap_or_default();
        for (name, entry) in &entries {
            // Git refuses to check such names out, and they would lead out of the mirror.
            if name == "." || name == ".." {
                continue;
            }
            let (path, place) = (folder.join(name), mirrored.join(name));
            match entry {
                TreeEntry::File(_) => self.commit.copy(&path, &mut fs::File::create(place)?)?,
                TreeEntry::Link(_) => {
                    let target = PathBuf::from(OsStr::from_bytes(&self.commit.read(&path)?));
                    if target.starts_with(&self.commit.root) {
                        symlink(self.path_of(&target), place)?;
                    } else {
                        symlink(target, place)?;
                    }
                }
                TreeEntry::Folder if !today.join(name).is_dir() => self.fill(&path)?,
                TreeEntry::Folder | TreeEntry::MissingSubmodule => {
                    symlink(today.join(name), place)?
                }
            }
        }
        for name in untracked_on_purpose(&today, |name| entries.contains_key(name)) {
            if name == "node_modules" {
                self.link_packages(&today.join(name))?;
            } else {
                symlink(today.join(&name), mirrored.join(&name))?;
            }
        }
        Ok(())
    }

    /// A workspace's package is a link back into the repository, and must lead to the commit's copy.
    fn link_packages(&self, packages: &Path) -> io::Result<()> {
        fs::create_dir(self.path_of(packages))?;
        for package in fs::read_dir(packages).into_iter().flatten() {
            let package = package?;
            let path = package.path();
            let is_link = package.file_type()?.is_symlink();
            if !is_link && package.file_name().as_bytes().starts_with(b"@") {
                self.link_packages(&path)?;
                continue;
            }
            let behind = if is_link {
                path.canonicalize().ok()
            } else {
                None
            };
            let target = match behind {
                Some(behind) if self.is_own_code(&behind) => self.path_of(&behind),
                _ => path.clone(),
            };
            symlink(target, self.path_of(&path))?;
        }
        Ok(())
    }

    fn is_own_code(&self, folder: &Path) -> bool {
        let relative = folder.strip_prefix(&self.commit.root);
        relative.is_ok_and(|relative| !relative.iter().any(|name| name == "node_modules"))
    }

    /// Links something outside the repository, which has no other version. True if that is new.
    fn share(&self, today: &Path) -> io::Result<bool> {
        let mirrored = self.path_of(today);
        if !today.exists() || mirrored.exists() {
            return Ok(false);
        }
        fs::create_dir_all(mirrored.with_file_name(""))?;
        symlink(today, mirrored).map(|()| true)
    }
}

pub fn is_installed(file: &Path) -> bool {
    let is_for_packages = |name: &OsStr| name == "node_modules" || name == "site-packages";
    file.iter().any(is_for_packages)
}

/// What is in today's folder because it is installed or ignored. Anything else that the commit
/// lacks was added since, and the base must not see it.
fn untracked_on_purpose(folder: &Path, is_tracked: impl Fn(&OsStr) -> bool) -> Vec<OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| name != ".git" && !is_tracked(name));
    if !names.is_empty() {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.max_depth(Some(1)).hidden(false).ignore(false);
        let seen_by_git = walk.build().flatten().filter(|entry| entry.depth() == 1);
        let seen_by_git: BTreeSet<_> = seen_by_git
            .map(|entry| entry.file_name().to_owned())
            .collect();
        names.retain(|name| {
            !seen_by_git.contains(name) || INSTALLED.iter().any(|installed| name == installed)
        });
    }
    names
}
