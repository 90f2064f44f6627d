//! One request's bill: its bar, its cost and its miss.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use super::chrome;
use super::passage::Passage;
use crate::billing::{Bill, Model, Share};
use crate::tui::theme::{self, Price};

/// Tokens at each [`Price`].
pub type Split = [u64; 3];

pub fn split_of(bill: &Bill) -> Split {
    [bill.read, bill.written, bill.fresh]
}

pub fn split_of_share(share: Share) -> Split {
    [share.read, share.written, share.fresh]
}

/// The price that most of the tokens are billed at.
pub fn main_price(split: Split) -> Option<Price> {
    Price::ALL
        .into_iter()
        .filter(|price| split[*price as usize] > 0)
        .max_by_key(|price| split[*price as usize])
}

/// `read`, or `part read` where a good share of the tokens is not.
pub fn price_in_words(split: Split) -> &'static str {
    let is_notable = |price: &Price| split[*price as usize] * 20 > split.iter().sum();
    match Price::ALL
        .iter()
        .filter(|price| is_notable(price))
        .collect::<Vec<_>>()[..]
    {
        [] => "",
        [price] => price.word(),
        [Price::Read, ..] => "part read",
        _ => "part written",
    }
}

/// Shares out the cells. A price with any tokens gets a cell where there is room, so that it never looks like none.
pub fn cells(split: Split, width: usize) -> [usize; 3] {
    let total = split.iter().sum::<u64>().max(1) as f64;
    let mut cells = split.map(|tokens| {
        ((tokens as f64 / total * width as f64).round() as usize).max(usize::from(tokens > 0))
    });
    let Some(largest) = main_price(split) else {
        return cells;
    };
    let others = cells.iter().sum::<usize>() - cells[largest as usize];
    if others >= width {
        cells = [0; 3];
    }
    cells[largest as usize] = if others >= width {
        width
    } else {
        width - others
    };
    cells
}

pub fn bar(split: Split, width: usize) -> Vec<Span<'static>> {
    let cells = cells(split, width);
    Price::ALL
        .map(|price| Span::styled(price.glyph().repeat(cells[price as usize]), price.style()))
        .into()
}

/// `█ read ≈2,410  ▒ written ≈96  ░ full price ≈58`
pub fn legend(split: Split, model: &Model) -> Vec<Span<'static>> {
    let parts = Price::ALL.into_iter().flat_map(|price| {
        let count = Span::styled(model.tokens(split[price as usize]), theme::STRONG);
        [
            Span::styled(format!("  {}", price.glyph()), price.style()),
            Span::raw(format!(" {} ", price.word())),
            count,
        ]
    });
    parts.collect()
}

pub struct BillRows<'b> {
    /// `request 2`, or `forecast`.
    pub label: String,
    pub bill: &'b Bill,
    pub model: &'b Model,
    /// Said in place of the miss.
    pub caveat: Option<&'b str>,
    pub is_lower_bound: bool,
}

pub const LEAST_ROWS: u16 = 3;

impl BillRows<'_> {
    /// Takes its rows from the bottom of the area.
    pub fn draw(&self, buffer: &mut Buffer, area: &mut Rect) {
        let (bill, model) = (self.bill, self.model);
        let words = [self.cost(), self.verdict()];
        let rows = 1 + chrome::prose_rows(
            &words,
            area.width.saturating_sub(2),
            (area.height / 4).clamp(1, 4),
        );
        let mut area = chrome::take_bottom(area, rows).inner(Margin::new(1, 0));
        let mut left = vec![Span::styled(
            format!("{:<11}", self.label.clone() + " "),
            theme::STRONG,
        )];
        // Room for the longest usual figures, so that the bar keeps its length from step to step.
        let legend = legend(split_of(bill), model);
        let taken = left[0].width() + legend.iter().map(Span::width).sum::<usize>().max(54);
        left.extend(bar(
            split_of(bill),
            usize::from(area.width).saturating_sub(taken),
        ));
        left.extend(legend);
        chrome::row(buffer, chrome::take_top(&mut area, 1), left, Vec::new());
        chrome::prose(buffer, area, &words);
    }

    fn cost(&self) -> Passage<'_> {
        let at_least = if self.is_lower_bound { "at least " } else { "" };
        Passage::default()
            .then(
                &format!("{at_least}{}", self.model.cost(self.bill.cost)),
                theme::STRONG,
            )
            .then(
                &format!(", uncached {}", self.model.cost(self.bill.cost_uncached)),
                theme::PLAIN,
            )
            .then(&format!(" · {}", self.model.price_label()), theme::FAINT)
    }

    fn verdict(&self) -> Passage<'_> {
        let read = || {
            format!(
                "{:.0}% is read from the cache",
                (self.bill.read_share() * 100.0).floor()
            )
        };
        let verdict = match (self.caveat, &self.bill.miss) {
            (Some(caveat), _) => {
                return Passage::new(caveat, theme::PLAIN).after("! ", theme::WARNING);
            }
            (None, Some(miss)) => {
                Passage::new(miss.sentence(), theme::PLAIN).after("miss: ", theme::ERROR)
            }
            (None, None) => Passage::new(read(), theme::PLAIN).after("hit: ", theme::GOOD.bold()),
        };
        self.model
            .caveat()
            .into_iter()
            .fold(verdict, |verdict, caveat| {
                verdict.then(&format!(" · {caveat}"), theme::FAINT)
            })
    }
}

#[cfg(test)]
mod tests {
    use super::cells;

    #[test]
    fn a_bar_is_as_wide_as_asked_and_shows_every_price_that_has_tokens() {
        assert_eq!(cells([2410, 96, 8], 20), [18, 1, 1]);
        assert_eq!(cells([0, 50, 50], 5).iter().sum::<usize>(), 5);
        assert_eq!(cells([2410, 96, 8], 1), [1, 0, 0]);
        assert_eq!(cells([0, 0, 0], 9), [0, 0, 0]);
    }
}
