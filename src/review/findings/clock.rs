//! Tells whether two texts differ in nothing but a time, a date, a counter or an id.

use crate::base::diff::differing_words;

/// The months, in order, and then the days.
pub const CALENDAR: [&str; 19] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// What changed, in words, if it is one of those.
pub fn changed_in(before: &str, after: &str) -> Option<&'static str> {
    let old: Vec<_> = differing_words(before, after).split_whitespace().collect();
    let new: Vec<_> = differing_words(after, before).split_whitespace().collect();
    let changed: Vec<&str> = if old.len() == new.len() {
        let differing = old.iter().zip(&new).filter(|(old, new)| old != new);
        differing.flat_map(|(old, new)| [*old, *new]).collect()
    } else {
        [old, new].concat()
    };
    let names: Option<Vec<_>> = changed.into_iter().map(name_of).collect();
    let names = names?;
    ["a time", "a date", "a counter or an id"]
        .into_iter()
        .find(|name| names.contains(name))
}

fn name_of(word: &str) -> Option<&'static str> {
    let word = word
        .trim_matches(|letter: char| !letter.is_alphanumeric())
        .to_lowercase();
    let digit_marks = |marks: &[u8]| {
        let is_between_digits = |three: &&[u8]| {
            three[0].is_ascii_digit() && marks.contains(&three[1]) && three[2].is_ascii_digit()
        };
        word.as_bytes().windows(3).filter(is_between_digits).count()
    };
    if digit_marks(b":") > 0 || word == "am" || word == "pm" {
        Some("a time")
    } else if (word.len() <= 10 && digit_marks(b"-/.") == 2)
        || (word.len() >= 3 && CALENDAR.iter().any(|name| name.starts_with(&word)))
    {
        Some("a date")
    } else {
        word.contains(|letter: char| letter.is_ascii_digit())
            .then_some("a counter or an id")
    }
}
