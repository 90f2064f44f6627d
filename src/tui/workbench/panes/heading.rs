//! The row above a part of the prompt: its name, its tokens, their price, and what the app did with it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::timeline::Part;
use crate::tui::scene::Scene;
use crate::tui::theme::{self, Price};
use crate::tui::widgets::bill::{main_price, price_in_words, split_of_share};
use crate::tui::widgets::{Passage, chrome};

/// From this width the price has its word, and the figures line up.
const WIDE: u16 = 42;
/// From this width there is room for the unit too.
const WIDER: u16 = 48;

/// The spans of a part's heading, and the notes under it.
pub struct Heading {
    part: Part,
    left: Vec<Span<'static>>,
    right: Span<'static>,
    /// Rows below it, such as why the block was resent.
    pub notes: Vec<Passage<'static>>,
}

impl Heading {
    pub fn new(part: Part, is_focused: bool, right: Span<'static>) -> Heading {
        let (mark, style) = if is_focused {
            ("▸", theme::FOCUS.underlined())
        } else {
            (" ", theme::STRONG)
        };
        let left = vec![
            Span::styled(mark, theme::FOCUS),
            Span::styled(part.name(), style),
        ];
        Heading {
            part,
            left,
            right,
            notes: Vec::new(),
        }
    }

    /// `was_billed` says that the request before this one had the same text.
    pub fn add_tokens(&mut self, scene: &Scene, step: usize, was_billed: bool, width: u16) {
        let Some(ledger) = &scene.ledger else { return };
        let entry = ledger.at(step);
        let share = entry.bill.share(self.part);
        let split = split_of_share(share);
        let Some(price) = main_price(split).filter(|_| !entry.exchange.markers_lost) else {
            return;
        };
        let tokens = entry.model.tokens(share.total());
        let is_billed_again = was_billed && price != Price::Read;
        let glyph = price.glyph();
        if width >= WIDE {
            let column = 17 - self.part.name().len();
            let unit = if width >= WIDER { " tok" } else { "" };
            let word = if is_billed_again {
                "billed again"
            } else {
                price_in_words(split)
            };
            self.left
                .push(Span::raw(format!("{tokens:>column$}{unit}")));
            self.left
                .push(Span::styled(format!(" {glyph} {word}"), price.style()));
            return;
        }
        self.left.push(Span::raw(format!(" {tokens}")));
        self.left
            .push(Span::styled(format!(" {glyph}"), price.style()));
        if is_billed_again {
            self.notes.push(
                Passage::new("billed again", price.style())
                    .after(format!(" {glyph} "), price.style()),
            );
        }
    }

    pub fn note_rows(&self, width: u16) -> u16 {
        chrome::prose_rows(&self.notes, width, 4)
    }

    /// Gives the area below it.
    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect, note_rows: u16) -> Rect {
        chrome::row(
            buffer,
            chrome::take_top(&mut area, 1),
            self.left.clone(),
            vec![self.right.clone()],
        );
        chrome::prose(buffer, chrome::take_top(&mut area, note_rows), &self.notes);
        area
    }
}
