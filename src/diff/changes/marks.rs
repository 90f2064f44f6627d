//! A change's lines with the changed words marked, for any front end to style.

use super::Change;
use crate::base::diff::{DiffLine, LineChange, diff};

/// The characters that are kept on each side of a changed word in a long line.
const CONTEXT: usize = 80;

/// One line of a change, as it is printed.
pub struct MarkedLine {
    pub change: LineChange,
    /// The line in stretches, each with whether it is a changed one.
    pub stretches: Vec<(String, bool)>,
}

pub fn marked_lines(change: &Change) -> Vec<MarkedLine> {
    let lines = diff(&change.before, &change.after).into_iter().map(|line| {
        let text = match line.change {
            LineChange::Removed => &change.before,
            _ => &change.after,
        };
        MarkedLine {
            change: line.change,
            stretches: stretches(text, &line),
        }
    });
    lines.collect()
}

impl MarkedLine {
    pub fn sign(&self) -> char {
        match self.change {
            LineChange::Removed => '-',
            LineChange::Added => '+',
            LineChange::Same => ' ',
        }
    }

    pub fn text(&self) -> String {
        self.stretches
            .iter()
            .map(|(text, _)| text.as_str())
            .collect()
    }
}

fn stretches(text: &str, line: &DiffLine) -> Vec<(String, bool)> {
    if line.range.is_empty() {
        return vec![("(a blank line)".to_owned(), false)];
    }
    if line.words.is_empty() {
        return vec![(text[line.range.clone()].to_owned(), false)];
    }
    let mut stretches = Vec::new();
    let mut start = line.range.start;
    for word in &line.words {
        stretches.push((shortened(&text[start..word.start]), false));
        stretches.push((text[word.clone()].to_owned(), true));
        start = word.end;
    }
    stretches.push((shortened(&text[start..line.range.end]), false));
    stretches
}

/// Text that did not change, without its middle if it is long.
fn shortened(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= 3 * CONTEXT {
        return text.to_owned();
    }
    let start = String::from_iter(&characters[..CONTEXT]);
    let end = String::from_iter(&characters[characters.len() - CONTEXT..]);
    format!("{start} … {end}")
}
