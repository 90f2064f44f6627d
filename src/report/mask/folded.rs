//! A text without case or accents, which is the form that is searched, with the way back to its own bytes.

use std::ops::Range;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::glyphs::Glyph;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// Letters and digits alone, so that `555 0141` is `555-0141` and a wrapped line is the same line.
    Letters,
    Everything,
}

pub struct Folded<'g> {
    /// Without case or accents.
    pub text: String,
    glyphs: &'g [Glyph],
    /// The glyph that each byte of `text` came from.
    origins: Vec<usize>,
}

impl<'g> Folded<'g> {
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
        Folded {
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

    /// Where in `text` each run of letters and digits is.
    pub fn words(&self) -> Vec<Range<usize>> {
        let mut words: Vec<Range<usize>> = Vec::new();
        for (at, letter) in self.text.match_indices(char::is_alphanumeric) {
            match words.last_mut() {
                Some(word) if word.end == at => word.end += letter.len(),
                _ => words.push(at..at + letter.len()),
            }
        }
        words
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
