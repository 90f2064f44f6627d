//! Finds the author's line for each piece of a prompt, by matching the project's own strings against it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::agent::host::protocol::Literal;
use crate::base::{Place, limits};
use crate::files::read::read_text;
use crate::timeline::{PieceKind, Span, Text};

/// A shorter piece would be found by chance.
const FEWEST_CHARACTERS: usize = 8;
/// The files whose every line is the author's text. Data files may hold anybody's.
const TEMPLATE_ENDINGS: [&str; 8] = [
    "md", "txt", "jinja", "jinja2", "j2", "prompt", "yaml", "yml",
];

/// The pieces of the project's strings and templates that lie between placeholders.
#[derive(Default)]
pub struct Literals {
    pieces: Vec<(String, Place)>,
    /// Made when it is needed, and again once there are more pieces.
    automaton: Option<AhoCorasick>,
}

/// Gives texts their spans.
pub struct Matcher<'l> {
    pieces: &'l [(String, Place)],
    automaton: Option<&'l AhoCorasick>,
}

impl Literals {
    /// `files` are those that the app has just read.
    pub fn add(&mut self, in_code: Vec<Literal>, files: &[PathBuf]) {
        for Literal { file, line, text } in in_code {
            self.add_line(&text, Place { file, line });
        }
        for file in files.iter().filter(|file| is_a_template(file)) {
            let text = read_text(file, limits::KNOWLEDGE).unwrap_or_default();
            let file: Arc<Path> = file.as_path().into();
            for (line, text) in (1..).zip(text.lines()) {
                self.add_line(
                    text,
                    Place {
                        file: file.clone(),
                        line,
                    },
                );
            }
        }
    }

    fn add_line(&mut self, line: &str, place: Place) {
        // The line is tried whole too, as braces may be only text.
        let between_placeholders = line
            .split(['{', '}'])
            .filter(|piece| piece.len() < line.len());
        for piece in between_placeholders.chain([line]).map(str::trim) {
            if piece.chars().count() >= FEWEST_CHARACTERS {
                self.pieces.push((piece.to_owned(), place.clone()));
                self.automaton = None;
            }
        }
    }

    pub fn matcher(&mut self) -> Matcher<'_> {
        if self.automaton.is_none() {
            let mut builder = AhoCorasick::builder();
            let pieces = self.pieces.iter().map(|(piece, _)| piece);
            self.automaton = builder
                .match_kind(MatchKind::LeftmostLongest)
                .build(pieces)
                .ok();
        }
        Matcher {
            pieces: &self.pieces,
            automaton: self.automaton.as_ref(),
        }
    }
}

impl Matcher<'_> {
    /// What matches nothing is a value, or the framework's own text, and has no line.
    pub fn map(&self, text: Arc<str>) -> Text {
        let mut spans = Vec::new();
        let mut end = 0;
        let add_gap = |spans: &mut Vec<Span>, gap: std::ops::Range<usize>| {
            let words = text[gap.clone()].trim();
            if !words.is_empty() {
                spans.push(Span {
                    range: crate::base::words::range_in(&text, words),
                    kind: PieceKind::Value,
                    place: None,
                });
            }
        };
        for found in self
            .automaton
            .into_iter()
            .flat_map(|automaton| automaton.find_iter(&*text))
        {
            add_gap(&mut spans, end..found.start());
            let place = self.pieces[found.pattern().as_usize()].1.clone();
            spans.push(Span {
                range: found.range(),
                kind: PieceKind::Literal,
                place: Some(place),
            });
            end = found.end();
        }
        add_gap(&mut spans, end..text.len());
        Text { text, spans }
    }
}

fn is_a_template(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    TEMPLATE_ENDINGS.iter().any(|known| ending == *known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_gets_its_line_and_what_is_filled_in_is_a_value() {
        let literal = |line, text: &str| Literal {
            file: Path::new("agent.py").into(),
            line,
            text: text.to_owned(),
        };
        let mut literals = Literals::default();
        let lines = vec![
            literal(3, "  You serve {name} at the desk."),
            literal(4, "You serve"),
            literal(9, "Be brief, always."),
        ];
        literals.add(lines, &[]);
        let text = literals
            .matcher()
            .map("You serve Ana Rao at the desk.\nBe brief, always.".into());
        let spans = text.spans.iter().map(|span| {
            (
                &text.text[span.range.clone()],
                span.place.as_ref().map(|place| place.line),
            )
        });
        let expected = [
            ("You serve", Some(3)),
            ("Ana Rao", None),
            ("at the desk.", Some(3)),
            ("Be brief, always.", Some(9)),
        ];
        assert_eq!(spans.collect::<Vec<_>>(), expected);
    }
}
