//! A block's text, and where each part of it came from.

use std::ops::Range;
use std::sync::Arc;

use crate::base::Place;
use crate::host::protocol::{Piece, PieceKind, Rendered};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    /// Frames share this allocation for as long as the text stays the same, so its address identifies the text.
    pub text: Arc<str>,
    /// In order, and never overlapping.
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub range: Range<usize>,
    pub kind: PieceKind,
    pub place: Option<Place>,
}

impl Text {
    pub fn plain(text: impl Into<Arc<str>>) -> Self {
        Text {
            text: text.into(),
            spans: Vec::new(),
        }
    }

    pub fn mapped(rendered: &Rendered) -> Self {
        Text {
            spans: align(&rendered.text, &rendered.pieces).unwrap_or_default(),
            text: rendered.text.as_str().into(),
        }
    }

    pub fn same_words(&self, other: &Text) -> bool {
        Arc::ptr_eq(&self.text, &other.text) || self.text == other.text
    }

    /// The source lines that took part in the text.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.spans.iter().filter_map(|span| span.place.as_ref())
    }

    /// The spans that touch these bytes.
    pub fn spans_in(&self, bytes: Range<usize>) -> &[Span] {
        let rest = &self.spans[self
            .spans
            .partition_point(|span| span.range.end <= bytes.start)..];
        &rest[..rest.partition_point(|span| span.range.start < bytes.end)]
    }

    /// The span that holds this byte, or else the next one.
    pub fn span_at(&self, offset: usize) -> Option<&Span> {
        let index = self.spans.partition_point(|span| span.range.end <= offset);
        self.spans.get(index)
    }

    /// The source line of [`Text::span_at`].
    pub fn place_at(&self, offset: usize) -> Option<&Place> {
        self.span_at(offset)?.place.as_ref()
    }
}

/// Finds each of a host's pieces in the tidied text, or gives `None` if they are not that text.
///
/// Tidying changes white space alone, so all other characters of the two pair up in order.
fn align(text: &str, pieces: &[Piece]) -> Option<Vec<Span>> {
    let characters = text.char_indices();
    let mut visible = characters
        .filter(|(_, character)| !character.is_whitespace())
        .peekable();
    let mut spans = Vec::new();
    // The end of the last character that was paired, and whether its line has ended since.
    let mut end = 0;
    let mut line_is_blank = true;
    for (index, piece) in pieces.iter().enumerate() {
        let mut start = None;
        for wanted in piece.text.chars() {
            if wanted.is_whitespace() {
                line_is_blank |= wanted == '\n';
                continue;
            }
            let (at, found) = visible.next().filter(|(_, found)| *found == wanted)?;
            start.get_or_insert(at);
            end = at + found.len_utf8();
            line_is_blank = false;
        }
        let range = match start {
            Some(start) => start..end,
            None if piece.kind != PieceKind::Nothing => continue,
            // A value that printed as nothing counts only where its line has other text, before it
            // or after it.
            None if !line_is_blank => end..end,
            None => match visible.peek() {
                Some(&(next, _)) if line_goes_on(&pieces[index..]) => next..next,
                _ => continue,
            },
        };
        let place = piece.file.clone().zip(piece.line);
        spans.push(Span {
            range,
            kind: piece.kind,
            place: place.map(|(file, line)| Place { file, line }),
        });
    }
    visible.next().is_none().then_some(spans)
}

/// Whether something visible comes before the next line break.
fn line_goes_on(rest: &[Piece]) -> bool {
    let characters = rest.iter().flat_map(|piece| piece.text.chars());
    let mut rest_of_line = characters.take_while(|character| *character != '\n');
    rest_of_line.any(|character| !character.is_whitespace())
}
