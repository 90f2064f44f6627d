//! The request as the cache sees it: each definition, text, call and result, with its tokens, its price and its marker.

use ratatui::layout::Rect;

use super::mode::{Listing, Mode};
use crate::base::words::cell;
use crate::billing::{Entry, Section};
use crate::tui::keymap::{Binding, KeyAction};
use crate::tui::theme;
use crate::tui::widgets::bill::{main_price, split_of_share};
use crate::tui::widgets::hints::Hint;
use crate::tui::widgets::{Anchor, Passage, Passages, Viewport, chrome};
use crate::tui::workbench::panes::{Canvas, PARTS_KEY};
use crate::tui::workbench::state::Workbench;

pub const LISTING: Listing = Listing {
    binding: Binding::own(PARTS_KEY, "parts", "the request, part by part"),
    open: |_| Box::<Parts>::default(),
};

const WIDEST_LABEL: u16 = 32;

#[derive(Default)]
struct Parts {
    step: usize,
    viewport: [Viewport; 1],
}

impl Mode for Parts {
    fn catch_up(&mut self, bench: &mut Workbench) {
        if std::mem::replace(&mut self.step, bench.step()) != bench.step() {
            self.viewport[0].follow_anchor();
        }
    }

    fn draw(&mut self, bench: &Workbench, canvas: &mut Canvas, area: Rect) {
        let aside = "in the provider's order · ◆ marker";
        let inside = chrome::frame(canvas.buffer, area, "The request", aside, true);
        let Some(ledger) = bench.ledger() else { return };
        let entry = ledger.at(bench.shown_step());
        let request = &entry.sent.request;
        let at_fault = bench.occurrence().and_then(|occurrence| occurrence.segment);
        let label_width = (inside.width / 4).min(WIDEST_LABEL).into();
        let row = |index| {
            passage(entry, index, at_fault == Some(index), label_width).clipped(!bench.is_zoomed)
        };
        let first_unread =
            || (0..request.len()).find(|index| request.tokens_at(index + 1) > entry.bill.read);
        let anchor = Anchor::Passage(at_fault.or_else(first_unread).unwrap_or(0));
        let rows = Passages(request.len(), &row);
        canvas.show(&mut self.viewport[0], inside, &rows, anchor);
    }

    fn hints(&self, _: &Workbench) -> Vec<Hint> {
        let whole = Hint::new(KeyAction::Zoom.key(), "whole texts");
        vec![Hint::left_right("step"), Hint::up_down("scroll"), whole]
    }

    fn viewports(&mut self) -> &mut [Viewport] {
        &mut self.viewport
    }
}

fn passage(entry: &Entry, index: usize, is_at_fault: bool, label_width: usize) -> Passage<'_> {
    let request = &entry.sent.request;
    let Some(segment) = request.segment(index) else {
        return Passage::default();
    };
    // The few tokens that open the reply go with whatever is last.
    let end = match index + 1 == request.len() {
        true => entry.bill.total,
        false => request.tokens_at(index + 1),
    };
    let share = entry
        .bill
        .share_of(segment.part, request.tokens_at(index)..end);
    let price = main_price(split_of_share(share)).filter(|_| !entry.exchange.markers_lost);
    let (glyph, price_style) =
        price.map_or((" ", theme::PLAIN), |price| (price.glyph(), price.style()));
    let text_style = if segment.section == Section::Definitions {
        theme::FAINT
    } else {
        theme::PLAIN
    };
    let label_style = if is_at_fault {
        theme::WARNING
    } else {
        theme::STRONG
    };
    Passage::new(&*segment.text, text_style)
        .after(if is_at_fault { "!" } else { " " }, theme::WARNING)
        .after(glyph, price_style)
        .after(
            if request.is_marked(index) { "◆" } else { " " },
            theme::WARNING,
        )
        .after(
            format!("{:>7} ", entry.model.tokens(share.total())),
            theme::FAINT,
        )
        .after(cell(&segment.label(), label_width) + " ", label_style)
}
