//! The folder that imported calls go to. They hold real people, so it keeps them from other users and from git.

use std::collections::HashSet;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::RealCall;
use crate::base::{Problem, limits};
use crate::files::call_file::CallFile;
use crate::files::read::io_problem;
use crate::files::save::OutputFile;

const IGNORE_ALL: &str = "# These calls hold real people.\n*\n";
const OWNER_ONLY: u32 = 0o700;
const LONGEST_NAME: usize = 80;

/// A folder that takes calls, and never replaces a file.
pub struct PrivateFolder {
    path: PathBuf,
    /// The files that stand for a call of this import. Two callers may have said the very same.
    taken: HashSet<PathBuf>,
}

/// Where a call is now.
pub struct Saved {
    pub path: PathBuf,
    /// False if an earlier import wrote the very same.
    pub is_new: bool,
}

impl PrivateFolder {
    /// A folder that holds other files is the user's, and gets no `.gitignore`, unless it is the usual one.
    pub fn open(path: &Path, is_the_usual_one: bool) -> Result<PrivateFolder, Problem> {
        let cannot_make = |error| io_problem(path, "cannot make this folder", &error);
        if !path.is_dir() {
            fs::create_dir_all(path.parent().unwrap_or(path)).map_err(cannot_make)?;
            DirBuilder::new()
                .mode(OWNER_ONLY)
                .create(path)
                .map_err(cannot_make)?;
        }
        let is_empty = path.read_dir().map_err(cannot_make)?.next().is_none();
        let rules = path.join(".gitignore");
        if (is_empty || is_the_usual_one) && !rules.exists() {
            OutputFile::new(&rules).write(IGNORE_ALL)?;
        }
        Ok(PrivateFolder {
            path: path.to_owned(),
            taken: HashSet::new(),
        })
    }

    /// Whether its own `.gitignore` ignores all of it.
    pub fn is_ignored(&self) -> bool {
        let rules = fs::read_to_string(self.path.join(".gitignore")).unwrap_or_default();
        rules.lines().any(|rule| rule.trim() == "*")
    }

    pub fn save(&mut self, call: &RealCall) -> Result<Saved, Problem> {
        let text = call.script.to_json();
        let skipped = |why: &str| {
            let message = format!("this call is skipped, as its file would not open: {why}");
            Problem::bad_file(&call.file, Some(call.line), message)
        };
        if text.len() > limits::CALL.bytes {
            return Err(skipped(&limits::CALL.refusal()));
        }
        CallFile::parse(&self.path, text.clone()).map_err(|problem| skipped(&problem.message))?;

        let stem = file_stem(&call.name);
        let mut path = self.path.join(format!("{stem}.json"));
        for number in 2.. {
            if path.symlink_metadata().is_err() {
                OutputFile::new(&path).private().write(&text)?;
                break;
            }
            let is_same =
                || path.is_file() && fs::read(&path).is_ok_and(|held| held == text.as_bytes());
            if !self.taken.contains(&path) && is_same() {
                self.taken.insert(path.clone());
                return Ok(Saved {
                    path,
                    is_new: false,
                });
            }
            path = self.path.join(format!("{stem}-{number}.json"));
        }
        self.taken.insert(path.clone());
        Ok(Saved { path, is_new: true })
    }
}

/// An export may name a call anything, such as `../../agent`.
fn file_stem(name: &str) -> String {
    let words = name.split(|character: char| !character.is_alphanumeric() && character != '_');
    let stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    match &stem[..stem.floor_char_boundary(LONGEST_NAME)] {
        "" => "call".to_owned(),
        stem => stem.to_owned(),
    }
}

/// What to call the conversation with this index, of all that a file holds, where it has no id.
pub fn name_in(file: &Path, index: usize, count: usize) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = Path::new(name.trim_end_matches(".gz")).file_stem();
    let stem = stem.unwrap_or_default().to_string_lossy();
    let stem = &stem[..stem.floor_char_boundary(LONGEST_NAME - 10)];
    match count {
        1 => stem.to_owned(),
        _ => format!(
            "{stem}-{:0width$}",
            index + 1,
            width = count.to_string().len()
        ),
    }
}
