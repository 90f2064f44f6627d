//! What templates and serialisers leave behind, for `bad-text` in a composed block and in a captured request alike.

mod encodings;
mod templates;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use encodings::entities;
pub use templates::placeholders;

/// Of each sort in one text, this many are looked at.
const MOST_LOOKED_AT: usize = 16;
/// A longer result is a document, a page or a file, which may have anything in it.
const LONGEST_ANSWER: usize = 1000;
/// It takes this many dumps, or entities, to blame the tool for such a result.
const DUMPS_IN_A_DOCUMENT: usize = 3;
const ENTITIES_IN_A_DOCUMENT: usize = MOST_LOOKED_AT;
const SIGNS_OF_CODE: [&str; 8] = [
    "```",
    ";\n",
    "=>",
    " = ",
    "def ",
    "Traceback",
    "Error",
    "error",
];

/// Who wrote a text, which decides what may be meant in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    App,
    Tool,
    /// A user may type anything, so only what the app did to it counts.
    User,
}

/// A sort of text that was never meant to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    /// A placeholder, or `undefined`.
    Unfilled,
    Dump,
    Entities,
    Escapes,
    Base64,
}

impl Flaw {
    /// The text without this flaw, where it can be told what that would be.
    pub fn mend(self, text: &str) -> Option<String> {
        match self {
            Flaw::Unfilled | Flaw::Dump => None,
            Flaw::Entities => Some(encodings::without_entities(text)),
            Flaw::Escapes => Some(encodings::without_escapes(text)),
            Flaw::Base64 => Some(encodings::without_base64(text)),
        }
    }
}

/// The first few flaws of each sort, in the order of the text.
pub fn flaws_in(text: &str, author: Author) -> Vec<(Flaw, Range<usize>)> {
    let mut found = Vec::new();
    let mut add = |flaw: Flaw, fewest: usize, ranges: &mut dyn Iterator<Item = Range<usize>>| {
        let ranges = Vec::from_iter(ranges.take(MOST_LOOKED_AT));
        if ranges.len() >= fewest {
            found.extend(ranges.into_iter().map(|range| (flaw, range)));
        }
    };
    add(
        Flaw::Escapes,
        1,
        &mut encodings::escapes_in_bulk(text).into_iter(),
    );
    add(Flaw::Base64, 1, &mut encodings::base64(text).into_iter());
    let mut entities = entities(text).map(|found| found.range());
    let is_code = || SIGNS_OF_CODE.iter().any(|sign| text.contains(sign));
    match author {
        Author::User => {
            let mut done_to_it = entities.filter(|entity| encodings::is_in_a_word(text, entity));
            if !encodings::speaks_of_entities(text) {
                add(Flaw::Entities, 1, &mut done_to_it);
            }
        }
        Author::Tool if text.len() > LONGEST_ANSWER || is_code() => {
            add(Flaw::Entities, ENTITIES_IN_A_DOCUMENT, &mut entities);
            if !text.contains("Traceback") {
                let fewest = if text.len() > LONGEST_ANSWER {
                    DUMPS_IN_A_DOCUMENT
                } else {
                    1
                };
                add(Flaw::Dump, fewest, &mut templates::dumps(text));
            }
        }
        Author::App | Author::Tool => {
            add(Flaw::Entities, 1, &mut entities);
            add(Flaw::Dump, 1, &mut templates::dumps(text));
            add(
                Flaw::Unfilled,
                1,
                &mut placeholders(text).map(|found| found.range()),
            );
            add(Flaw::Unfilled, 1, &mut templates::undefined_values(text));
        }
    }
    found.sort_by_key(|(_, range)| range.start);
    found
}

fn pattern(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("the pattern is valid")
}
