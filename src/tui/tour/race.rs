//! The same call in two layouts, a lane for each, as its requests are sent one by one.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::billed_call::BilledCall;
use crate::base::words::counted;
use crate::billing::{Counter, Ledger, Rank, rank};
use crate::simulate::bill_again;
use crate::timeline::Layout;
use crate::tui::scene::Scene;
use crate::tui::slide::columns::{self, weight};
use crate::tui::theme;
use crate::tui::widgets::chrome::{self, take_top};
use crate::tui::widgets::{Passage, chart};

pub const TITLE: &str = "Two regions against one prompt";
pub const CAPTION: &str = "The whole call, twice, with the same words. In the first lane the view comes last. In the \
                           second it is part of one prompt at the top, so each change to it spends the cache.";
/// A longer call sends several requests in a lap.
const MOST_LAPS: usize = 20;
const LAYOUTS: [Layout; 2] = [Layout::Regions, Layout::OnePrompt];

/// The slide on which two layouts bill the same call side by side.
pub struct Race {
    lanes: [Ledger; 2],
}

impl Race {
    /// `None` where there is no price, or where the view's place makes no difference to this call.
    pub fn of(call: BilledCall, counter: &mut Counter) -> Option<Race> {
        let Ledger { model, warm, .. } = call.ledger;
        let lanes =
            LAYOUTS.map(|layout| bill_again(call.timeline(), model, layout, *warm, counter));
        let ranks = rank(&lanes.each_ref().map(|lane| lane.totals.cost));
        matches!(ranks[1], Some(Rank::Dearer(_))).then_some(Race { lanes })
    }

    pub fn laps(&self) -> usize {
        self.lanes[0].totals.requests.min(MOST_LAPS)
    }

    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect, scene: &Scene, laps_run: usize) {
        let sent = (scene.requests.len() * laps_run).div_ceil(self.laps());
        let cursor = sent.checked_sub(1).map_or(0, |last| scene.requests[last]);
        let spent = self.lanes.each_ref().map(|lane| {
            let steps = scene.requests.iter().take(sent);
            steps.fold(0.0, |sum, step| sum + weight(&lane.at(*step).bill))
        });
        let verdict = chrome::padded(chrome::take_bottom(&mut area, 2));
        self.draw_verdict(buffer, verdict, spent, sent);

        // The lanes have one scale, so that they can be compared by eye.
        let steps = columns::requests_around(scene, cursor, area.width.saturating_sub(4));
        let [first, second] = self
            .lanes
            .each_ref()
            .map(|lane| columns::tallest(lane, &steps));
        let lane_height = area.height / 2;
        for ((ledger, spent), layout) in self.lanes.iter().zip(spent).zip(LAYOUTS) {
            let cost = ledger.model.cost(Some(spent * 1000.0));
            let title = format!("{layout}: {cost} per 1,000 calls");
            let lane = take_top(&mut area, lane_height);
            let lane = chrome::frame(buffer, lane, &title, "each request's cost", false);
            let columns = columns::of_steps(ledger, &steps, first.max(second), cursor);
            chart::draw(buffer, chrome::padded(lane), &columns);
        }
    }

    fn draw_verdict(&self, buffer: &mut Buffer, mut area: Rect, spent: [f64; 2], sent: usize) {
        let first = &self.lanes[0];
        let mut verdict = Vec::new();
        if spent[0] > 0.0 {
            let sentence = format!(
                "After {}, {} costs {:.2} times what {} does.",
                counted(sent, "request"),
                LAYOUTS[1],
                spent[1] / spent[0],
                LAYOUTS[0]
            );
            verdict.push(Span::styled(sentence, theme::STRONG));
        }
        chrome::row(buffer, take_top(&mut area, 1), verdict, Vec::new());
        let start = if first.warm { "warm" } else { "cold" };
        let terms = format!("{} · each call starts {start}", first.model.price_label());
        chrome::prose(buffer, area, &[Passage::new(terms, theme::FAINT)]);
    }
}
