//! The row above a part of the prompt: its name, its tokens, their price, and what has changed.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::billing::{Cause, Entry};
use crate::timeline::Part;
use crate::tui::theme::{self, Price};
use crate::tui::widgets::bill::{PriceSplit, main_price, price_in_words, split_of_share};
use crate::tui::widgets::{Passage, chrome};

/// Of a name and its figure together, so that the figures line up.
const NAME_AND_TOKENS: usize = 18;
/// A narrower region has a column of its own, in which the dynamic parts' short names need less.
const NARROW: u16 = 42;
const NAME_AND_TOKENS_IF_NARROW: usize = 14;

/// The spans of a part's heading, and the notes under it.
pub struct Heading {
    name: &'static str,
    left: Vec<Span<'static>>,
    tokens: String,
    is_static: bool,
    glyph: Span<'static>,
    /// The price in words. It is left out where it would be cut.
    price: Span<'static>,
    right: Span<'static>,
    /// Rows below it, such as why the block was resent.
    pub notes: Vec<Passage<'static>>,
}

impl Heading {
    pub fn new(name: &'static str, is_focused: bool, right: Span<'static>) -> Heading {
        let (mark, style) = if is_focused {
            ("▸", theme::FOCUS.underlined())
        } else {
            (" ", theme::STRONG)
        };
        Heading {
            name,
            left: vec![Span::styled(mark, theme::FOCUS), Span::styled(name, style)],
            tokens: String::new(),
            is_static: false,
            glyph: Span::default(),
            price: Span::default(),
            right,
            notes: Vec::new(),
        }
    }

    /// The tokens of these parts together. `was_cached` says that an earlier request had the same text in its static region.
    pub fn add_tokens(&mut self, entry: &Entry, parts: &[Part], was_cached: bool) {
        let mut split = PriceSplit::default();
        for part in parts {
            let tokens = split_of_share(entry.bill.share(*part));
            split = std::array::from_fn(|price| split[price] + tokens[price]);
        }
        let Some(price) = main_price(split).filter(|_| !entry.exchange.markers_lost) else {
            return;
        };
        self.tokens = entry.model.tokens(split.iter().sum());
        self.is_static = parts.iter().all(|part| part.is_static());
        self.glyph = Span::styled(format!(" {}", price.glyph()), price.style());
        self.price = if was_cached && price != Price::Read && has_lost_the_cache(entry) {
            Span::styled(" billed again", theme::STRONG)
        } else {
            Span::styled(format!(" {}", price_in_words(split)), theme::FAINT)
        };
        if parts == [Part::Definitions] {
            self.notes.extend(note_on_the_providers_text(entry));
        }
    }

    pub fn note_rows(&self, width: u16) -> u16 {
        chrome::prose_rows(&self.notes, width, 4)
    }

    /// Gives the area below it.
    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect, note_rows: u16) -> Rect {
        let columns = match self.is_static || area.width >= NARROW {
            true => NAME_AND_TOKENS,
            false => NAME_AND_TOKENS_IF_NARROW,
        };
        let column = columns.saturating_sub(self.name.len() + 1);
        let mut left = self.left.clone();
        left.push(Span::raw(format!(" {:>column$}", self.tokens)));
        left.push(self.glyph.clone());
        let right = self.right.width() + self.right.width().min(1);
        if chrome::width_of(&left) + self.price.width() + right <= usize::from(area.width) {
            left.push(self.price.clone());
        }
        let row = chrome::take_top(&mut area, 1);
        chrome::row(buffer, row, left, vec![self.right.clone()]);
        chrome::prose(buffer, chrome::take_top(&mut area, note_rows), &self.notes);
        area
    }
}

/// A request that could never have been cached has lost nothing.
fn has_lost_the_cache(entry: &Entry) -> bool {
    matches!(
        entry.cause(),
        Some(Cause::Changed | Cause::Expired | Cause::OutOfReach | Cause::ModelChanged)
    )
}

/// Some of what a provider adds to explain the tools follows the system text, so it can miss while later rows are read.
fn note_on_the_providers_text(entry: &Entry) -> Option<Passage<'static>> {
    let mut shares = entry
        .bill
        .shares()
        .filter(|share| share.part == Part::Definitions);
    let (own, added) = (shares.next()?, shares.next()?);
    (own.read == own.total() && added.read == 0).then(|| {
        let tokens = entry.model.tokens(added.total());
        let note = format!("{tokens} are the provider's own text, after the cut");
        Passage::new(note, theme::FAINT).after("  ", theme::PLAIN)
    })
}
