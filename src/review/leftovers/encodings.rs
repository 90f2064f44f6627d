//! Text that was encoded for another reader: HTML entities, JSON's `\uXXXX` escapes and base64.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::{Match, Regex};

use super::pattern;

const HTML_ENDS: [&str; 5] = ["</p>", "</div>", "</a>", "</td>", "</li>"];
/// What template engines escape. `&amp;` comes last, so that what it turns into is not read again.
const ENTITIES: [(&str, &str); 9] = [
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&#x27;", "'"),
    ("&apos;", "'"),
    ("&#x2F;", "/"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
];
/// A model reads an accent or two well enough. Escapes matter from this many on, and from this share of the bytes.
const FEWEST_ESCAPES: usize = 10;
const ESCAPED_PERCENT: usize = 5;
const ESCAPE_BYTES: usize = 6;
/// A shorter run may be a token, a signature or a cursor that the model must pass on.
const FEWEST_BYTES_OF_BASE64: usize = 1000;

static ENTITY: LazyLock<Regex> =
    LazyLock::new(|| pattern("&(amp|quot|apos|lt|gt|nbsp|#[0-9]{2,6}|#[xX][0-9A-Fa-f]{2,5});"));

/// `&amp;`, `&#x2F;` and the like, but not one between backticks, or in a page of HTML, which has entities of its own.
pub fn entities(text: &str) -> impl Iterator<Item = Match<'_>> {
    let is_html = || HTML_ENDS.iter().any(|tag| text.contains(tag));
    let found = (text.contains('&') && !is_html()).then(|| ENTITY.find_iter(text));
    found
        .into_iter()
        .flatten()
        .filter(|found| !text[..found.start()].ends_with('`'))
}

/// An entity that somebody asks about stands by itself.
pub fn is_in_a_word(text: &str, entity: &Range<usize>) -> bool {
    text[..entity.start].ends_with(char::is_alphanumeric)
        || text[entity.end..].starts_with(char::is_alphanumeric)
}

pub fn speaks_of_entities(text: &str) -> bool {
    text.contains('&') && {
        let text = text.to_lowercase();
        ["html", "entit", "escap", "encod"]
            .iter()
            .any(|word| text.contains(word))
    }
}

pub fn without_entities(text: &str) -> String {
    let decode = |text: String, (entity, character): &(&str, &str)| text.replace(entity, character);
    ENTITIES.iter().fold(text.to_owned(), decode)
}

/// Each run of escapes of characters that need none, with those characters. JSON within JSON doubles the backslash.
fn escapes(text: &str) -> Vec<(Range<usize>, Vec<u16>)> {
    let mut runs: Vec<(Range<usize>, Vec<u16>)> = Vec::new();
    for (at, _) in text.match_indices("\\u") {
        let digits = text.get(at + 2..at + ESCAPE_BYTES);
        let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
        let Some(unit) = unit.filter(|unit| *unit >= 0xa0) else {
            continue;
        };
        let (start, end) = (text[..at].trim_end_matches('\\').len(), at + ESCAPE_BYTES);
        match runs.last_mut() {
            Some((run, units)) if run.end == start => {
                run.end = end;
                units.push(unit);
            }
            _ => runs.push((start..end, vec![unit])),
        }
    }
    runs
}

/// The runs of escapes, if there are enough of them to matter.
pub fn escapes_in_bulk(text: &str) -> Vec<Range<usize>> {
    let runs = escapes(text);
    let count: usize = runs.iter().map(|(_, units)| units.len()).sum();
    let matters =
        count >= FEWEST_ESCAPES && 100 * ESCAPE_BYTES * count >= ESCAPED_PERCENT * text.len();
    let ranges = runs.into_iter().map(|(range, _)| range);
    ranges.filter(|_| matters).collect()
}

pub fn without_escapes(text: &str) -> String {
    let runs = escapes(text).into_iter();
    replaced(
        text,
        runs.map(|(range, units)| (range, String::from_utf16_lossy(&units))),
    )
}

/// The long runs of base64, which may be broken into lines.
pub fn base64(text: &str) -> Vec<Range<usize>> {
    let is_in_it = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(byte);
    let mut ranges = Vec::new();
    let mut start = 0;
    for run in text.as_bytes().split(|byte| !is_in_it(byte)) {
        // Hexadecimal, a sequence of bases or a list of words has no such mix, or has short lines.
        let count = |is_one: fn(&u8) -> bool| run.iter().filter(|byte| is_one(byte)).count();
        if run.len() >= FEWEST_BYTES_OF_BASE64
            && count(|byte| *byte == b'\n') * 60 <= run.len()
            && [
                u8::is_ascii_uppercase,
                u8::is_ascii_lowercase,
                u8::is_ascii_digit,
            ]
            .into_iter()
            .all(|is_one| count(is_one) > 0)
            && (count(|byte| b"+/=".contains(byte)) > 0 || is_encoded_text(run))
        {
            ranges.push(start..start + run.len());
        }
        start += run.len() + 1;
    }
    ranges
}

/// Only the base64 of a text goes on for long with letters and digits alone.
fn is_encoded_text(run: &[u8]) -> bool {
    let start = STANDARD.decode(&run[..48]);
    start.is_ok_and(|bytes| bytes.is_ascii())
}

pub fn without_base64(text: &str) -> String {
    replaced(
        text,
        base64(text).into_iter().map(|range| (range, String::new())),
    )
}

/// The ranges are in order.
fn replaced(text: &str, replacements: impl Iterator<Item = (Range<usize>, String)>) -> String {
    let mut whole = String::new();
    let mut kept_from = 0;
    for (range, replacement) in replacements {
        whole += &text[kept_from..range.start];
        whole += &replacement;
        kept_from = range.end;
    }
    whole + &text[kept_from..]
}
