//! `bad-text`: a value that was never meant to be read, such as `undefined`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::{Place, Problem, Rule, limits, words};
use crate::call::Timeline;
use crate::files::read::read_text;
use crate::host::protocol::PieceKind;
use crate::prompt::Text;
use crate::script::BlockName;

const BAD_WORDS: [&str; 4] = ["undefined", "null", "NaN", "None"];
/// How JavaScript, Ruby and Python print an object inside a string.
const DUMP_MARKS: [&str; 6] = ["[object ", "#<", "{:", "\"=>", " object at 0x", "{'"];

/// What the author wrote, to tell their "None of these" from a value's `None`. It is read only when that is in doubt.
pub struct Prose<'t> {
    timeline: &'t Timeline,
    texts: Option<HashMap<PathBuf, String>>,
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
            let sources = self
                .timeline
                .files
                .iter()
                .filter(|file| file.extension().is_none_or(|end| end != "md"));
            let sources = sources
                .filter_map(|file| Some((file.clone(), read_text(file, limits::SOURCE).ok()?)));
            sources
                .chain([(PathBuf::from("call.json"), self.timeline.script.to_json())])
                .collect()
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
    fn quotes(&mut self, word: &str, place: Option<&Place>) -> bool {
        let is_quoted = |text: &str| {
            ['"', '\'']
                .iter()
                .any(|quote| text.contains(&format!("{quote}{word}{quote}")))
        };
        let is_data = |file: &Path| file.extension().is_some_and(|end| end == "json");
        let texts = self.texts();
        let line = place.and_then(|place| {
            texts
                .get(&*place.file)?
                .lines()
                .nth(place.line.checked_sub(1)? as usize)
        });
        line.is_some_and(is_quoted)
            || texts
                .iter()
                .any(|(file, text)| is_data(file) && is_quoted(text))
    }

    fn wrote(&mut self, value: &str, at: usize, word: &str, place: Option<&Place>) -> bool {
        let (before, after) = (&value[..at], &value[at + word.len()..]);
        let start = before
            .trim_end()
            .rfind(char::is_whitespace)
            .map_or(0, |space| before.ceil_char_boundary(space + 1));
        let next = after
            .split_whitespace()
            .next()
            .filter(|next| next.contains(char::is_alphabetic));
        let end = next.map(|next| next.as_ptr().addr() - value.as_ptr().addr() + next.len());
        let with_the_last = before
            .contains(char::is_alphabetic)
            .then(|| &value[start..at + word.len()]);
        let mut phrases = with_the_last
            .into_iter()
            .chain(end.map(|end| &value[at..end]));
        if value == word {
            self.quotes(word, place)
        } else {
            phrases.any(|phrase| self.has_phrase(phrase))
        }
    }
}

pub fn find(block: &Text, name: BlockName, prose: &mut Prose) -> Vec<Problem> {
    let problems = block.spans.iter().filter_map(|span| {
        let value = &block.text[span.range.clone()];
        let message = match span.kind {
            PieceKind::Literal => return None,
            PieceKind::Nothing => {
                format!("a property that has no value printed as nothing in `{name}`")
            }
            PieceKind::Dump => format!("a value put `{}` into `{name}`", words::clip(value, 40)),
            PieceKind::Value | PieceKind::Memory => {
                let bad = bad_part(value, span.place.as_ref(), prose)?;
                format!("a value put `{}` into `{name}`", words::clip(bad, 40))
            }
        };
        let hint =
            "print the line only when the value is there, and print an object's fields one by one";
        Some(
            Problem::new(Rule::BadText, message)
                .hint(hint)
                .or_at(span.place.as_ref()),
        )
    });
    let mut problems: Vec<_> = problems.collect();
    problems.extend(super::leftovers::find(block, name, prose.timeline));
    problems
}

fn bad_part<'v>(value: &'v str, place: Option<&Place>, prose: &mut Prose) -> Option<&'v str> {
    if let Some(at) = DUMP_MARKS.iter().find_map(|mark| value.find(mark)) {
        return Some(&value[at..]);
    }
    let in_a_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut suspects = value
        .split(|character| !in_a_word(character))
        .filter(|word| BAD_WORDS.contains(word));
    suspects.find(|word| {
        !prose.wrote(
            value,
            word.as_ptr().addr() - value.as_ptr().addr(),
            word,
            place,
        )
    })
}
