//! JSON Lines, read with one line in memory at a time.

use std::io::{self, BufRead, Read};

use serde::de::IgnoredAny;

use super::file::{Bookmark, Unfinished, without_mark};
use super::{LogEntry, Unreadable, document, formats};
use crate::base::limits::TRACE_LINE;
use crate::files::read::without_position;

pub fn read(
    mut reader: impl BufRead,
    mut at: Bookmark,
    unfinished: Unfinished,
    visit: &mut dyn FnMut(LogEntry),
) -> io::Result<Bookmark> {
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        let most = TRACE_LINE.bytes as u64 + 1;
        let mut length = reader.by_ref().take(most).read_until(b'\n', &mut bytes)?;
        if length == 0 {
            return Ok(at);
        }
        let line = at.lines.saturating_add(1);
        let has_end = bytes.ends_with(b"\n");
        let is_too_long = length > TRACE_LINE.bytes && !has_end;
        if is_too_long {
            length += reader.skip_until(b'\n')?;
            let cause = format!("the line is {}", TRACE_LINE.refusal());
            visit(LogEntry {
                line,
                record: Err(Unreadable::Broken(cause)),
            });
        } else if !has_end
            && unfinished == Unfinished::Await
            && serde_json::from_slice::<IgnoredAny>(without_mark(&bytes)).is_err()
        {
            return Ok(at);
        } else {
            // Logs that were joined can have a byte-order mark on any line.
            read_line(line, without_mark(&bytes).trim_ascii_end(), visit);
        }
        at.bytes += length as u64;
        if has_end || is_too_long {
            at.lines = line;
        }
    }
}

fn read_line(line: u32, bytes: &[u8], visit: &mut dyn FnMut(LogEntry)) {
    if bytes.is_empty() {
        return;
    }
    let record = match str::from_utf8(bytes) {
        Err(_) => Err(Unreadable::Unknown("the line is not UTF-8 text".to_owned())),
        Ok(text) => match serde_json::from_str(text) {
            Err(error) => Err(Unreadable::Unknown(why_not_json(&error))),
            Ok(value) if formats::is_bundle(&value) => {
                let mut is_empty = true;
                document::read_bundle(text, &|_| line, &mut |entry| {
                    is_empty = false;
                    visit(entry);
                });
                if !(is_empty && value.is_array()) {
                    return;
                }
                Err(Unreadable::Unknown("the list holds no request".to_owned()))
            }
            Ok(value) => formats::read(value),
        },
    };
    visit(LogEntry { line, record });
}

/// Whether the line is one record of a known format.
pub fn is_record(line: &[u8]) -> bool {
    let record = serde_json::from_slice(without_mark(line)).map(formats::read);
    matches!(record, Ok(Ok(_) | Err(Unreadable::Broken(_))))
}

pub fn why_not_json(error: &serde_json::Error) -> String {
    let cause = without_position(error);
    if cause == "recursion limit exceeded" {
        "the JSON is nested over the limit of 128 deep".to_owned()
    } else if error.is_eof() {
        "the line ends before its JSON does".to_owned()
    } else {
        format!("this is not JSON: {cause} at column {}", error.column())
    }
}
