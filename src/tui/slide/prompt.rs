//! A step's request from its first word to its last: a bar for each part, with what was resent beside what is billed.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::base::words::cell;
use crate::billing::{Bill, Ledger, Model, Share};
use crate::script::BlockName;
use crate::timeline::{Part, Timeline};
use crate::tui::scene::Scene;
use crate::tui::theme::{self, Price};
use crate::tui::widgets::bill::{self, split_of_share};
use crate::tui::widgets::chrome::{self, take_top};

const NAME_WIDTH: usize = 12;
const SENT_WIDTH: usize = 8;
const TOKENS_WIDTH: usize = 8;
const PRICE_WIDTH: usize = 13;
/// From this width a bar's price is also said in words.
const ROOM_FOR_PRICES: u16 = 60;
/// The parts that a request can have, and the cut.
const MOST_ROWS: u16 = 8;

/// The pane's height, where each part takes so many rows.
pub fn height(rows_a_part: u16) -> u16 {
    (MOST_ROWS - 1) * rows_a_part + 1 + 2
}

pub fn draw(buffer: &mut Buffer, area: Rect, scene: &Scene, ledger: &Ledger, step: usize) {
    let entry = ledger.at(step);
    let (title, uncached) = title(entry.number, &entry.bill, &ledger.model);
    let mut inside = chrome::padded(chrome::frame(buffer, area, &title, &uncached, false));
    draw_legend(buffer, area);

    let parts = parts_of(&entry.bill);
    let longest = parts
        .iter()
        .map(|part| part.share.total())
        .max()
        .unwrap_or(0)
        .max(1);
    let price_width = if inside.width >= ROOM_FOR_PRICES {
        PRICE_WIDTH
    } else {
        0
    };
    let bar_width = usize::from(inside.width)
        .saturating_sub(NAME_WIDTH + SENT_WIDTH + TOKENS_WIDTH + price_width + 1);
    let rows_a_part = (inside.height.saturating_sub(1) / parts.len().max(1) as u16).max(1);
    let cut = parts
        .iter()
        .position(|part| part.is_providers || part.share.part == Part::History);

    for (index, part) in parts.iter().enumerate() {
        if Some(index) == cut {
            let line = format!("{:╌^1$}", " the cut ", inside.width.into());
            let line = Span::styled(line, theme::FOCUS.not_bold());
            chrome::row(buffer, take_top(&mut inside, 1), vec![line], Vec::new());
        }
        let split = split_of_share(part.share);
        let length = (part.share.total() * bar_width as u64).div_ceil(longest);
        let mut left = part.label(&scene.timeline, step);
        left.extend(bill::bar(split, length as usize));
        let mut figure = format!("{:>TOKENS_WIDTH$}", ledger.model.tokens(part.share.total()));
        if price_width > 0 {
            figure += &format!(" {}", cell(bill::price_in_words(split), price_width - 1));
        }
        let mut rows = take_top(&mut inside, rows_a_part);
        chrome::row(
            buffer,
            take_top(&mut rows, 1),
            left,
            vec![Span::raw(figure)],
        );
        let about = Span::styled(part.about(), theme::FAINT);
        chrome::row(buffer, rows, vec![about], Vec::new());
    }
}

/// The request with its cost, and what it would cost with no cache.
fn title(number: Option<usize>, bill: &Bill, model: &Model) -> (String, String) {
    let name = match number {
        Some(number) => format!("Request {number}"),
        None => "If asked now".to_owned(),
    };
    let (Some(input), Some(uncached)) = (bill.cost, bill.cost_uncached) else {
        return (name, "no price".to_owned());
    };
    let reply = bill.cost_output.unwrap_or(0.0);
    (
        format!("{name}: {}", model.cost(Some(input + reply))),
        format!("uncached {}", model.cost(Some(uncached + reply))),
    )
}

fn draw_legend(buffer: &mut Buffer, mut pane: Rect) {
    let mut legend = Vec::new();
    for price in Price::ALL {
        legend.push(Span::styled(
            format!(" {}", price.glyph()),
            price.style().not_dim(),
        ));
        legend.push(Span::styled(
            format!(" {} ", price.word()),
            theme::PLAIN.not_dim(),
        ));
    }
    let border = chrome::padded(chrome::take_bottom(&mut pane, 1));
    chrome::row(buffer, border, Vec::new(), legend);
}

struct PartRow {
    share: Share,
    /// What the provider adds after the system text to explain the tools.
    is_providers: bool,
}

impl PartRow {
    /// Its name, and whether the app resent it.
    fn label(&self, timeline: &Timeline, step: usize) -> Vec<Span<'static>> {
        if self.is_providers {
            let name = cell("provider's own text", NAME_WIDTH + SENT_WIDTH);
            return vec![Span::styled(name, theme::FAINT)];
        }
        let part = self.share.part;
        let sent = match timeline.resent(step).any(|resent| resent == part) {
            true => Span::styled("RESENT", theme::RESENT.reversed()),
            false => Span::default(),
        };
        let fill = Span::raw(" ".repeat(SENT_WIDTH - sent.width()));
        let name = Span::styled(cell(self.share.part.name(), NAME_WIDTH), theme::STRONG);
        vec![name, sent, fill]
    }

    fn about(&self) -> &'static str {
        match self.share.part {
            _ if self.is_providers => "how to call a tool",
            Part::Definitions => "each tool's parameters",
            Part::Block(BlockName::Identity) | Part::System => "who it is, and its rules",
            Part::Block(BlockName::Knowledge) => "what it knows by heart",
            Part::Block(BlockName::Tools) => "what it can do",
            Part::History => "the call so far",
            Part::Block(BlockName::View) | Part::Tail => "what matters right now",
        }
    }
}

/// Each part once, in the provider's order. An empty history keeps its row, so that the rows stay put.
fn parts_of(bill: &Bill) -> Vec<PartRow> {
    let whole = |part| PartRow {
        share: bill.share(part),
        is_providers: false,
    };
    let mut rows: Vec<PartRow> = Vec::new();
    for (index, share) in bill.shares().enumerate() {
        if share.part == Part::Definitions {
            rows.push(PartRow {
                share: *share,
                is_providers: index > 0,
            });
        } else if rows.iter().all(|row| row.share.part != share.part) {
            rows.push(whole(share.part));
        }
    }
    if rows.iter().all(|row| row.share.part != Part::History) {
        let ends_in_view = rows
            .last()
            .is_some_and(|row| row.share.part == Part::Block(BlockName::View));
        rows.insert(rows.len() - usize::from(ends_in_view), whole(Part::History));
    }
    rows
}
