//! A log's lines, one in memory at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::base::Problem;
use crate::base::limits::TRACE_LINE;
use crate::files::read::io_problem;

/// A line's number, and its text or what is wrong with it.
type Line<'a> = (u32, Result<&'a str, String>);

pub(super) struct Lines {
    file: BufReader<File>,
    line: Vec<u8>,
    number: u32,
    pub bytes_read: u64,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Lines, Problem> {
        if path.is_dir() {
            return Err(Problem::bad_file(
                path,
                None,
                "this is a folder, and a file is needed",
            ));
        }
        let unreadable = |error| io_problem(path, "cannot read it", &error);
        let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
        match encoding_rs::Encoding::for_bom(file.fill_buf().map_err(unreadable)?) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
                Err(Problem::bad_file(path, None, "the file is UTF-16 text")
                    .hint("save it as UTF-8"))
            }
            _ => Ok(Lines {
                file,
                line: Vec::new(),
                number: 0,
                bytes_read: 0,
            }),
        }
    }

    /// The next line that is not blank.
    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.line.clear();
            let length = self
                .file
                .by_ref()
                .take(TRACE_LINE.bytes as u64 + 1)
                .read_until(b'\n', &mut self.line)?;
            if length == 0 {
                return Ok(None);
            }
            self.number = self.number.saturating_add(1);
            self.bytes_read += length as u64;
            if length > TRACE_LINE.bytes && !self.line.ends_with(b"\n") {
                self.bytes_read += self.file.skip_until(b'\n')? as u64;
                return Ok(Some((
                    self.number,
                    Err(format!("the line is {}", TRACE_LINE.refusal())),
                )));
            }
            if !self.content().is_empty() {
                let text = str::from_utf8(self.content())
                    .map_err(|_| "the line is not UTF-8 text".to_owned());
                return Ok(Some((self.number, text)));
            }
        }
    }

    /// Logs that were joined can have a byte-order mark on any line.
    fn content(&self) -> &[u8] {
        self.line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&self.line)
            .trim_ascii_end()
    }
}
