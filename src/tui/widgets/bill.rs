//! One request's bill: its bar, its cost and its miss.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::chrome;
use super::passage::Passage;
use crate::base::words::whole_percent;
use crate::billing::{Bill, Ledger, Model, Share, Totals};
use crate::tui::theme::{self, Price};

/// Tokens at each [`Price`].
pub type PriceSplit = [u64; 3];

pub fn split_of(bill: &Bill) -> PriceSplit {
    [bill.read, bill.written, bill.fresh]
}

pub fn split_of_share(share: Share) -> PriceSplit {
    [share.read, share.written, share.fresh]
}

/// The price that most of the tokens are billed at.
pub fn main_price(split: PriceSplit) -> Option<Price> {
    Price::ALL
        .into_iter()
        .filter(|price| split[*price as usize] > 0)
        .max_by_key(|price| split[*price as usize])
}

/// `read`, or `part read` where a good share of the tokens is not.
pub fn price_in_words(split: PriceSplit) -> &'static str {
    // A few tokens of framing at another price are not worth a word.
    let is_notable = |price: &Price| split[*price as usize] * 20 > split.iter().sum();
    let notable: Vec<_> = Price::ALL.into_iter().filter(is_notable).collect();
    match notable[..] {
        [] => "",
        [price] => price.word(),
        [Price::Read, ..] => "part read",
        _ => "part written",
    }
}

/// Shares out the cells. A price with any tokens gets a cell where there is room, so that it never looks like none.
pub fn cells(split: PriceSplit, width: usize) -> [usize; 3] {
    let mut cells = [0; 3];
    let Some(largest) = main_price(split) else {
        return cells;
    };
    let total = split.iter().sum::<u64>() as f64;
    for (index, tokens) in split.into_iter().enumerate() {
        if tokens > 0 && index != largest as usize {
            cells[index] = ((tokens as f64 / total * width as f64).round() as usize).max(1);
        }
    }
    if cells.iter().sum::<usize>() >= width {
        cells = [0; 3];
    }
    // The largest share takes up the rounding.
    cells[largest as usize] = width - cells.iter().sum::<usize>();
    cells
}

pub fn bar(split: PriceSplit, width: usize) -> Vec<Span<'static>> {
    let cells = cells(split, width);
    Price::ALL
        .map(|price| Span::styled(price.glyph().repeat(cells[price as usize]), price.style()))
        .into()
}

/// `█ read ≈2,410  ▒ written ≈96  ░ full price ≈58`
pub fn legend(split: PriceSplit, model: &Model) -> Vec<Span<'static>> {
    legend_of(split.map(|tokens| model.tokens(tokens)))
}

/// The legend, with a figure for each [`Price`].
pub fn legend_of(figures: [String; 3]) -> Vec<Span<'static>> {
    let mut spans = Vec::new();
    for (price, figure) in Price::ALL.into_iter().zip(figures) {
        spans.push(Span::styled(format!("  {}", price.glyph()), price.style()));
        spans.push(Span::raw(format!(" {} ", price.word())));
        spans.push(Span::styled(figure, theme::STRONG));
    }
    spans
}

/// The rows that show one bill.
pub struct BillRows<'b> {
    /// `request 2`, or `forecast`.
    pub label: String,
    pub bill: &'b Bill,
    pub model: &'b Model,
    /// Said in place of the miss.
    pub caveat: Option<&'b str>,
    pub is_lower_bound: bool,
}

/// On a screen with fewer rows, a bill takes one unless the cache misses.
const ROOM_FOR_DETAILS: u16 = 30;

pub fn is_brief(screen: &Buffer) -> bool {
    screen.area.height < ROOM_FOR_DETAILS
}

/// The rows that a hit takes.
pub fn least_rows(screen: &Buffer) -> u16 {
    if is_brief(screen) { 1 } else { 2 }
}

/// The one row of a brief bill. What is at its end stays whole, and the bar gives way.
pub fn brief_row(
    label: &str,
    split: PriceSplit,
    mut legend: Vec<Span<'static>>,
    cost: &str,
    width: u16,
) -> Vec<Span<'static>> {
    const LONGEST_BRIEF_LEGEND: usize = 50;
    let cost = Span::styled(format!(" {cost:>9}"), theme::STRONG);
    let room = width.saturating_sub(cost.width() as u16);
    let label = Span::styled(format!("{label:<10}"), theme::STRONG);
    if label.width() + chrome::width_of(&legend) > usize::from(room) {
        legend.clear();
    }
    let of_legend = chrome::width_of(&legend);
    let left = usize::from(room).saturating_sub(label.width() + of_legend);
    // The bar keeps its length from step to step.
    let slack = LONGEST_BRIEF_LEGEND.saturating_sub(of_legend);
    let slack = if legend.is_empty() {
        0
    } else {
        slack.min(left / 2)
    };
    let bar = bar(split, (left - slack).saturating_sub(1));
    let gap = Span::raw(" ".repeat(left.min(1)));
    let fill = Span::raw(" ".repeat(slack));
    [vec![label, gap], bar, legend, vec![fill, cost]].concat()
}

