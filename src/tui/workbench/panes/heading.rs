//! The row above a part of the prompt: its name, its tokens, their price, and what the app did with it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::billing::Part;
use crate::tui::scene::Scene;
use crate::tui::theme::{self, Price};
use crate::tui::widgets::bill::{main_price, price_in_words, split_of_share};
use crate::tui::widgets::{Passage, chrome};

/// From this width the price has its word, and the figures line up.
const WIDE: u16 = 44;

pub struct Heading {
    left: Vec<Span<'static>>,
    right: Span<'static>,
    pub notes: Vec<Passage<'static>>,
}

impl Heading {
    pub fn new(part: Part, is_focused: bool, right: Span<'static>) -> Heading {
        let name = Span::styled(
            part.name(),
            if is_focused {
                theme::FOCUS.underlined()
            } else {
                theme::STRONG
            },
        );
        Heading {
            left: vec![
                Span::styled(if is_focused { "▸" } else { " " }, theme::FOCUS),
                name,
            ],
            right,
            notes: Vec::new(),
        }
    }

    /// Adds the part's tokens. `was_billed` says that the request before this one had the same text.
    pub fn billed(
        mut self,
        (scene, step): (&Scene, usize),
        part: Part,
        was_billed: bool,
        width: u16,
    ) -> Heading {
        let Some(ledger) = &scene.ledger else {
            return self;
        };
        let share = ledger.steps[step].bill.share(part);
        let split = split_of_share(share);
        let Some(price) = main_price(split) else {
            return self;
        };
        let tokens = ledger.model.tokens(share.total());
        let is_again = was_billed && price != Price::Read;
        if width >= WIDE {
            let word = if is_again {
                "billed again"
            } else {
                price_in_words(split)
            };
            self.left.push(Span::raw(format!(
                "{tokens:>0$} tok ",
                17 - part.name().len()
            )));
            self.left.push(Span::styled(
                format!("{} {word}", price.glyph()),
                price.style(),
            ));
        } else {
            self.left.extend([
                Span::raw(format!(" {tokens}")),
                Span::styled(format!(" {}", price.glyph()), price.style()),
            ]);
            let again = Passage::new("billed again", price.style())
                .after(format!(" {} ", price.glyph()), price.style());
            self.notes.extend(is_again.then_some(again));
        }
        self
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
