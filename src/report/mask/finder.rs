//! Finds the personal values that a call holds, however a text writes them.
//!
//! The shorter a value is, the more likely it is to turn up by chance, so the more exactly it must fit.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, BuildError};

use super::folded::{Folded, Keep};
use super::glyphs::{Glyph, readings};

/// A value with fewer letters and digits than this is everywhere in ordinary prose.
const DISTINCTIVE: usize = 3;
/// From this many, it is found inside a longer word too.
const INSIDE_WORDS: usize = 5;
/// From this many, no run of other words spells it by chance.
const UNMISTAKABLE: usize = 10;
/// A longer value is sought in pieces, so that a part of it is found too.
const PIECE: usize = 24;
/// A phone number is also given without its country and area.
const LOCAL_DIGITS: usize = 7;
/// People confirm a long number by its end, and give a code without its letters.
const TELLING_DIGITS: usize = 4;
/// A value of up to this many words may be a name.
const NAME_WORDS: usize = 3;
/// They have capitals, yet name nobody. Months do.
const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

/// What a match must be like. A text that is sought for two reasons takes the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Anywhere,
    WordOrInsideOne,
    Word,
    CapitalisedWord,
}

pub struct ValueFinder {
    distinctive: Matcher,
    /// The values of one or two characters.
    slight: Matcher,
    /// The distinctive texts, and the same backwards, to find one that a `…` cuts short.
    forwards: BTreeSet<String>,
    backwards: BTreeSet<String>,
}

struct Matcher {
    automaton: AhoCorasick,
    fits: Vec<Fit>,
}

#[derive(Default)]
struct Sought(BTreeMap<String, Fit>);

impl ValueFinder {
    /// `ordinary` has the words that are known not to be names.
    pub fn new(
        values: &BTreeSet<String>,
        ordinary: &HashSet<&str>,
    ) -> Result<ValueFinder, BuildError> {
        let (mut distinctive, mut slight) = (Sought::default(), Sought::default());
        for value in values.iter().map(|value| value.trim()) {
            if spellings(value, Keep::Letters)[0].chars().count() >= DISTINCTIVE {
                distinctive.add_whole(value);
                distinctive.add_words(value, ordinary);
                distinctive.add_digits(value);
            } else if !value
                .chars()
                .all(|character| character.is_ascii_punctuation())
            {
                let is_initial =
                    value.chars().count() == 1 && value.starts_with(char::is_uppercase);
                for spelling in spellings(value, Keep::Everything) {
                    slight.add(
                        spelling,
                        if is_initial {
                            Fit::CapitalisedWord
                        } else {
                            Fit::Word
                        },
                    );
                }
            }
        }
        Ok(ValueFinder {
            forwards: distinctive.0.keys().cloned().collect(),
            backwards: distinctive
                .0
                .keys()
                .map(|text| text.chars().rev().collect())
                .collect(),
            distinctive: Matcher::new(distinctive)?,
            slight: Matcher::new(slight)?,
        })
    }

    /// The bytes of every value in the text: in no order, and some may overlap.
    pub fn find(&self, glyphs: &[Glyph]) -> Vec<Range<usize>> {
        let mut all = self.find_distinctive(glyphs);
        if !self.slight.fits.is_empty() {
            let folded = Folded::of(glyphs, Keep::Everything);
            let matches = self.slight.matches(&folded);
            all.extend(matches.map(|found| folded.source_bytes(&found)));
        }
        all
    }

    /// Like [`ValueFinder::find`], without the values that are too short to tell from chance.
    pub fn find_distinctive(&self, glyphs: &[Glyph]) -> Vec<Range<usize>> {
        if self.distinctive.fits.is_empty() {
            return Vec::new();
        }
        let folded = Folded::of(glyphs, Keep::Letters);
        let mut found: Vec<_> = self.distinctive.matches(&folded).collect();
        for cut in folded.cuts() {
            found.extend(self.beside(cut, &folded.text));
        }
        found
            .iter()
            .map(|found| folded.source_bytes(found))
            .collect()
    }

    /// The start of a value just before a cut, and the end of one just after it.
    fn beside(&self, cut: usize, text: &str) -> impl Iterator<Item = Range<usize>> {
        let before = longest_opening(&self.forwards, text[..cut].chars().rev());
        let after = longest_opening(&self.backwards, text[cut..].chars());
        [cut - before..cut, cut..cut + after]
            .into_iter()
            .filter(|range| !range.is_empty())
    }
}

