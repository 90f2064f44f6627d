//! Reads the numbers that a voice call has in words: `oh seven seven double oh, nine hundred`.
//!
//! The words become digits, so that a held number is found in them as it is in writing. A long row
//! of them is personal whether it is held or not.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use super::contacts::PHONE_DIGITS;
use super::folded::Folded;
use super::glyphs::Glyph;
use super::languages::{LANGUAGES, Meaning, NumberWords};

/// So many digits, said one by one, are a code. People count to three in ordinary talk.
const CODE_DIGITS: usize = 4;
/// More characters than this between two words end a number.
const LONGEST_GAP: usize = 4;

type Dictionary = HashMap<&'static str, Meaning>;

static DICTIONARIES: LazyLock<[Dictionary; LANGUAGES.len()]> =
    LazyLock::new(|| LANGUAGES.map(|language| language.words().into_iter().collect()));

#[derive(Default)]
pub struct Spoken {
    /// The text with digits for its number words, once for each way to understand them.
    pub readings: Vec<Vec<Glyph>>,
    /// The bytes of each row of numbers that can only be a phone number or a code.
    pub long_numbers: Vec<Range<usize>>,
}

/// A word that may be part of a number.
struct Word {
    /// `None` for digits that are written as digits.
    meaning: Option<Meaning>,
    text: String,
    bytes: Range<usize>,
    /// A comma or the like comes before it: `twenty, one` is not 21.
    after_pause: bool,
}

/// One number of a row, as `double oh` or `nine hundred`.
struct Number {
    digits: String,
    bytes: Range<usize>,
    is_digit_by_digit: bool,
}

/// `nine hundred one` is 901 in an amount, and 900 and 1 in a phone number.
#[derive(Clone, Copy, PartialEq)]
enum Hundreds {
    TakeWhatFollows,
    StandAlone,
}

impl Spoken {
    /// `folded` is the same text, with everything kept.
    pub fn of(glyphs: &[Glyph], folded: &Folded) -> Spoken {
        let mut spoken = Spoken::default();
        for (language, dictionary) in LANGUAGES.iter().zip(&*DICTIONARIES) {
            let rows = rows_of_words(folded, dictionary, language);
            if rows.is_empty() {
                continue;
            }
            for hundreds in [Hundreds::TakeWhatFollows, Hundreds::StandAlone] {
                let mut all = Vec::new();
                for row in &rows {
                    let numbers = numbers_in(row, hundreds);
                    if is_long(&numbers) && !is_an_amount(row) {
                        let end = numbers[numbers.len() - 1].bytes.end;
                        spoken.long_numbers.push(row[0].bytes.start..end);
                    }
                    all.extend(numbers);
                }
                spoken.readings.push(with_digits(glyphs, &all));
            }
        }
        spoken
    }
}

/// The rows of number words that have nothing but spaces and punctuation between them.
fn rows_of_words(
    folded: &Folded,
    dictionary: &Dictionary,
    language: &NumberWords,
) -> Vec<Vec<Word>> {
    let mut rows: Vec<Vec<Word>> = Vec::new();
    // Where the word before ends, if the row can go on from it.
    let mut row_end = None;
    for range in folded.words() {
        let text = &folded.text[range.clone()];
        let meaning = dictionary.get(text).copied();
        if meaning.is_none() && !text.bytes().all(|byte| byte.is_ascii_digit()) {
            row_end = None;
            continue;
        }
        let gap = row_end.map(|end| &folded.text[end..range.start]);
        let gap = gap.filter(|gap| is_inside_a_number(gap));
        let word = Word {
            meaning,
            text: text.to_owned(),
            bytes: folded.source_bytes(&range),
            after_pause: gap.is_none_or(|gap| gap != " " && gap != "-"),
        };
        let row = rows.last_mut().filter(|_| gap.is_some());
        let last = row.as_ref().and_then(|row| row.last());
        let belongs = match meaning {
            Some(Meaning::And) => last.is_some_and(|last| takes_and(last, language)),
            Some(Meaning::LetterO) => last.is_some(),
            _ => true,
        };
        row_end = belongs.then_some(range.end);
        match row {
            _ if !belongs => {}
            Some(row) => row.push(word),
            None => rows.push(vec![word]),
        }
    }
    for row in &mut rows {
        // As in `one o'clock`.
        row.pop_if(|last| last.meaning == Some(Meaning::LetterO));
    }
    rows.retain(|row| row.iter().any(|word| word.meaning.is_some()));
    rows
}

fn is_inside_a_number(gap: &str) -> bool {
    let is_pause = |character: char| character.is_whitespace() || ",.-–—()".contains(character);
    gap.chars().count() <= LONGEST_GAP && gap.chars().all(is_pause)
}

fn takes_and(word: &Word, language: &NumberWords) -> bool {
    match word.meaning {
        Some(Meaning::Times(_)) => true,
        Some(Meaning::Number(20..100)) => language.has_and_after_tens,
        _ => false,
    }
}

