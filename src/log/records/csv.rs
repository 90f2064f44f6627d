//! An export in CSV. Each row becomes a record whose keys are the header's names.

use heck::ToSnakeCase;
use serde_json::Value;

use super::{LogEntry, LogRecord, Unreadable, formats};
use crate::base::words::clip;
use crate::files::read::Lines;

/// The columns by which a header is known: Helicone's, and Langfuse's.
const TELLING_COLUMNS: [&[&str]; 2] = [&["request_body"], &["type", "input", "start_time"]];
const LONGEST_HEADER: usize = 1 << 16;

pub fn is_header(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(&line[..line.len().min(LONGEST_HEADER)]);
    let names: Vec<String> = line
        .split([',', ';', '\t'])
        .map(str::to_snake_case)
        .collect();
    let has = |column: &&str| names.iter().any(|name| name == column);
    TELLING_COLUMNS
        .iter()
        .any(|columns| columns.iter().all(has))
}

pub fn read(text: &str, visit: &mut dyn FnMut(LogEntry)) {
    let lines = Lines::of(text);
    // A spreadsheet may put a title, or a line that names the separator, above the header.
    let above = text
        .split_inclusive('\n')
        .take_while(|line| !is_header(line.as_bytes()));
    let header_at: usize = above.map(str::len).sum();
    let text = &text[header_at..];
    // A spreadsheet saves with the separator of its user's country.
    let separator = text.bytes().find(|byte| b",;\t".contains(byte));
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator.unwrap_or(b','))
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let header = reader.headers().cloned().unwrap_or_default();
    let names: Vec<String> = header.iter().map(str::to_snake_case).collect();
    // Text that is read flexibly has no errors: the reader only fails on bytes and on rows of uneven length.
    for row in reader.records().flatten() {
        if row.iter().all(str::is_empty) {
            continue;
        }
        // A row's position may be that of the line end before it.
        let start = row
            .position()
            .map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[start..].trim_start().len();
        visit(LogEntry {
            line: lines.line_at(header_at + start),
            record: read_row(&names, &row),
        });
    }
}

fn read_row(names: &[String], row: &csv::StringRecord) -> Result<LogRecord, Unreadable> {
    if row.len() != names.len() {
        let (cells, columns) = (row.len(), names.len());
        let cause = format!("the row has {cells} cells, and the header has {columns}");
        return Err(Unreadable::Broken(cause));
    }
    let mut fields = serde_json::Map::new();
    for (name, cell) in names.iter().zip(row) {
        if name.ends_with("_tokens") && is_formatted_number(cell) {
            let (name, cell) = (clip(name, 40), clip(cell, 40));
            let cause = format!("`{name}` must be plain digits, such as 1200, and is `{cell}`");
            return Err(Unreadable::Broken(cause));
        }
        if !cell.is_empty() {
            fields.insert(name.clone(), cell.into());
        }
    }
    formats::read(Value::Object(fields))
}

/// A spreadsheet's `1.000` is one or a thousand, depending on its user's country. A data frame's `1200.0` is plain.
fn is_formatted_number(cell: &str) -> bool {
    let whole = cell.strip_suffix(".0").unwrap_or(cell);
    cell.contains(char::is_numeric) && whole.parse::<i64>().is_err()
}
