//! A text as the characters that a reader sees, whatever escapes it is written with.

use std::ops::Range;

/// One character as a reader sees it, and the bytes that write it: an escape takes several.
#[derive(Clone)]
pub struct Glyph {
    pub character: char,
    pub bytes: Range<usize>,
}

/// The text as it stands and, if it may hold escapes, with them undone. `C:\nancy` could be either.
pub fn readings(text: &str) -> Vec<Vec<Glyph>> {
    let mut readings = vec![read(text, |_| None)];
    if text.contains(['\\', '&', '%']) {
        readings.push(read(text, escape));
    }
    readings
}

fn read(text: &str, escape_at: fn(&str) -> Option<(char, usize)>) -> Vec<Glyph> {
    let mut glyphs = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let (character, length) = escape_at(&text[at..]).unwrap_or((first, first.len_utf8()));
        glyphs.push(Glyph {
            character,
            bytes: at..at + length,
        });
        at += length;
    }
    glyphs
}

/// The character that a JSON, HTML or URL escape at the text's start stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    match text.as_bytes()[0] {
        b'\\' => json_escape(text),
        b'&' => html_escape(text),
        b'%' => url_escape(text),
        _ => None,
    }
}

/// JSON inside JSON doubles its backslashes at each level.
fn after_backslashes(text: &str) -> Option<&str> {
    let count = text
        .bytes()
        .take(8)
        .take_while(|byte| *byte == b'\\')
        .count();
    (count > 0).then(|| &text[count..])
}

fn json_escape(text: &str) -> Option<(char, usize)> {
    fn code_unit(text: &str) -> Option<(u16, &str)> {
        let (digits, rest) = after_backslashes(text)?
            .strip_prefix('u')?
            .split_at_checked(4)?;
        Some((u16::from_str_radix(digits, 16).ok()?, rest))
    }
    let Some((first, rest)) = code_unit(text) else {
        let rest = after_backslashes(text)?.strip_prefix(['n', 'r', 't', 'b', 'f'])?;
        return Some((' ', text.len() - rest.len()));
    };
    let (character, rest) = char::from_u32(first.into())
        .map(|character| (character, rest))
        .or_else(|| {
            let (second, rest) = code_unit(rest)?;
            Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
        })?;
    Some((character, text.len() - rest.len()))
}

fn html_escape(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let character = match &text[1..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        name => {
            let (digits, radix) = name
                .strip_prefix("#x")
                .map_or((name.strip_prefix('#')?, 10), |hex| (hex, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
    };
    Some((character, end + 1))
}

fn url_escape(text: &str) -> Option<(char, usize)> {
    let byte = |index: usize| {
        u8::from_str_radix(text.get(index * 3..index * 3 + 3)?.strip_prefix('%')?, 16).ok()
    };
    let bytes: Vec<_> = (0..4).map_while(byte).collect();
    let character = bytes.utf8_chunks().next()?.valid().chars().next()?;
    Some((character, character.len_utf8() * 3))
}
