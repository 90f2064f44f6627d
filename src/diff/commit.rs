//! One commit's tree, with each submodule at the commit that it records.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::git::Repository;
use crate::base::{Problem, words};

/// The commit that today's files are compared with.
pub struct Commit {
    /// The root of the checkout.
    pub root: PathBuf,
    /// Its id, if the revision that was asked for has gone on since this branch left it.
    pub merge_base: Option<String>,
    /// The entries of each folder, by its path from the root.
    folders: BTreeMap<PathBuf, BTreeMap<OsString, TreeEntry>>,
    /// The checkout and its submodules, each with the id of its commit.
    repositories: Vec<(Repository, String)>,
}

/// What a name in one of the commit's folders stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum TreeEntry {
    Folder,
    File(Blob),
    Link(Blob),
    /// A submodule whose commit is not in this clone. The others are folders.
    MissingSubmodule,
}

/// Where git keeps a file's contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    repository: usize,
    id: String,
}

impl Commit {
    /// The merge base of `revision` and the checkout that holds the folder.
    pub fn find(folder: &Path, revision: &str) -> Result<Commit, Problem> {
        let repository = Repository::holding(folder)?;
        let named = repository.commit_named(revision)?;
        let id = match revision {
            "HEAD" => named.clone(),
            _ => repository.merge_base(&named, revision)?,
        };
        let mut commit = Commit {
            root: repository.root.clone(),
            merge_base: (id != named).then(|| id.clone()),
            folders: BTreeMap::new(),
            repositories: Vec::new(),
        };
        commit
            .add_tree(Path::new(""), repository, id)
            .map_err(|said| Problem::usage(format!("git cannot list the base: {said}")))?;
        Ok(commit)
    }

    pub fn entries(&self, folder: &Path) -> Option<&BTreeMap<OsString, TreeEntry>> {
        self.folders.get(folder)
    }

    pub fn entry(&self, path: &Path) -> Option<&TreeEntry> {
        self.entries(path.parent()?)?.get(path.file_name()?)
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.keys()
    }

    /// Why nothing is known of this path, if it is in a submodule that cannot be read.
    pub fn missing_submodule(&self, path: &Path) -> Option<String> {
        let is_missing = |above: &&Path| self.entry(above) == Some(&TreeEntry::MissingSubmodule);
        let submodule = self.root.join(path.ancestors().find(is_missing)?);
        Some(format!(
            "This clone lacks the base's commit of the submodule {}. Run `git fetch` in it, with `--unshallow` if it is shallow.",
            words::shown_path(&submodule)
        ))
    }

    /// What git stores for the file, or where the link pointed.
    pub fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let mut contents = Vec::new();
        self.copy(path, &mut contents)?;
        Ok(contents)
    }

    /// Like [`Commit::read`], for a file of any size.
    pub fn copy(&mut self, path: &Path, to: &mut impl Write) -> io::Result<()> {
        let Some(TreeEntry::File(blob) | TreeEntry::Link(blob)) = self.entry(path).cloned() else {
            return Err(io::ErrorKind::NotFound.into());
        };
        self.repositories[blob.repository].0.copy_blob(&blob.id, to)
    }

    /// The file as a checkout has it, after filters such as LFS and git-crypt. The error is a sentence.
    pub fn checked_out(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        let file = self.root.join(path);
        let shown = words::shown_path(&file);
        let (Ok(stored), Some(TreeEntry::File(blob))) = (self.read(path), self.entry(path)) else {
            return Err(format!("Git cannot read the base's {shown}."));
        };
        let today = file.is_file().then(|| std::fs::read(&file).ok()).flatten();
        if today.as_ref() == Some(&stored) {
            return Ok(stored);
        }
        let (repository, commit) = &self.repositories[blob.repository];
        let inside = file.strip_prefix(&repository.root).unwrap_or(path);
        let filter = repository.filter_of(commit, inside);
        // A filter may have no way back, or need the network for it.
        if let Some(today) = today
            && filter.is_some()
            && repository.is_stored_as(commit, inside, &blob.id)
        {
            return Ok(today);
        }
        match (repository.checked_out(commit, inside, &blob.id), filter) {
            // Git passes the blob on as it is when a filter fails or is not set up.
            (Ok(contents), Some(filter)) if contents == stored => Err(format!(
                "The git filter `{filter}` did not restore the base's {shown}."
            )),
            (Ok(contents), _) => Ok(contents),
            (Err(said), Some(filter)) => Err(format!(
                "The git filter `{filter}` failed on the base's {shown} ({said})."
            )),
            (Err(said), None) => Err(format!("Git cannot read the base's {shown} ({said}).")),
        }
    }

    fn add_tree(&mut self, at: &Path, repository: Repository, id: String) -> Result<(), String> {
        let listing = repository.listing(&id)?;
        let index = self.repositories.len();
        self.repositories.push((repository, id));

        let mut folders: HashMap<&[u8], BTreeMap<OsString, TreeEntry>> = HashMap::new();
        for line in listing.split(|byte| *byte == 0) {
            let Some(tab) = memchr::memchr(b'\t', line) else {
                continue;
            };
            let (facts, path) = (String::from_utf8_lossy(&line[..tab]), &line[tab + 1..]);
            let blob = Blob {
                repository: index,
                id: facts.rsplit(' ').next().unwrap_or_default().to_owned(),
            };
            let entry = match facts.split(' ').next() {
                Some("040000") => TreeEntry::Folder,
                Some("120000") => TreeEntry::Link(blob),
                Some("160000") => self.add_submodule(&at.join(OsStr::from_bytes(path)), blob.id),
                _ => TreeEntry::File(blob),
            };
            let (folder, name) = match memchr::memrchr(b'/', path) {
                Some(slash) => (&path[..slash], &path[slash + 1..]),
                None => (&path[..0], path),
            };
            let name = OsStr::from_bytes(name).to_owned();
            folders.entry(folder).or_default().insert(name, entry);
        }
        for (folder, entries) in folders {
            let folder = at.join(OsStr::from_bytes(folder));
            self.folders.insert(folder.components().collect(), entries);
        }
        Ok(())
    }

    fn add_submodule(&mut self, path: &Path, id: String) -> TreeEntry {
        // By a link or a `..`, a tree could name a repository that is none of this one's.
        let root = self.root.join(path);
        let is_inside = root.canonicalize().is_ok_and(|real| real == root);
        match Repository::submodule_at(root).filter(|_| is_inside) {
            Some(repository) => match self.add_tree(path, repository, id) {
                Ok(()) => TreeEntry::Folder,
                Err(_) => TreeEntry::MissingSubmodule,
            },
            None => TreeEntry::MissingSubmodule,
        }
    }
}
