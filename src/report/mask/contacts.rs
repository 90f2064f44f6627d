//! Finds e-mail addresses and written phone numbers by their shape, as a caller may give one that
//! the agent never stores.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::folded::Folded;

/// The shortest phone number, without its area.
pub const PHONE_DIGITS: usize = 7;

/// After one of these, `at example.com` is a website.
const AHEAD_OF_A_WEBSITE: [&str; 16] = [
    "us",
    "online",
    "website",
    "site",
    "page",
    "form",
    "portal",
    "look",
    "book",
    "pay",
    "it",
    "them",
    "more",
    "available",
    "found",
    "account",
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A `…` folds to three dots, and an address that it cuts short is still an address.
static WRITTEN_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\w[\w.+'%-]*@(?:[\w-]+(?:\.[\w-]+)*|\.\.\.)"));

/// `m okafor at example dot com`, and the same in Spanish.
static SPOKEN_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?: (?:^|[^\w']) (?<spelt> (?:\w[\ -])+ ) )?
        (?<name> \w[\w.-]* (?: \ (?:dot|underscore|dash|hyphen|punto|guion\ bajo|guion) \ \w+ )* )
        ,? \ [(\[]? (?:at|arroba) [)\]]? \x20
        [\w-]+ (?: (?:\ \w+)? (?:\ (?:dot|punto)\ \w+)+ | (?:\.[a-z]{2,})+ )",
    )
});

/// A date or a time is matched first, so that its digits are no part of a number beside it.
static DIGITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?: (?:19|20)\d\d[-./]\d\d?[-./]\d\d? | \d\d?[-./]\d\d?[-./](?:19|20)\d\d | (?:19|20)\d\d\p{Pd}(?:19|20)\d\d )
        (?: t | (?-u:\b) )
        | \d\d?[:.]\d\d\ ?\p{Pd}\ ?\d\d?[:.]\d\d(?-u:\b)
        | \d\d?:\d\d(?::\d\d(?:\.\d+)?)?
        | (?<number> \+?\(?\d (?: (?:\)?\ ?[\p{Pd}/]?\ ?\(?|\.) \d )* )",
    )
});

pub fn addresses(folded: &Folded) -> Vec<Range<usize>> {
    let mut found: Vec<_> = WRITTEN_ADDRESS
        .find_iter(&folded.text)
        .map(|address| address.range())
        .collect();
    for address in SPOKEN_ADDRESS.captures_iter(&folded.text) {
        let first = address.name("spelt").or(address.name("name"));
        if let Some(first) = first
            && !AHEAD_OF_A_WEBSITE.contains(&&address["name"])
        {
            found.push(first.start()..address.get_match().end());
        }
    }
    found
        .iter()
        .map(|range| folded.source_bytes(range))
        .collect()
}

pub fn phone_numbers(folded: &Folded) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for digits in DIGITS.captures_iter(&folded.text) {
        if let Some(number) = digits.name("number")
            && is_phone_number(number.as_str(), &folded.text[..number.start()])
        {
            found.push(folded.source_bytes(&number.range()));
        }
    }
    found
}

fn is_phone_number(number: &str, before: &str) -> bool {
    let is_money = before.ends_with(['$', '€', '£', '¥']);
    // `555.0141` is a phone number, and `3.1415926` is not.
    let is_fraction = number.split_once('.').is_some_and(|(whole, fraction)| {
        let is_plain = |digits: &str| digits.chars().all(char::is_numeric);
        is_plain(whole) && is_plain(fraction) && (whole.len() < 3 || fraction.len() < 4)
    });
    number.matches(char::is_numeric).count() >= PHONE_DIGITS && !is_money && !is_fraction
}
