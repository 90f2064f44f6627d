//! Saves a call without losing what its file held.

use std::path::Path;

use super::CallFile;
use super::edit::edited;
use crate::base::{Problem, limits};
use crate::files::read::with_plain_line_ends;
use crate::files::save::OutputFile;
use crate::script::Script;

/// Writes the call, and gives the file as it would now be read.
///
/// In a file that is there already, only the bytes of what changed differ afterwards. A file that
/// cannot be read as a call is never written over.
pub fn save(output: &mut OutputFile, script: &Script) -> Result<CallFile, Problem> {
    let path = output.path();
    let has_contents = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() > 0);
    let edited = if has_contents {
        edit_of(path, script)?
    } else {
        None
    };
    let text = edited.unwrap_or_else(|| script.to_json());
    if text.len() > limits::CALL.bytes {
        let message = format!("it would be {}", limits::CALL.refusal());
        return Err(Problem::bad_file(path, None, message));
    }
    // Reading it first gives the steps their new lines, and proves that the file will open.
    let file = read_back(path, &text)?;
    output.write(&text)?;
    Ok(file)
}

/// The file's own text with the changes made in it, if that comes to this very call.
fn edit_of(path: &Path, script: &Script) -> Result<Option<String>, Problem> {
    let on_disk = CallFile::read(path).map_err(|mut problem| {
        problem.message = format!(
            "nothing was saved, as this file cannot be read: {}",
            problem.message
        );
        problem.hint("mend the file, or save under another name")
    })?;
    let [old] = &on_disk.cases[..] else {
        return Err(is_a_golden(path));
    };
    if old.is_golden() {
        return Err(is_a_golden(path));
    }
    // A file in UTF-16 has no bytes to keep, as what is saved is UTF-8.
    let text = std::fs::read_to_string(path).unwrap_or_else(|_| on_disk.text.clone());
    // An edit can miss where an object has the same key twice.
    let is_right =
        |text: &String| read_back(path, text).is_ok_and(|file| file.cases.first() == Some(script));
    Ok(edited(&text, old, script).filter(is_right))
}

fn read_back(path: &Path, text: &str) -> Result<CallFile, Problem> {
    CallFile::parse(
        path,
        with_plain_line_ends(text.trim_start_matches('\u{feff}')),
    )
}

fn is_a_golden(path: &Path) -> Problem {
    Problem::bad_file(
        path,
        None,
        "this file is a golden, which is never written to",
    )
    .hint("save under another name")
}