fn numbers_in(row: &[Word], hundreds: Hundreds) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut rest = row;
    while let [first, after @ ..] = rest {
        let (digits, length) = match (first.meaning, after.first().and_then(one_digit)) {
            (None, _) => (first.text.clone(), 1),
            (Some(Meaning::Repeat(times)), Some(digit)) => (digit.to_string().repeat(times), 2),
            (Some(Meaning::Number(0) | Meaning::LetterO), _) => ("0".to_owned(), 1),
            (Some(Meaning::Number(_) | Meaning::Times(_)), _) => cardinal(rest, hundreds),
            (Some(Meaning::Repeat(_) | Meaning::And | Meaning::Plus), _) => (String::new(), 1),
        };
        if !digits.is_empty() {
            let is_repeat = matches!(first.meaning, Some(Meaning::Repeat(_)));
            numbers.push(Number {
                is_digit_by_digit: is_repeat || (digits.len() == 1 && first.meaning.is_some()),
                digits,
                bytes: first.bytes.start..rest[length - 1].bytes.end,
            });
        }
        rest = &rest[length..];
    }
    numbers
}

fn one_digit(word: &Word) -> Option<u32> {
    match word.meaning {
        Some(Meaning::Number(digit @ 0..10)) => Some(digit),
        Some(Meaning::LetterO) => Some(0),
        None if word.text.len() == 1 => word.text.parse().ok(),
        _ => None,
    }
}

/// The digits of the one number that the words open with, and how many words it takes.
fn cardinal(words: &[Word], hundreds: Hundreds) -> (String, usize) {
    let mut thousands = 0;
    let mut rest = 0;
    // A number can be added to `rest` only if it is below this.
    let mut room = 1000;
    let mut length = 0;
    for (index, word) in words.iter().enumerate() {
        if index > 0 && word.after_pause {
            break;
        }
        let room_after_hundred = if hundreds == Hundreds::TakeWhatFollows {
            100
        } else {
            0
        };
        match word.meaning {
            Some(Meaning::Number(number)) if number > 0 && number < room => {
                rest += number;
                room = match number {
                    100.. => room_after_hundred,
                    20.. if number % 10 == 0 => 10,
                    _ => 0,
                };
            }
            Some(Meaning::Times(100)) if rest < 100 => {
                rest = rest.max(1) * 100;
                room = room_after_hundred;
            }
            Some(Meaning::Times(1000)) if thousands == 0 => {
                thousands = rest.max(1) * 1000;
                rest = 0;
                room = room_after_hundred * 10;
            }
            Some(Meaning::And) => {
                if rest % 100 == 0 {
                    room = 100;
                }
                continue;
            }
            _ => break,
        }
        length = index + 1;
    }
    ((thousands + rest).to_string(), length)
}

fn is_long(numbers: &[Number]) -> bool {
    let digits = |numbers: &[Number]| {
        numbers
            .iter()
            .map(|number| number.digits.len())
            .sum::<usize>()
    };
    let is_code = numbers
        .split(|number| !number.is_digit_by_digit)
        .any(|singles| digits(singles) >= CODE_DIGITS);
    is_code || (digits(numbers) >= PHONE_DIGITS && !are_times_of_day(numbers))
}

/// `nine thirty, ten fifteen, eleven forty-five`
fn are_times_of_day(numbers: &[Number]) -> bool {
    let value = |number: &Number| number.digits.parse::<u32>().unwrap_or(u32::MAX);
    numbers.chunks(2).all(|time| match time {
        [hour, minutes] => {
            (1..24).contains(&value(hour))
                && (10..60).contains(&value(minutes))
                && value(minutes) % 5 == 0
        }
        _ => false,
    })
}

/// `twelve thousand five hundred` is one number, however else its words could be parted.
fn is_an_amount(row: &[Word]) -> bool {
    let is_scale = |word: &Word| word.meaning == Some(Meaning::Times(1000));
    let numbers = numbers_in(row, Hundreds::TakeWhatFollows);
    numbers.len() == 1 || (numbers.len() == 2 && row.iter().any(is_scale))
}

/// Every digit stands for all the words of its number, so that they are masked together.
fn with_digits(glyphs: &[Glyph], numbers: &[Number]) -> Vec<Glyph> {
    let mut reading = Vec::new();
    let mut glyphs = glyphs.iter().peekable();
    for number in numbers {
        while let Some(glyph) = glyphs.next_if(|glyph| glyph.bytes.start < number.bytes.end) {
            if glyph.bytes.start < number.bytes.start {
                reading.push(glyph.clone());
            }
        }
        reading.extend(number.digits.chars().map(|character| Glyph {
            character,
            bytes: number.bytes.clone(),
        }));
    }
    reading.extend(glyphs.cloned());
    reading
}