/// Reads away from a cut, and gives the bytes of the longest stretch that, read towards the cut, opens one of `texts`.
fn longest_opening(texts: &BTreeSet<String>, away: impl Iterator<Item = char>) -> usize {
    let (mut stretch, mut longest) = (String::new(), 0);
    for (count, character) in (1..=PIECE).zip(away) {
        stretch.insert(0, character);
        if count >= DISTINCTIVE
            && texts
                .range(stretch.clone()..)
                .next()
                .is_some_and(|text| text.starts_with(&stretch))
        {
            longest = stretch.len();
        }
    }
    longest
}

impl Sought {
    fn add(&mut self, text: String, fit: Fit) {
        if !text.is_empty() {
            self.0
                .entry(text)
                .and_modify(|known| *known = fit.min(*known))
                .or_insert(fit);
        }
    }

    fn add_whole(&mut self, value: &str) {
        for spelling in spellings(value, Keep::Letters) {
            let letters: Vec<_> = spelling.chars().collect();
            let fit = match letters.len() {
                ..INSIDE_WORDS => Fit::Word,
                INSIDE_WORDS..UNMISTAKABLE => Fit::WordOrInsideOne,
                _ => Fit::Anywhere,
            };
            // The pieces overlap, so that together they make one mask.
            let last = letters.len().saturating_sub(PIECE);
            for start in (0..last).step_by(PIECE / 2).chain([last]) {
                self.add(letters[start..].iter().take(PIECE).collect(), fit);
            }
        }
    }

    /// The other ways to give a number, or a code with a number in it.
    fn add_digits(&mut self, value: &str) {
        let spelling = spellings(value, Keep::Letters).swap_remove(0);
        if spelling.len() > PIECE {
            return;
        }
        let is_number = spelling.bytes().all(|byte| byte.is_ascii_digit());
        if !is_number {
            let runs = value.split(|character: char| !character.is_ascii_digit());
            for digits in runs.filter(|digits| digits.len() >= TELLING_DIGITS) {
                self.add(digits.to_owned(), Fit::Word);
            }
        } else if spelling.len() >= LOCAL_DIGITS {
            for start in 0..=spelling.len() - LOCAL_DIGITS {
                self.add(spelling[start..].to_owned(), Fit::Word);
                // At home a 0 takes the place of the country's code.
                self.add(format!("0{}", &spelling[start..]), Fit::Word);
            }
            let end = &spelling[spelling.len() - TELLING_DIGITS..];
            // A date has as many digits, but its end tells nobody anything.
            if value.parse::<jiff::civil::Date>().is_err() || !value.contains('-') {
                self.add(end.to_owned(), Fit::Word);
            }
        }
    }

    /// People say "Maria" where the field has "Maria Okafor". In a longer text only names and numbers stand out.
    fn add_words(&mut self, value: &str, ordinary: &HashSet<&str>) {
        let is_name = value.split_whitespace().nth(NAME_WORDS).is_none();
        for word in words_of(value).filter(|word| !WEEKDAYS.contains(word)) {
            let is_capitalised = word.starts_with(char::is_uppercase);
            let fit = match ordinary.contains(word.to_lowercase().as_str()) {
                false if is_name || is_capitalised || word.contains(char::is_numeric) => Fit::Word,
                true if is_name && is_capitalised => Fit::CapitalisedWord,
                _ => continue,
            };
            let has_no_case = word
                .chars()
                .all(|c| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase());
            let fit = match word.chars().count() {
                DISTINCTIVE..=PIECE => fit,
                2 if is_name && has_no_case => fit,
                2 if is_name && is_capitalised => Fit::CapitalisedWord,
                _ => continue,
            };
            self.add(spellings(word, Keep::Letters).swap_remove(0), fit);
        }
    }
}

impl Matcher {
    fn new(sought: Sought) -> Result<Matcher, BuildError> {
        Ok(Matcher {
            automaton: AhoCorasick::new(sought.0.keys())?,
            fits: sought.0.into_values().collect(),
        })
    }

    fn matches(&self, folded: &Folded) -> impl Iterator<Item = Range<usize>> {
        self.automaton
            .find_overlapping_iter(&folded.text)
            .filter_map(|hit| {
                let found = hit.range();
                let fits = match self.fits[hit.pattern()] {
                    Fit::Anywhere => true,
                    Fit::WordOrInsideOne => {
                        folded.is_whole_word(&found) || folded.is_unbroken(&found)
                    }
                    Fit::Word => folded.is_whole_word(&found),
                    Fit::CapitalisedWord => {
                        folded.is_whole_word(&found) && folded.is_capitalised(&found)
                    }
                };
                fits.then_some(found)
            })
    }
}

fn spellings(value: &str, keep: Keep) -> Vec<String> {
    readings(value)
        .iter()
        .map(|glyphs| Folded::of(glyphs, keep).text)
        .collect()
}

pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