/// What the whole call costs, with its replies.
pub fn whole_cost(ledger: &Ledger) -> String {
    let Totals { cost, cost_all, .. } = ledger.totals;
    let figure = ledger.model.cost(cost_all.or(cost));
    let is_lower_bound = ledger.lower_bound || cost_all.is_none();
    if is_lower_bound && cost.is_some() {
        format!("at least {figure}")
    } else {
        figure
    }
}

/// A row with a label, a bar and its legend. The bar keeps its length from step to step.
pub fn bar_row(
    label: &str,
    split: PriceSplit,
    legend: Vec<Span<'static>>,
    width: u16,
) -> Vec<Span<'static>> {
    const LONGEST_USUAL_LEGEND: usize = 54;
    let label = Span::styled(format!("{label:<10} "), theme::STRONG);
    let taken = label.width() + chrome::width_of(&legend).max(LONGEST_USUAL_LEGEND);
    let bar = bar(split, usize::from(width).saturating_sub(taken));
    [vec![label], bar, legend].concat()
}

impl BillRows<'_> {
    /// Takes its rows from the bottom of the area.
    pub fn draw(&self, buffer: &mut Buffer, area: &mut Rect) {
        let split = split_of(self.bill);
        let (legend, width) = (legend(split, self.model), area.width.saturating_sub(2));
        let mut words = Vec::from_iter(self.bad_news());
        let bar = if is_brief(buffer) {
            brief_row(&self.label, split, legend, &self.total(), width)
        } else {
            words.insert(0, self.cost(area.width));
            bar_row(&self.label, split, legend, width)
        };
        // What the figures assume is said at any size.
        if let (None, Some(assumption)) = (self.caveat, self.model.caveat()) {
            let last = words.pop().map(|last| last.then(" · ", theme::FAINT));
            words.push(last.unwrap_or_default().then(assumption, theme::FAINT));
        }
        draw_bars_and_words(buffer, area, vec![bar], &words);
    }

    /// The input and the reply together, as far as they are known.
    fn total(&self) -> String {
        let Some(input) = self.bill.cost else {
            return "no price".to_owned();
        };
        let is_lower_bound = self.is_lower_bound || self.bill.cost_output.is_none();
        let cost = self
            .model
            .cost(Some(input + self.bill.cost_output.unwrap_or(0.0)));
        format!("{cost}{}", if is_lower_bound { "+" } else { "" })
    }

    /// The verdict, unless it is a plain hit, which the bar shows.
    pub fn bad_news(&self) -> Option<Passage<'_>> {
        (self.caveat.is_some() || self.bill.miss.is_some()).then(|| self.verdict())
    }

    /// It leads with the input and the reply together, where the reply is known.
    fn cost(&self, width: u16) -> Passage<'_> {
        const ROOM_FOR_THE_REPLY: u16 = 110;
        let Self { bill, model, .. } = self;
        let label = format!(" · {}", model.price_label());
        let (Some(input), Some(uncached)) = (bill.cost, bill.cost_uncached) else {
            return Passage::default()
                .then("no price", theme::STRONG)
                .then(&format!(" · {}", model.name), theme::FAINT);
        };
        let reply = bill.cost_output.unwrap_or(0.0);
        let at_least = if self.is_lower_bound { "at least " } else { "" };
        let share = match bill.cost_output {
            None => " for the input".to_owned(),
            Some(_) if reply > 0.0 && width >= ROOM_FOR_THE_REPLY => {
                format!(" with {} for the reply", model.cost(Some(reply)))
            }
            Some(_) => String::new(),
        };
        Passage::default()
            .then(
                &format!("{at_least}{}", model.cost(Some(input + reply))),
                theme::STRONG,
            )
            .then(
                &format!("{share}, uncached {}", model.cost(Some(uncached + reply))),
                theme::PLAIN,
            )
            .then(&label, theme::FAINT)
    }

    /// Whether the cache is predicted to hit, and if not, why.
    pub fn verdict(&self) -> Passage<'_> {
        if let Some(caveat) = self.caveat {
            return Passage::new(caveat, theme::PLAIN).after("! ", theme::WARNING);
        }
        let percent = whole_percent(self.bill.read, self.bill.total);
        match &self.bill.miss {
            Some(miss) => Passage::new(miss.sentence(), theme::PLAIN).after("miss: ", theme::ERROR),
            None => Passage::new(format!("{percent} is read from the cache"), theme::PLAIN)
                .after("hit: ", theme::GOOD.bold()),
        }
    }
}

/// Takes their rows from the bottom of the area.
pub fn draw_bars_and_words(
    buffer: &mut Buffer,
    area: &mut Rect,
    bars: Vec<Vec<Span>>,
    words: &[Passage],
) {
    let most = (area.height / 4).clamp(1, 4);
    let rows = chrome::prose_rows(words, area.width.saturating_sub(2), most);
    let mut area = chrome::padded(chrome::take_bottom(area, bars.len() as u16 + rows));
    for bar in bars {
        chrome::row(buffer, chrome::take_top(&mut area, 1), bar, Vec::new());
    }
    chrome::prose(buffer, area, words);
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
