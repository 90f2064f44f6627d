//! A text in the form that is searched for personal data, with the way back to its own bytes.

use std::ops::Range;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// Letters and digits alone, so that `555 0141` is `555-0141` and a wrapped line is the same line.
    Letters,
    Everything,
}

/// One character as a reader sees it. An escape takes several to write.
pub struct Glyph {
    pub character: char,
    pub bytes: Range<usize>,
}

pub struct Shadow<'g> {
    /// Without case or accents.
    pub text: String,
    glyphs: &'g [Glyph],
    /// The glyph that each byte of `text` came from.
    origins: Vec<usize>,
}

impl<'g> Shadow<'g> {
    pub fn of(glyphs: &'g [Glyph], keep: Keep) -> Self {
        let (mut text, mut origins) = (String::new(), Vec::new());
        for (index, Glyph { character, .. }) in glyphs.iter().enumerate() {
            let is_kept = |folded: &char| keep == Keep::Everything || folded.is_alphanumeric();
            if character.is_ascii() {
                text.extend(Some(character.to_ascii_lowercase()).filter(is_kept));
            } else {
                let unaccented = character
                    .nfkd()
                    .default_case_fold()
                    .filter(|part| !is_combining_mark(*part));
                // Turkish pairs `I` with a dotless `ı`.
                text.extend(
                    unaccented
                        .map(|part| if part == 'ı' { 'i' } else { part })
                        .filter(is_kept),
                );
            }
            origins.resize(text.len(), index);
        }
        Shadow {
            text,
            glyphs,
            origins,
        }
    }

    /// The glyphs behind some bytes of `text`, with any accents that follow them.
    fn glyph_range(&self, found: &Range<usize>) -> Range<usize> {
        let end = self.origins[found.end - 1] + 1;
        let accents = self.glyphs[end..]
            .iter()
            .take_while(|glyph| is_combining_mark(glyph.character))
            .count();
        self.origins[found.start]..end + accents
    }

    pub fn source_bytes(&self, found: &Range<usize>) -> Range<usize> {
        let glyphs = self.glyph_range(found);
        self.glyphs[glyphs.start].bytes.start..self.glyphs[glyphs.end - 1].bytes.end
    }

    pub fn is_whole_word(&self, found: &Range<usize>) -> bool {
        let is_edge = |at: usize| match (self.glyphs[..at].last(), self.glyphs.get(at)) {
            (Some(before), Some(after)) => !in_one_word(before.character, after.character),
            _ => true,
        };
        let glyphs = self.glyph_range(found);
        is_edge(glyphs.start) && is_edge(glyphs.end)
    }

    pub fn is_unbroken(&self, found: &Range<usize>) -> bool {
        let glyphs = &self.glyphs[self.glyph_range(found)];
        glyphs
            .iter()
            .all(|glyph| glyph.character.is_alphanumeric() || is_combining_mark(glyph.character))
    }

    pub fn is_capitalised(&self, found: &Range<usize>) -> bool {
        self.glyphs[self.origins[found.start]]
            .character
            .is_uppercase()
    }

    /// Where in `text` the source has a `…`.
    pub fn cuts(&self) -> impl Iterator<Item = usize> {
        let ellipses = self
            .glyphs
            .iter()
            .enumerate()
            .filter(|(_, glyph)| glyph.character == '…');
        ellipses.map(|(index, _)| self.origins.partition_point(|origin| *origin < index))
    }
}

/// Many scripts without case do not part their words, so there a word may end anywhere.
fn in_one_word(before: char, after: char) -> bool {
    (before.is_numeric() && after.is_numeric())
        || (before.is_lowercase() && after.is_lowercase())
        || (before.is_uppercase() && (after.is_lowercase() || after.is_uppercase()))
}

/// The text as it stands and, if it may hold escapes, with them undone. `C:\nancy` could be either.
pub fn readings(text: &str) -> Vec<Vec<Glyph>> {
    let read = |unescapes: bool| {
        let mut at = 0;
        let glyphs = std::iter::from_fn(|| {
            let rest = &text[at..];
            let first = rest.chars().next()?;
            let (character, length) = unescapes
                .then(|| escape(rest))
                .flatten()
                .unwrap_or((first, first.len_utf8()));
            at += length;
            Some(Glyph {
                character,
                bytes: at - length..at,
            })
        });
        glyphs.collect::<Vec<_>>()
    };
    let mut readings = vec![read(false)];
    readings.extend(text.contains(['\\', '&', '%']).then(|| read(true)));
    readings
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
