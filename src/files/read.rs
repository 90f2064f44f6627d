//! The one place where users' files become text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::base::Problem;
use crate::base::limits::Size;

/// The file's text, without a byte-order mark and with `\n` line ends.
pub fn read_text(path: &Path, limit: Size) -> Result<String, Problem> {
    text_of(path, open(path)?, limit)
}

pub fn open(path: &Path) -> Result<File, Problem> {
    if path.is_dir() {
        let message = "this is a folder, and a file is needed";
        return Err(Problem::bad_file(path, None, message));
    }
    File::open(path).map_err(|error| io_problem(path, "cannot read it", &error))
}

/// As [`read_text`], for a file that is open and may have been unpacked.
pub fn text_of(path: &Path, file: impl Read, limit: Size) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    file.take(limit.bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| io_problem(path, "cannot read it", &error))?;
    if bytes.len() > limit.bytes {
        let message = format!("the file is {}", limit.refusal());
        return Err(Problem {
            hint: limit.hint.map(str::to_owned),
            ..Problem::bad_file(path, None, message)
        });
    }
    decode(path, &bytes)
}

/// The text of a file's bytes, without a byte-order mark and with `\n` line ends.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<String, Problem> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 with no byte-order mark is valid UTF-8 too, with a NUL beside each letter.
    let first_wrong = text.find(|character| {
        character == '\0' || (malformed && character == char::REPLACEMENT_CHARACTER)
    });
    if let Some(offset) = first_wrong {
        let line = line_at(&text, offset);
        return Err(
            Problem::bad_file(path, Some(line), "the file is not UTF-8 text")
                .hint("save it as UTF-8"),
        );
    }
    Ok(with_plain_line_ends(&text))
}

pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Adds the likely cause of a syntax error on a line that was pasted from a web page, a chat or a word processor.
pub fn blame_pasting(problem: Problem, text: &str) -> Problem {
    const LEFTOVERS: [(&str, &str); 5] = [
        ("```", "remove the Markdown fence"),
        ("\u{a0}", "this line has a no-break space: type a plain one"),
        ("“", "this line has a curly quote: type a straight one"),
        ("”", "this line has a curly quote: type a straight one"),
        ("// ", "this format has no comments that start with //"),
    ];
    let line = problem
        .line
        .and_then(|line| text.lines().nth(line.checked_sub(1)? as usize))
        .unwrap_or_default();
    match LEFTOVERS.iter().find(|(mark, _)| line.contains(mark)) {
        Some((_, hint)) => problem.hint(*hint),
        None => problem,
    }
}

pub fn io_problem(path: &Path, attempt: &str, error: &io::Error) -> Problem {
    Problem::bad_file(path, None, format!("{attempt}: {}", cause_of(error)))
}

/// The system's words for the error, without its number.
pub fn cause_of(error: &io::Error) -> String {
    let cause = error.to_string().to_lowercase();
    cause.split(" (os error").take(1).collect()
}

pub fn json_problem(path: &Path, error: &serde_json::Error) -> Problem {
    let cause = match without_position(error) {
        cause if cause == "recursion limit exceeded" => {
            "it is nested past the limit of 128 levels".to_owned()
        }
        cause if error.is_eof() => format!("it ends too soon ({cause})"),
        cause => cause,
    };
    Problem::bad_file(
        path,
        Some(error.line().max(1) as u32),
        format!("not valid JSON: {cause}"),
    )
}

pub fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause)
        .to_owned()
}

/// The path without `.` and `..`, so that one file has one name. Unlike `canonicalize`, the file need not exist.
pub fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in std::path::absolute(path)
        .unwrap_or(path.to_owned())
        .components()
    {
        if component == Component::ParentDir {
            tidy.pop();
        } else {
            tidy.push(component);
        }
    }
    tidy
}

/// The line, counted from 1, that holds this byte.
pub fn line_at(text: &str, offset: usize) -> u32 {
    1 + text
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count() as u32
}

/// Finds the lines of many offsets in one text without reading it again for each.
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        Lines {
            starts: std::iter::once(0)
                .chain(text.match_indices('\n').map(|(at, _)| at + 1))
                .collect(),
        }
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|start| *start <= offset) as u32
    }

    pub fn start_of(&self, line: u32) -> usize {
        self.starts[line as usize - 1]
    }
}
