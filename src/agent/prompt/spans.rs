//! Turns the pieces that a host rendered into the spans of a text.

use crate::agent::host::protocol::{Piece, Rendered};
use crate::base::Place;
use crate::timeline::{PieceKind, Span, Text};

impl Text {
    pub fn mapped(rendered: &Rendered) -> Self {
        Text {
            spans: align(&rendered.text, &rendered.pieces).unwrap_or_default(),
            text: rendered.text.as_str().into(),
        }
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
