//! `bad-text`: a value that was never meant to be read, such as `undefined` or `[object Object]`.
//!
//! Hosts say which parts of a block are values, so the author's own words are never suspect. But a
//! value may itself be the author's sentence, such as "None of these", chosen by a helper. So a
//! suspect word passes if the agent's files have it in the same phrase.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use super::leftovers::{entities, placeholders};
use super::source::source_of_text;
use crate::base::{Place, Problem, Rule, limits, words};
use crate::files::read::read_text;
use crate::script::BlockName;
use crate::timeline::{PieceKind, Text, Timeline};

/// A page that is full of placeholders is one fault, and each is looked for in the files.
const MOST_PLACEHOLDERS: usize = 10;
const BAD_WORDS: [&str; 4] = ["undefined", "null", "NaN", "None"];
/// How JavaScript, Ruby and Python print an object inside a string.
const DUMP_MARKS: [&str; 6] = ["[object ", "#<", "{:", "\"=>", " object at 0x", "{'"];

pub fn find(block: &Text, name: BlockName, prose: &mut Prose) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut report = |message: String, hint: &str, place: Option<&Place>| {
        problems.push(Problem::new(Rule::BadText, message).hint(hint).or_at(place));
    };
    for span in &block.spans {
        let value = &block.text[span.range.clone()];
        let put_in = |bad: &str| format!("a value put `{}` into `{name}`", words::clip(bad, 40));
        let message = match span.kind {
            // The author's own words are there on purpose.
            PieceKind::Literal => continue,
            PieceKind::Nothing => Some(format!(
                "a property that has no value printed as nothing in `{name}`"
            )),
            PieceKind::Dump => Some(put_in(value)),
            PieceKind::Value | PieceKind::Memory => {
                bad_part(value, span.place.as_ref(), prose).map(put_in)
            }
        };
        if let Some(message) = message {
            let hint = "print the line only when the value is there, and print an object's fields one by one";
            report(message, hint, span.place.as_ref());
        }
        if let Some(entity) = entities(value).next().map(|found| found.as_str()) {
            let message = format!("a value put the HTML entity `{entity}` into `{name}`");
            let hint = "a prompt is no web page, so turn off the escaping where the value is made";
            report(message, hint, span.place.as_ref());
        }
    }
    for found in placeholders(&block.text).take(MOST_PLACEHOLDERS) {
        let mut spans = block.spans_in(found.range()).iter();
        let mapped = spans.find_map(|span| span.place.clone());
        let place = mapped.or_else(|| source_of_text(found.as_str(), prose.timeline));
        let shown = words::clip(found.as_str(), 40);
        let message = format!("the placeholder `{shown}` in `{name}` was never filled in");
        let hint = "fill it in or leave its line out. If the model is meant to read it, put it between backticks";
        report(message, hint, place.as_ref());
    }
    problems
}

fn bad_part<'v>(value: &'v str, place: Option<&Place>, prose: &mut Prose) -> Option<&'v str> {
    if let Some(start) = DUMP_MARKS.iter().find_map(|mark| value.find(mark)) {
        return Some(&value[start..]);
    }
    let is_between_words = |character: char| !character.is_alphanumeric() && character != '_';
    for word in value
        .split(is_between_words)
        .filter(|word| BAD_WORDS.contains(word))
    {
        let is_meant = if word == value {
            prose.has_in_quotes(word, place)
        } else {
            let phrases = phrases_around(value, words::range_in(value, word));
            phrases.into_iter().any(|phrase| prose.has_phrase(phrase))
        };
        if !is_meant {
            return Some(word);
        }
    }
    None
}

/// The word with the one before it, and with the one after it, where there are such words.
fn phrases_around(text: &str, word: Range<usize>) -> Vec<&str> {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let mut phrases = Vec::new();
    if before.contains(char::is_alphabetic)
        && let Some(previous) = before.split_whitespace().next_back()
    {
        phrases.push(&text[words::range_in(text, previous).start..word.end]);
    }
    if let Some(next) = after.split_whitespace().next()
        && next.contains(char::is_alphabetic)
    {
        phrases.push(&text[word.start..words::range_in(text, next).end]);
    }
    phrases
}

/// What the author wrote in the agent's files and in the call. They are read only once a word is in doubt.
pub struct Prose<'t> {
    timeline: &'t Timeline,
    texts: Option<HashMap<PathBuf, String>>,
    /// The phrases that have been looked for, as the same ones come up at step after step.
    phrases: HashMap<String, bool>,
}

impl<'t> Prose<'t> {
    pub fn of(timeline: &'t Timeline) -> Self {
        Prose {
            timeline,
            texts: None,
            phrases: HashMap::new(),
        }
    }

    fn texts(&mut self) -> &HashMap<PathBuf, String> {
        self.texts.get_or_insert_with(|| {
            let mut texts = HashMap::from([("call.json".into(), self.timeline.script.to_json())]);
            for file in &self.timeline.files {
                // No value comes from the knowledge page, and its length would excuse too much.
                let is_page = file.extension().is_some_and(|ending| ending == "md");
                if !is_page && let Ok(text) = read_text(file, limits::SOURCE) {
                    texts.insert(file.clone(), text);
                }
            }
            texts
        })
    }

    fn has_phrase(&mut self, phrase: &str) -> bool {
        if let Some(known) = self.phrases.get(phrase) {
            return *known;
        }
        let found = self.texts().values().any(|text| text.contains(phrase));
        self.phrases.insert(phrase.to_owned(), found);
        found
    }

    /// The word stands in quotes in a data file, or on the very line that printed it.
    fn has_in_quotes(&mut self, word: &str, place: Option<&Place>) -> bool {
        let is_quoted_in = |text: &str| {
            text.contains(&format!("\"{word}\"")) || text.contains(&format!("'{word}'"))
        };
        self.texts().iter().any(|(file, text)| {
            if file.extension().is_some_and(|ending| ending == "json") {
                return is_quoted_in(text);
            }
            let place = place.filter(|place| *place.file == **file);
            let line =
                place.and_then(|place| text.lines().nth(place.line.checked_sub(1)? as usize));
            line.is_some_and(is_quoted_in)
        })
    }
}
