//! Draws all of a text as blanks, but for the parts that are known to be the author's.

use std::ops::Range;

/// A blank is made of these, like words, so that it wraps and gives away only a rough length.
/// `assets/report/dom.ts` looks for the same.
pub const BLANK_WORD: &str = "░░░░";
const CHARACTERS_PER_WORD: usize = 5;

/// `authored` has the bytes to keep, in order. Line breaks stay, as does the space around a blank.
pub fn blanked(text: &str, authored: &[Range<usize>]) -> String {
    let mut shown = String::new();
    let mut end = 0;
    for range in authored {
        push_blanks(&mut shown, &text[end..range.start]);
        shown.push_str(&text[range.clone()]);
        end = range.end;
    }
    push_blanks(&mut shown, &text[end..]);
    shown
}

fn push_blanks(shown: &mut String, text: &str) {
    for line in text.split_inclusive('\n') {
        let from_first = line.trim_start();
        let hidden = from_first.trim_end();
        shown.push_str(&line[..line.len() - from_first.len()]);
        if !hidden.is_empty() {
            let words = (hidden.chars().count() + 2) / CHARACTERS_PER_WORD;
            shown.push_str(&vec![BLANK_WORD; words.max(1)].join(" "));
        }
        shown.push_str(&from_first[hidden.len()..]);
    }
}

#[cfg(test)]
mod tests {
    use super::blanked;

    #[test]
    fn a_blank_keeps_the_lines_and_a_rough_length_and_nothing_else() {
        assert_eq!(
            blanked("Hi Zoë Li-Marsh.", &[0..2, 16..17]),
            "Hi ░░░░ ░░░░."
        );
        assert_eq!(blanked("true\n\n false", &[]), "░░░░\n\n ░░░░");
        assert_eq!(blanked("415 555 0142", &[]), blanked("Sam Rivera", &[]));
        assert_eq!(blanked("", &[]), "");
    }
}
