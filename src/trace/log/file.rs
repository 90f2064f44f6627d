//! Opens a log, and tells from its first lines how to cut it into records.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::{LogEntry, csv, document, lines, yaml};
use crate::base::Problem;
use crate::base::limits::{TRACE_DOCUMENT, TRACE_LINE};
use crate::files::read::{io_problem, line_at};

const GZIP_START: [u8; 2] = [0x1f, 0x8b];
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How far a file of JSON Lines has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bookmark {
    pub bytes: u64,
    pub lines: u32,
}

/// What to do with a last line that is not whole.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    Report,
    /// The log is still being written.
    Await,
}

enum Syntax {
    Lines,
    Document,
    Yaml,
    Csv,
}

/// Hands each entry after the bookmark to `visit`, with the bytes of the file that have been read.
///
/// Returns where to go on from once the file has grown, or None for a file that must be read from its start.
pub fn read(
    path: &Path,
    from: Bookmark,
    unfinished: Unfinished,
    visit: &mut dyn FnMut(LogEntry, u64),
) -> Result<Option<Bookmark>, Problem> {
    let refuse = |message: &str| Problem::bad_file(path, None, message);
    let unreadable = |error| io_problem(path, "cannot read it", &error);
    if path.is_dir() {
        return Err(refuse("this is a folder, and a file is needed"));
    }
    let mut file = File::open(path).map_err(unreadable)?;
    if from.bytes > 0 {
        file.seek(SeekFrom::Start(from.bytes)).map_err(unreadable)?;
    }
    let bytes_read = Cell::new(from.bytes);
    let mut file = BufReader::with_capacity(1 << 16, Counted(file, &bytes_read));
    let visit = &mut |entry| visit(entry, bytes_read.get());
    if from.bytes > 0 {
        return lines::read(file, from, unfinished, visit)
            .map(Some)
            .map_err(unreadable);
    }

    let is_packed = file
        .fill_buf()
        .map_err(unreadable)?
        .starts_with(&GZIP_START);
    let mut reader: Box<dyn BufRead> = match is_packed {
        true => Box::new(BufReader::new(MultiGzDecoder::new(file))),
        false => Box::new(file),
    };
    let (head, syntax) = read_head(&mut reader).map_err(unreadable)?;
    if encoding_rs::Encoding::for_bom(&head).is_some_and(|(found, _)| found != encoding_rs::UTF_8) {
        return Err(refuse("the file is UTF-16 text").hint("save it as UTF-8"));
    }
    let reader = Cursor::new(head).chain(reader);
    match syntax {
        Syntax::Lines => {
            let end = lines::read(reader, from, unfinished, visit).map_err(unreadable)?;
            return Ok((!is_packed).then_some(end));
        }
        Syntax::Document => document::read(path, &whole_text(path, reader)?, visit)?,
        Syntax::Yaml => yaml::read(path, &whole_text(path, reader)?, visit)?,
        Syntax::Csv => csv::read(&whole_text(path, reader)?, visit),
    }
    Ok(None)
}

/// Reads as far as the second line that says anything.
fn read_head(reader: &mut impl BufRead) -> io::Result<(Vec<u8>, Syntax)> {
    let mut reader = reader.take(TRACE_DOCUMENT.bytes as u64 + 1);
    let mut head = Vec::new();
    let mut telling = Vec::new();
    while telling.len() < 2 {
        let start = head.len();
        if reader.read_until(b'\n', &mut head)? == 0 {
            break;
        }
        let line = without_mark(&head[start..]).trim_ascii();
        if !line.is_empty() && !line.starts_with(b"#") && line != b"---" {
            telling.push(start..head.len());
        }
    }
    let line = |index: usize| match telling.get(index) {
        Some(range) => without_mark(&head[range.clone()]),
        None => &[],
    };
    let syntax = syntax_of(line(0).trim_ascii(), line(1));
    Ok((head, syntax))
}

/// Whatever is not plainly something else is JSON Lines, so that one bad first line does not hide the rest.
fn syntax_of(first: &[u8], second: &[u8]) -> Syntax {
    let goes_on = matches!(first.last(), Some(b'[' | b'{' | b','));
    match first.first() {
        Some(b'[') if goes_on => Syntax::Document,
        Some(b'{') if goes_on && !second.starts_with(b"{") => Syntax::Document,
        // A whole export on one line may be as large as any other document.
        Some(b'[' | b'{') if second.is_empty() && first.len() > TRACE_LINE.bytes => {
            Syntax::Document
        }
        Some(b'[' | b'{') => Syntax::Lines,
        _ if yaml::starts_cassette(first) => Syntax::Yaml,
        _ if csv::is_header(first) || (!second.starts_with(b"{") && csv::is_header(second)) => {
            Syntax::Csv
        }
        _ => Syntax::Lines,
    }
}

pub fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(line)
}

fn whole_text(path: &Path, reader: impl Read) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    reader
        .take(TRACE_DOCUMENT.bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| io_problem(path, "cannot read it", &error))?;
    if bytes.len() > TRACE_DOCUMENT.bytes {
        let message = format!("the file is {}", TRACE_DOCUMENT.refusal());
        return Err(Problem::bad_file(path, None, message)
            .hint("split it, or write one request a line: JSON Lines may have any length"));
    }
    match String::from_utf8(bytes) {
        Ok(mut text) => {
            if text.starts_with(BYTE_ORDER_MARK) {
                text.remove(0);
            }
            Ok(text)
        }
        Err(error) => {
            let good =
                String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
            let line = line_at(&good, good.len());
            Err(
                Problem::bad_file(path, Some(line), "the file is not UTF-8 text")
                    .hint("save it as UTF-8"),
            )
        }
    }
}

/// Counts the bytes that come from the disk, which for a packed file are not those of its text.
struct Counted<'a>(File, &'a Cell<u64>);

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.set(self.1.get() + length as u64);
        Ok(length)
    }
}
