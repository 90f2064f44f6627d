//! A block's text, and where each part of it came from.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::Place;

/// A rendered text with its spans.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    /// Frames share this allocation for as long as the text stays the same, so its address identifies the text.
    pub text: Arc<str>,
    /// In order, and never overlapping.
    pub spans: Vec<Span>,
}

/// A stretch of a text, and the source line that wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub range: Range<usize>,
    pub kind: PieceKind,
    pub place: Option<Place>,
}

/// Who wrote a span: the author, or one kind of value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PieceKind {
    #[default]
    Literal,
    Value,
    Dump,
    Nothing,
    Memory,
}

impl Text {
    pub fn plain(text: impl Into<Arc<str>>) -> Self {
        Text {
            text: text.into(),
            spans: Vec::new(),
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
