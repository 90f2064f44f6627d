//! Opens a log, and tells from its first lines how to cut it into records.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::lines::{Bookmark, Unfinished, without_mark};
use super::{LogEntry, csv, document, lines, yaml};
use crate::base::Problem;
use crate::base::limits::{TRACE_DOCUMENT, TRACE_LINE};
use crate::files::read::{io_problem, open, text_of};

const GZIP_START: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 1 << 16;
/// A spreadsheet may have a title and some notes above its header.
const MOST_LINES_IN_HEAD: usize = 10;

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
    let unreadable = |error| io_problem(path, "cannot read it", &error);
    let mut file = open(path)?;
    if from.bytes > 0 {
        file.seek(SeekFrom::Start(from.bytes)).map_err(unreadable)?;
    }
    let bytes_read = Cell::new(from.bytes);
    let mut file = BufReader::with_capacity(BUFFER_BYTES, Counted(file, &bytes_read));
    let visit = &mut |entry| visit(entry, bytes_read.get());
    if from.bytes > 0 {
        return lines::read(with_line_feeds(file), from, unfinished, visit)
            .map(Some)
            .map_err(unreadable);
    }

    let start = file.fill_buf().map_err(unreadable)?;
    let is_packed = start.starts_with(&GZIP_START);
    // A bookmark counts the bytes of the text, so it fits only a file that holds them as they are.
    let can_go_on = start.starts_with(b"{");
    let unpacked: Box<dyn Read> = if is_packed {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .build(unpacked);
    let mut reader = with_line_feeds(BufReader::with_capacity(BUFFER_BYTES, text));
    let (head, syntax) = read_head(&mut reader).map_err(unreadable)?;
    let reader = Cursor::new(head).chain(reader);
    match syntax {
        Syntax::Lines => {
            let end = lines::read(reader, from, unfinished, visit).map_err(unreadable)?;
            return Ok(can_go_on.then_some(end));
        }
        Syntax::Document => document::read(path, &text_of(path, reader, TRACE_DOCUMENT)?, visit)?,
        Syntax::Yaml => yaml::read(path, &text_of(path, reader, TRACE_DOCUMENT)?, visit)?,
        Syntax::Csv => csv::read(&text_of(path, reader, TRACE_DOCUMENT)?, visit),
    }
    Ok(None)
}

/// Reads as many lines as it takes to tell the syntax, and returns them with it.
///
/// Whatever is not plainly something else is JSON Lines, so that one bad first line does not hide the rest.
fn read_head(reader: &mut impl BufRead) -> io::Result<(Vec<u8>, Syntax)> {
    let mut reader = reader.take(TRACE_DOCUMENT.bytes as u64 + 1);
    let mut head = Vec::new();
    let first = next_line(&mut reader, &mut head)?;
    let first = first.trim_ascii();
    let syntax = if first.starts_with(b"[") || first.starts_with(b"{") {
        syntax_of_json(first, &next_line(&mut reader, &mut head)?)
    } else if yaml::starts_cassette(first) {
        Syntax::Yaml
    } else if csv::is_header(first) || reaches_csv_header(&mut reader, &mut head)? {
        Syntax::Csv
    } else {
        Syntax::Lines
    };
    Ok((head, syntax))
}

/// The next line that says anything, or an empty one at the end. All that is read is added to `head`.
fn next_line(reader: &mut impl BufRead, head: &mut Vec<u8>) -> io::Result<Vec<u8>> {
    loop {
        let start = head.len();
        if reader.read_until(b'\n', head)? == 0 {
            return Ok(Vec::new());
        }
        let line = without_mark(&head[start..]);
        let trimmed = line.trim_ascii();
        if !trimmed.is_empty() && !trimmed.starts_with(b"#") && trimmed != b"---" {
            return Ok(line.to_vec());
        }
    }
}

fn reaches_csv_header(reader: &mut impl BufRead, head: &mut Vec<u8>) -> io::Result<bool> {
    for _ in 1..MOST_LINES_IN_HEAD {
        let line = next_line(reader, head)?;
        // A JSON record may have the header's names among its keys.
        if line.starts_with(b"{") {
            break;
        }
        if csv::is_header(&line) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn syntax_of_json(first: &[u8], second: &[u8]) -> Syntax {
    let goes_on = matches!(first.last(), Some(b'[' | b'{' | b','));
    // An object that starts at the next line's margin is a record of its own, so the first was only cut short.
    let is_cut_record = first.starts_with(b"{") && second.starts_with(b"{");
    // A whole export on one line may be as large as any other document.
    let is_one_long_line = second.is_empty() && first.len() > TRACE_LINE.bytes;
    if (goes_on && !is_cut_record) || is_one_long_line {
        Syntax::Document
    } else {
        Syntax::Lines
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

fn with_line_feeds(reader: impl BufRead) -> impl BufRead {
    BufReader::with_capacity(BUFFER_BYTES, LineFeeds(reader))
}

/// Turns each CR that ends a line by itself into LF. The length stays the same, so a [`Bookmark`] still fits the file.
struct LineFeeds<R>(R);

impl<R: BufRead> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let bytes = &mut buffer[..length];
        let returns: Vec<usize> = memchr::memchr_iter(b'\r', bytes).collect();
        for at in returns {
            let next = match bytes.get(at + 1) {
                Some(next) => Some(next),
                None => self.0.fill_buf()?.first(),
            };
            if next != Some(&b'\n') {
                bytes[at] = b'\n';
            }
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_return_becomes_a_line_feed_wherever_the_bytes_are_split() {
        let text = b"a\rb\r\n\r\rc\r";
        for at in 0..text.len() {
            let (before, after) = text.split_at(at);
            let read = io::read_to_string(with_line_feeds(before.chain(after)));
            assert_eq!(read.unwrap(), "a\nb\r\n\n\nc\n", "split at {at}");
        }
    }
}
