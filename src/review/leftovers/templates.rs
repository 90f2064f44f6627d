//! What a template leaves where it had no value, or no way to print one.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};

use super::pattern;

/// How far on either side of a match its sentence is read.
const REACH: usize = 160;
/// A sentence with one of these is about the braces.
const ABOUT_BRACES: [&str; 4] = ["placeholder", "brace", "curly", "mail merge"];
/// Authors also write one pair of braces for what the model is to fill in.
const ABOUT_A_FORM: [&str; 10] = [
    "format", "template", "pattern", "example", "e.g", "such as", "like", "form ", "replace",
    "syntax",
];
/// With one of these ahead of it, `undefined` is a word of the sentence.
const AHEAD_IN_PROSE: [&str; 16] = [
    "if", "when", "whenever", "unless", "where", "whether", "never", "not", "don't", "avoid",
    "treat", "any", "an", "may", "null", "or",
];
const VERBS: [&str; 9] = [
    "is", "are", "was", "were", "be", "remains", "left", "stays", "as",
];
const OWNERS: [&str; 9] = [
    "name", "their", "your", "his", "her", "today", "caller", "customer", "user",
];
const NOUNS: [&str; 8] = [
    " behavio",
    " term",
    " variable",
    " value",
    " field",
    " symbol",
    " reference",
    " or ",
];

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[A-Za-z_][A-Za-z0-9_.]*";
    pattern(&format!(
        r"(?s:```.*?```)|`[^`\n]*`|\{{\{{ *{name} *\}}\}}|\$\{{{name}\}}|\{{[A-Za-z_][A-Za-z0-9_.]+\}}|%\({name}\)[sd]"
    ))
});
/// How JavaScript, Python and Ruby print an object that has no print of its own.
static DUMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\[object [A-Z][A-Za-z]*\]|<[A-Za-z0-9_.]+ (?:object )?(?:[A-Za-z0-9_.<>]+ )?at 0x[0-9a-fA-F]+>|#<[A-Z][A-Za-z0-9_:]*:0x[0-9a-f]+",
    )
});

/// `{{NAME}}`, `${NAME}`, `{NAME}` and `%(NAME)s`, but not one that is being talked about, as between backticks.
pub fn placeholders(text: &str) -> impl Iterator<Item = Match<'_>> {
    // Most prompts have no brace, and then the pattern need not be compiled.
    let found = (text.contains('{') || text.contains("%(")).then(|| PLACEHOLDER.find_iter(text));
    let is_left_over = |found: &Match| {
        let (before, after) = sentence_around(text, found.range());
        let says = |words: &[&str]| {
            let sentence = format!("{before} {after}").to_lowercase();
            let starts_word = |(at, _): (usize, _)| !sentence[..at].ends_with(char::is_alphabetic);
            words
                .iter()
                .any(|word| sentence.match_indices(word).any(starts_word))
        };
        let is_single = found.as_str().starts_with('{') && !found.as_str().starts_with("{{");
        // A path, a formula or a quoted reply.
        let is_a_slot = || {
            let is_attached =
                before.ends_with(|sign: char| sign.is_alphanumeric() || "/\\^_{}=".contains(sign));
            let line = text[..found.start()]
                .bytes()
                .rev()
                .take(4 * REACH)
                .take_while(|byte| *byte != b'\n');
            let is_quoted = line.filter(|byte| *byte == b'"').count() % 2 == 1;
            is_attached
                || after.starts_with('/')
                || (is_quoted && !text.starts_with(['{', '[']))
                || says(&ABOUT_A_FORM)
        };
        !(found.as_str().starts_with('`') || says(&ABOUT_BRACES) || (is_single && is_a_slot()))
    };
    found.into_iter().flatten().filter(is_left_over)
}

pub fn dumps(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = (text.contains("[object ") || text.contains("0x")).then(|| DUMP.find_iter(text));
    let ranges = found.into_iter().flatten().map(|found| found.range());
    ranges.filter(|range| !text[..range.start].ends_with('`'))
}

/// `undefined` where JavaScript printed it for a missing value, and not where it is a word of a sentence.
pub fn undefined_values(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ranges = text
        .match_indices("undefined")
        .map(|(at, word)| at..at + word.len());
    ranges.filter(|range| {
        let (before, after) = sentence_around(text, range.clone());
        let is_quoted = before.ends_with(['`', '\'', '"']) && !text.starts_with(['{', '[']);
        if before.ends_with(char::is_alphanumeric)
            || after.starts_with(char::is_alphanumeric)
            || is_quoted
        {
            return false;
        }
        let before = before.to_lowercase();
        // After a label's colon, it is a value whatever the label says.
        if before.trim_end().ends_with([':', '=']) {
            return true;
        }
        let words = Vec::from_iter(
            before
                .split([' ', ',', '('])
                .filter(|word| !word.is_empty()),
        );
        // "The caller's name is" leads up to a value, and "the order of results is" does not.
        let is_someones = |word: &&str| OWNERS.contains(word) || word.ends_with("'s");
        let is_predicate = words.last().is_some_and(|word| VERBS.contains(word));
        !(words.iter().any(|word| AHEAD_IN_PROSE.contains(word))
            || NOUNS.iter().any(|noun| after.starts_with(noun))
            || (is_predicate && !words.iter().rev().take(4).any(is_someones)))
    })
}

/// What its sentence has ahead of these bytes, and after them.
fn sentence_around(text: &str, range: Range<usize>) -> (&str, &str) {
    let before = &text[text.ceil_char_boundary(range.start.saturating_sub(REACH))..range.start];
    let after = &text[range.end..text.floor_char_boundary(range.end + REACH)];
    let is_an_end = |(at, _): &(usize, &str)| !before[..*at].ends_with("e.g");
    let stop = before
        .rmatch_indices(". ")
        .find(is_an_end)
        .map(|(at, _)| at + 2);
    let start = stop.max(before.rfind('\n').map(|at| at + 1)).unwrap_or(0);
    let end = [after.find(". "), after.find('\n')]
        .into_iter()
        .flatten()
        .min();
    (&before[start..], &after[..end.unwrap_or(after.len())])
}
