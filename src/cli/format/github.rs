//! GitHub's workflow commands, which put a message on a line of a pull request.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::base::{Problem, Severity, words};

/// GitHub cuts a longer message.
const LONGEST_MESSAGE: usize = 4000;

/// It displays as one line, so that no text of a prompt can start a command of its own.
pub struct Annotation {
    pub severity: Severity,
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    pub title: String,
    pub message: String,
}

impl From<&Problem> for Annotation {
    fn from(problem: &Problem) -> Annotation {
        let hint = problem.hint.as_ref().map(|hint| format!("\nhint: {hint}"));
        Annotation {
            severity: problem.severity,
            file: problem.file.clone(),
            line: problem.line,
            title: problem.rule.to_string(),
            message: problem.message.clone() + &hint.unwrap_or_default(),
        }
    }
}

impl fmt::Display for Annotation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let command = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        write!(out, "::{command} ")?;
        if let Some(file) = &self.file {
            write!(
                out,
                "file={},",
                property(&in_its_repository(file).to_string_lossy())
            )?;
            if let Some(line) = self.line {
                write!(out, "line={line},")?;
            }
        }
        let message = &self.message[..self.message.floor_char_boundary(LONGEST_MESSAGE)];
        write!(out, "title={}::{}", property(&self.title), data(message))
    }
}

/// GitHub names files from the repository's root, wherever the step runs.
fn in_its_repository(file: &Path) -> PathBuf {
    let root = file.ancestors().find(|folder| folder.join(".git").exists());
    match root.and_then(|root| file.strip_prefix(root).ok()) {
        Some(relative) => relative.to_owned(),
        None => words::shown_path(file).into(),
    }
}

fn data(text: &str) -> String {
    words::printable(text)
        .replace('%', "%25")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
