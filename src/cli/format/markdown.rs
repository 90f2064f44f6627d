//! A comment for a pull request.
//!
//! Users' text goes into it only as HTML with every character that Markdown acts on escaped, so no
//! backtick, tag or mention in a prompt is ever more than text.

use crate::base::diff::LineChange;
use crate::base::{Problem, words};
use crate::diff::changes::{Change, marked_lines};

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for the closing lines.
const LONGEST_COMMENT: usize = 62_000;
/// One long change must not crowd out the others.
const LONGEST_QUOTE: usize = 4_000;

/// Takes paragraphs until it is full, and then only counts them.
#[derive(Default)]
pub struct Comment {
    text: String,
    left_out: usize,
}

impl Comment {
    pub fn add(&mut self, paragraph: &str) {
        if self.fits(paragraph) {
            self.text += paragraph;
            self.text += "\n\n";
        } else {
            self.left_out += 1;
        }
    }

    /// Adds paragraphs that show only once the reader asks.
    pub fn add_folded(&mut self, summary: &str, paragraphs: impl Iterator<Item = String>) {
        let opening = format!("<details><summary>{summary}</summary>");
        if !self.fits(&opening) {
            self.left_out += paragraphs.count();
            return;
        }
        self.add(&opening);
        for paragraph in paragraphs {
            self.add(&paragraph);
        }
        self.text += "</details>\n\n";
    }

    /// `command` is what prints all that did not fit.
    pub fn finish(self, command: &str) -> String {
        match self.left_out {
            0 => self.text.trim_end().to_owned(),
            count => format!(
                "{}{} did not fit in a comment. `{command}` prints all.",
                self.text,
                words::counted(count, "more item")
            ),
        }
    }

    fn fits(&self, paragraph: &str) -> bool {
        self.text.len() + paragraph.len() <= LONGEST_COMMENT
    }
}

/// The text as a name or a phrase in a sentence.
pub fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(&words::clip(text, 400)))
}

/// The change's lines, with the changed words struck out or underlined.
pub fn quoted_change(change: &Change) -> String {
    let mut html = String::new();
    let mut room = LONGEST_QUOTE;
    for line in marked_lines(change) {
        let tag = if line.change == LineChange::Removed {
            "del"
        } else {
            "ins"
        };
        html += &format!("{} ", line.sign());
        for (text, is_changed) in &line.stretches {
            let shown = escaped(&text[..text.floor_char_boundary(room)]);
            html += &if *is_changed {
                format!("<{tag}>{shown}</{tag}>")
            } else {
                shown
            };
            room = room.saturating_sub(text.len());
        }
        room = room.saturating_sub(1);
        if room == 0 {
            html += "… (cut short)\n";
            break;
        }
        html.push('\n');
    }
    format!("<pre>\n{html}</pre>")
}

pub fn quoted_problem(problem: &Problem, context: Option<&str>) -> String {
    let context = context
        .map(|context| format!(", in {}", escaped(context)))
        .unwrap_or_default();
    let place = problem
        .location()
        .map(|place| format!(" at {}", code(&place)));
    let hint = problem.hint.as_ref().map(|hint| format!("\nhint: {hint}"));
    let text = problem.message.clone() + &hint.unwrap_or_default();
    let text = escaped(&text[..text.floor_char_boundary(LONGEST_QUOTE)]);
    format!(
        "**{}** `{}`{}{context}\n\n<pre>\n{text}\n</pre>",
        problem.severity,
        problem.rule,
        place.unwrap_or_default()
    )
}

pub fn escaped(text: &str) -> String {
    let mut html = String::new();
    for character in words::printable(text).chars() {
        match character {
            '&' => html += "&amp;",
            '<' => html += "&lt;",
            '>' => html += "&gt;",
            '`' | '*' | '_' | '~' | '[' | ']' | '|' | '\\' | '@' | '#' | '$' | '\n' => {
                html += &format!("&#{};", u32::from(character))
            }
            _ => html.push(character),
        }
    }
    html
}
