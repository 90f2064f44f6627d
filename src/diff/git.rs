//! Reads one commit through the user's `git`, with plumbing commands that write nothing.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::base::{Problem, words};

pub struct Commit {
    /// The root of the checkout.
    pub root: PathBuf,
    /// The entries of each folder, by its path from the root.
    folders: BTreeMap<PathBuf, BTreeMap<OsString, TreeEntry>>,
    /// `git cat-file --batch`, which gives a file for each id that it is sent.
    reader: Child,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TreeEntry {
    Folder,
    File { id: String },
    Link { id: String },
    Submodule,
}

impl Commit {
    /// The commit that `revision` names in the repository that holds the folder.
    pub fn find(folder: &Path, revision: &str) -> Result<Commit, Problem> {
        let root = git(folder, &["rev-parse", "--show-toplevel"])?.map_err(|said| {
            let message =
                format!("there is no git repository here to take the base from (git says: {said})");
            Problem::bad_file(folder, None, message)
                .hint("`cutline check --update` keeps transcripts, which need none")
        })?;
        let root = PathBuf::from(OsStr::from_bytes(root.trim_ascii_end()));

        let name = format!("{revision}^{{commit}}");
        let Ok(id) = git(
            &root,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &name,
            ],
        )?
        else {
            return Err(unknown_revision(&root, revision));
        };
        let id = String::from_utf8_lossy(id.trim_ascii_end()).into_owned();
        let listing = git(&root, &["ls-tree", "-r", "-t", "-z", &id])?;
        let listing =
            listing.map_err(|said| Problem::usage(format!("git cannot list the base: {said}")))?;

        let mut reader = command(&root, &["cat-file", "--batch"]);
        reader
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        Ok(Commit {
            folders: folders_of(&listing),
            reader: reader.spawn().map_err(no_git)?,
            root,
        })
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

    /// What the file held, or where the link pointed.
    pub fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let mut contents = Vec::new();
        self.copy(path, &mut contents)?;
        Ok(contents)
    }

    /// Like [`Commit::read`], for a file of any size.
    pub fn copy(&mut self, path: &Path, to: &mut impl Write) -> io::Result<()> {
        let Some(TreeEntry::File { id } | TreeEntry::Link { id }) = self.entry(path).cloned()
        else {
            return Err(io::ErrorKind::NotFound.into());
        };
        let (Some(input), Some(output)) = (&mut self.reader.stdin, &mut self.reader.stdout) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        input.write_all(format!("{id}\n").as_bytes())?;
        // Git sends nothing past this answer, so a new buffer each time loses nothing.
        let mut output = BufReader::new(output);
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<u64>().ok());
        let size =
            size.ok_or_else(|| io::Error::other(format!("git does not have {}", path.display())))?;
        io::copy(&mut output.by_ref().take(size), to)?;
        let mut closing_newline = [0];
        output.read_exact(&mut closing_newline)
    }
}

impl Drop for Commit {
    fn drop(&mut self) {
        // With its input and its output closed it ends, even in the middle of a file.
        self.reader.stdout = None;
        let _ = self.reader.wait();
    }
}

/// Each line of the listing is `MODE KIND ID<tab>PATH`.
fn folders_of(listing: &[u8]) -> BTreeMap<PathBuf, BTreeMap<OsString, TreeEntry>> {
    let mut folders: HashMap<&[u8], BTreeMap<OsString, TreeEntry>> = HashMap::new();
    for line in listing.split(|byte| *byte == 0) {
        let Some(tab) = memchr::memchr(b'\t', line) else {
            continue;
        };
        let (facts, path) = (String::from_utf8_lossy(&line[..tab]), &line[tab + 1..]);
        let id = facts.rsplit(' ').next().unwrap_or_default().to_owned();
        let entry = match facts.split(' ').next() {
            Some("040000") => TreeEntry::Folder,
            Some("120000") => TreeEntry::Link { id },
            Some("160000") => TreeEntry::Submodule,
            _ => TreeEntry::File { id },
        };
        let (folder, name) = match memchr::memrchr(b'/', path) {
            Some(slash) => (&path[..slash], &path[slash + 1..]),
            None => (&path[..0], path),
        };
        folders
            .entry(folder)
            .or_default()
            .insert(OsStr::from_bytes(name).to_owned(), entry);
    }
    let by_path = folders
        .into_iter()
        .map(|(folder, entries)| (OsStr::from_bytes(folder).into(), entries));
    by_path.collect()
}

fn unknown_revision(root: &Path, revision: &str) -> Problem {
    let says = |args: &[&str]| {
        git(root, args)
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default()
    };
    let revision = words::clip(revision, 60);
    if says(&["rev-parse", "--is-shallow-repository"]).starts_with(b"true") {
        let message = format!("this is a shallow clone, and it does not hold `{revision}`");
        Problem::usage(message)
            .hint("run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`")
    } else if says(&["rev-list", "--all", "--max-count=1"]).is_empty() {
        Problem::usage("this repository has no commit yet, so there is no base")
    } else {
        let message = format!("unknown revision `{revision}`");
        Problem::usage(message)
            .hint("--base takes a branch, a tag or a commit, such as origin/main")
    }
}

/// What git printed, or the first line of its complaint. The problem is that it did not start.
fn git(folder: &Path, args: &[&str]) -> Result<Result<Vec<u8>, String>, Problem> {
    let output = command(folder, args).output().map_err(no_git)?;
    if output.status.success() {
        return Ok(Ok(output.stdout));
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let first_line = complaint.lines().next().unwrap_or_default();
    Ok(Err(first_line.trim_start_matches("fatal: ").to_owned()))
}

fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(args);
    command
}

fn no_git(error: io::Error) -> Problem {
    Problem::usage(format!(
        "cannot run `git`, which reads the base: {}",
        error.kind()
    ))
}
