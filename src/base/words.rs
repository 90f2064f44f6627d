//! Numbers, names and users' text, as people should read them.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The text with every control character but the newline made visible, so that a terminal shows it and obeys nothing.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(steers_terminal) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push_str("    "),
            '\x7f' => shown.push('␡'),
            _ if !steers_terminal(character) => shown.push(character),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
            _ => shown.extend(character.escape_unicode()),
        }
    }
    Cow::Owned(shown)
}

/// Whether a terminal would act on the character, and not show it.
pub fn steers_terminal(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let breaks_line = matches!(character, '\u{2028}' | '\u{2029}');
    reorders_text || breaks_line || (character.is_control() && character != '\n')
}

/// One printable line of at most `width` cells, ending in `…` if it was cut.
pub fn clip(text: &str, width: usize) -> String {
    let mut line = String::new();
    let mut used = 0;
    let mut fits_with_ellipsis = 0;
    for grapheme in text.graphemes(true) {
        let shown = if grapheme.ends_with('\n') {
            Cow::Borrowed(" ")
        } else {
            printable(grapheme)
        };
        used += shown.width();
        if used > width {
            line.truncate(fits_with_ellipsis);
            line.extend((width > 0).then_some('…'));
            break;
        }
        line.push_str(&shown);
        if used < width {
            fits_with_ellipsis = line.len();
        }
    }
    line
}

/// Like [`clip`], then filled with spaces to exactly `width` cells.
pub fn cell(text: &str, width: usize) -> String {
    let line = clip(text, width);
    let fill = " ".repeat(width.saturating_sub(line.width()));
    line + &fill
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `125%` and `2.5%`, from 1.25 and 0.025.
pub fn percent(ratio: f64) -> String {
    format!("{}%", (ratio * 1000.0).round() / 10.0)
}

/// Rounded down, so that `100%` means all.
pub fn whole_percent(part: u64, whole: u64) -> String {
    format!("{}%", 100 * u128::from(part) / u128::from(whole.max(1)))
}

/// Like [`grouped`], with `?` for a count that is not known.
pub fn grouped_if_known(number: Option<u64>) -> String {
    number.map_or("?".to_owned(), grouped)
}

/// `1 step`, `2 steps`.
pub fn counted(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number as u64),
        if number == 1 { "" } else { "s" }
    )
}

/// The known name that this one may be a slip for. A name that is far from all has none.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.5;
    let name: String = folded(name).nfkc().collect();
    let mut best = None;
    for candidate in known {
        let lower = folded(candidate);
        let likeness = strsim::normalized_damerau_levenshtein(&name, &lower);
        let is_shortened = name.len() >= 3 && lower.contains(&name);
        let is_near = likeness >= LEAST_LIKENESS || is_shortened;
        if is_near && best.is_none_or(|(most, _)| likeness > most) {
            best = Some((likeness, candidate));
        }
    }
    best.map(|(_, candidate)| candidate)
}

/// ``unknown field `stge`; the nearest is `stage` ``.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let shown = clip(name, 60);
    let mut known = known.into_iter().peekable();
    if known.peek().is_none() {
        return format!("unknown {what} `{shown}`; there are none");
    }
    match nearest(&shown, known) {
        Some(nearest) => format!("unknown {what} `{shown}`; the nearest is `{nearest}`"),
        None => format!("unknown {what} `{shown}`"),
    }
}

/// The bytes that `part`, a slice of `whole`, takes in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The path relative to the working folder, if it is inside it.
pub fn shown_path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path
        .strip_prefix(&here)
        .ok()
        .filter(|rest| !rest.as_os_str().is_empty());
    printable(&relative.unwrap_or(path).to_string_lossy()).into_owned()
}

/// The text in a form that compares equal whatever its case and Unicode form.
pub fn folded(text: &str) -> String {
    caseless::default_case_fold_str(&text.nfd().collect::<String>())
        .nfc()
        .collect()
}

/// Like [`folded`], and whatever its line breaks and spacing too.
pub fn folded_on_one_line(text: &str) -> String {
    let folded = folded(text);
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether two names differ in nothing but case, Unicode form, spaces and punctuation.
pub fn look_alike(one: &str, other: &str) -> bool {
    let letters = |name: &str| {
        folded(name)
            .nfkc()
            .filter(|character| character.is_alphanumeric())
            .collect::<String>()
    };
    letters(one) == letters(other)
}

/// What a caught panic said, if it said anything.
pub fn of_panic(panic: &(dyn std::any::Any + Send)) -> Option<&str> {
    panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown() {
        assert_eq!(printable("a\x1b[2J\tb\u{9b}\n"), "a␛[2J    b\\u{9b}\n");
    }

    #[test]
    fn a_share_is_rounded_down_and_no_further() {
        let shown = [(0, 0), (57, 100), (999, 1000), (u64::MAX, u64::MAX)];
        let shown = shown.map(|(part, whole)| whole_percent(part, whole));
        assert_eq!(shown, ["0%", "57%", "99%", "100%"]);
    }

    #[test]
    fn line_separators_are_shown() {
        assert_eq!(printable("a\u{2028}b\u{2029}"), "a\\u{2028}b\\u{2029}");
    }

    #[test]
    fn only_a_near_name_is_offered() {
        let known = ["find_traveller", "book_trip"];
        assert_eq!(unknown("tool", "buy", known), "unknown tool `buy`");
        assert_eq!(nearest("find_traveler", known), Some("find_traveller"));
        assert_eq!(nearest("book", known), Some("book_trip"));
    }

    #[test]
    fn clipping_counts_cells_and_keeps_graphemes_whole() {
        assert_eq!(clip("予約を変更", 5), "予約…");
        assert_eq!(clip("予約", 4), "予約");
        assert_eq!(clip("a\nb", 3), "a b");
        assert_eq!(clip("abc", 0), "");
        assert_eq!(cell("予約を", 4), "予… ");
    }

    #[test]
    fn numbers_are_grouped_by_thousands() {
        assert_eq!(
            [0, 999, 1000, 1_234_567].map(grouped),
            ["0", "999", "1,000", "1,234,567"]
        );
    }

    #[test]
    fn folding_ignores_case_and_unicode_form() {
        assert_eq!(folded("ME\u{301}DICO Straße"), folded("médico STRASSE"));
    }
}
