//! JSON Lines, read with one line in memory at a time.

use std::io::{self, BufRead, Read};

use serde::de::IgnoredAny;

use super::{LogEntry, Unreadable, document, formats};
use crate::base::limits::TRACE_LINE;

const BYTE_ORDER_MARK: &str = "\u{feff}";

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
            Err(error) => Err(Unreadable::Unknown(document::why_not_json(&error))),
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

pub fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(line)
}
