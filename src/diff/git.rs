//! Asks the user's `git`, with plumbing commands that write nothing.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::base::{Problem, words};

/// A checkout: the user's own, or one of its submodules.
pub struct Repository {
    pub root: PathBuf,
    is_submodule: bool,
    /// `git cat-file --batch`, which gives a blob for each id that it is sent.
    blobs: Option<Child>,
}

/// What git printed, or the first line of its complaint.
pub type Printed = Result<Vec<u8>, String>;

impl Repository {
    pub fn holding(folder: &Path) -> Result<Repository, Problem> {
        let found = git(folder).args(["rev-parse", "--show-toplevel"]).output();
        let root = printed(found.map_err(no_git)?).map_err(|said| {
            let message =
                format!("there is no git repository here to take the base from (git says: {said})");
            Problem::bad_file(folder, None, message)
                .hint("`cutline check --update` keeps transcripts, which need none")
        })?;
        Ok(Repository {
            root: OsStr::from_bytes(root.trim_ascii_end()).into(),
            is_submodule: false,
            blobs: None,
        })
    }

    /// `None` if it is not checked out.
    pub fn submodule_at(root: PathBuf) -> Option<Repository> {
        root.join(".git").exists().then(|| Repository {
            root,
            is_submodule: true,
            blobs: None,
        })
    }

    pub fn commit_named(&self, revision: &str) -> Result<String, Problem> {
        let name = format!("{revision}^{{commit}}");
        self.line(&["rev-parse", "--verify", "-q", "--end-of-options", &name])
            .ok_or_else(|| self.unknown_revision(revision))
    }

    /// Where the checkout's history left that of the commit, or the commit itself if they share none.
    pub fn merge_base(&self, commit: &str, revision: &str) -> Result<String, Problem> {
        match self.line(&["merge-base", commit, "HEAD"]) {
            Some(merge_base) => Ok(merge_base),
            None if self.is_shallow() => Err(shallow(&format!(
                "the commit where this branch left `{}`",
                words::clip(revision, 60)
            ))),
            None => Ok(commit.to_owned()),
        }
    }

    /// Each entry is `MODE KIND ID<tab>PATH`, and ends in a NUL.
    pub fn listing(&self, commit: &str) -> Printed {
        run(self.command().args(["ls-tree", "-r", "-t", "-z", commit]))
    }

    pub fn copy_blob(&mut self, id: &str, to: &mut impl Write) -> io::Result<()> {
        if self.blobs.is_none() {
            let mut command = self.command();
            command.args(["cat-file", "--batch"]).stderr(Stdio::null());
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            self.blobs = Some(command.spawn()?);
        }
        let Some(Child {
            stdin: Some(input),
            stdout: Some(output),
            ..
        }) = &mut self.blobs
        else {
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
        let size = size.ok_or_else(|| io::Error::other(format!("git does not have {id}")))?;
        io::copy(&mut output.by_ref().take(size), to)?;
        let mut closing_newline = [0];
        output.read_exact(&mut closing_newline)
    }

    /// The filter, such as `lfs`, that the commit's attributes give the file.
    pub fn filter_of(&self, commit: &str, file: &Path) -> Option<String> {
        let mut command = self.with_attributes_of(commit);
        let answer = run(command.args(["check-attr", "-z", "filter", "--"]).arg(file)).ok()?;
        let name = String::from_utf8_lossy(answer.split(|byte| *byte == 0).nth(2)?);
        (!["unspecified", "unset", "set"].contains(&&*name)).then(|| name.into_owned())
    }

    /// Whether today's file comes to this blob, as `git status` would work it out.
    pub fn is_stored_as(&self, commit: &str, file: &Path, id: &str) -> bool {
        let mut command = self.with_attributes_of(commit);
        let hash = run(command.args(["hash-object", "--"]).arg(file));
        hash.is_ok_and(|hash| hash.trim_ascii_end() == id.as_bytes())
    }

    /// The blob as `git checkout` would write it to this file.
    pub fn checked_out(&self, commit: &str, file: &Path, id: &str) -> Printed {
        let mut command = self.with_attributes_of(commit);
        command.args(["cat-file", "--filters", "--path"]);
        run(command.arg(file).arg(id))
    }

    fn unknown_revision(&self, revision: &str) -> Problem {
        let revision = words::clip(revision, 60);
        if self.is_shallow() {
            shallow(&format!("`{revision}`"))
        } else if self.line(&["rev-list", "--all", "--max-count=1"]).is_none() {
            Problem::usage("this repository has no commit yet, so there is no base")
        } else {
            Problem::usage(format!("unknown revision `{revision}`"))
                .hint("--base takes a branch, a tag or a commit, such as origin/main")
        }
    }

    fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"])
            .is_some_and(|answer| answer == "true")
    }

    fn line(&self, args: &[&str]) -> Option<String> {
        let answer = run(self.command().args(args)).ok()?;
        let line = String::from_utf8_lossy(answer.trim_ascii_end());
        (!line.is_empty()).then(|| line.into_owned())
    }

    fn with_attributes_of(&self, commit: &str) -> Command {
        let mut command = self.command();
        // Git before 2.40 ignores this, and reads today's attributes.
        command.env("GIT_ATTR_SOURCE", commit);
        command
    }

    fn command(&self) -> Command {
        let mut command = git(&self.root);
        if self.is_submodule {
            // In a git hook these name the repository around it.
            for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
                command.env_remove(variable);
            }
        }
        command
    }
}

impl Drop for Repository {
    fn drop(&mut self) {
        if let Some(blobs) = &mut self.blobs {
            // With its input and its output closed it ends, even in the middle of a file.
            blobs.stdout = None;
            let _ = blobs.wait();
        }
    }
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // A cloned folder can be laid out as a bare repository, whose config would name commands to run.
    command.args(["-c", "safe.bareRepository=explicit"]);
    command.args(["-c", "core.fsmonitor=", "-C"]).arg(folder);
    command
}

fn run(command: &mut Command) -> Printed {
    printed(command.output().map_err(|error| error.to_string())?)
}

fn printed(output: std::process::Output) -> Printed {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let first_line = complaint.lines().next().unwrap_or_default();
    Err(first_line.trim_start_matches("fatal: ").to_owned())
}

fn shallow(missing: &str) -> Problem {
    Problem::usage(format!(
        "this is a shallow clone, and it does not hold {missing}"
    ))
    .hint("run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`")
}

fn no_git(error: io::Error) -> Problem {
    Problem::usage(format!(
        "cannot run `git`, which reads the base: {}",
        error.kind()
    ))
}
