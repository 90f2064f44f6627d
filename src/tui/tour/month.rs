//! The last slide: what a month of such calls costs in each layout, and with no cache.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::billed_call::BilledCall;
use crate::base::words::{counted, grouped};
use crate::billing::{Counter, Layout, Ledger, Model, Totals, Volume};
use crate::tui::slide::meters::{self, CostMeter};
use crate::tui::theme;
use crate::tui::widgets::{Passage, chrome};

pub const TITLE: &str = "A month of such calls";

pub struct Month {
    volume: Volume,
    model: Arc<Model>,
    /// The layouts that apply to the call. The tour's own comes first.
    layouts: Vec<OneCall>,
    /// Why the real cost would be higher or other, if it would.
    doubt: Option<&'static str>,
}

struct OneCall {
    layout: Layout,
    cold: Totals,
    warm: Totals,
}

impl Month {
    pub fn of(call: BilledCall, volume: Volume, counter: &mut Counter) -> Month {
        let model = &call.ledger.model;
        let mut layouts = Vec::new();
        for layout in Layout::ALL {
            let [cold, warm] =
                [false, true].map(|warm| Ledger::of(call.timeline(), model, layout, warm, counter));
            if cold.idle_layout.is_none() || layout == call.ledger.layout {
                layouts.push(OneCall {
                    layout,
                    cold: cold.totals,
                    warm: warm.totals,
                });
            }
        }
        layouts.sort_by_key(|one| one.layout != call.ledger.layout);
        let doubt = if call.scene.review.has_errors() {
            Some("The call has errors, so a working one may cost otherwise.")
        } else if call.ledger.lower_bound {
            Some("A golden has no replies, so these are lower bounds.")
        } else if model.prices.input.is_some() && model.prices.output.is_none() {
            Some("The replies have no price, and are left out.")
        } else {
            None
        };
        Month {
            volume,
            model: model.clone(),
            layouts,
            doubt,
        }
    }

    pub fn more_calls(&mut self) {
        self.volume.calls_a_month = (self.volume.calls_a_month * 10).min(Volume::MOST_CALLS);
    }

    pub fn fewer_calls(&mut self) {
        self.volume.calls_a_month = (self.volume.calls_a_month / 10).max(1);
    }

    fn cost(&self, one: &OneCall) -> Option<f64> {
        let whole = |totals: &Totals| totals.cost_all.or(totals.cost);
        self.volume
            .monthly(&self.model, whole(&one.cold), whole(&one.warm))
    }

    fn cost_uncached(&self) -> Option<f64> {
        let totals = &self.layouts[0].cold;
        let one_call = totals.cost_uncached? + totals.cost_output.unwrap_or(0.0);
        Some(one_call * self.volume.calls_a_month as f64)
    }

    pub fn caption(&self) -> String {
        let calls = counted(self.volume.calls_a_month as usize, "call");
        let (Some(cost), Some(uncached)) = (self.cost(&self.layouts[0]), self.cost_uncached())
        else {
            return format!(
                "{} has no price, so this is how many tokens a month of {calls} would not read from the cache. \
                 Give it one in cutline.toml to see dollars.",
                self.model.name
            );
        };
        format!(
            "At {calls} a month, this agent costs {}. With no cache it would cost {}. To keep the bill low, put \
             what never changes first, and what changes last.",
            self.model.cost(Some(cost)),
            self.model.cost(Some(uncached))
        )
    }

    pub fn draw(&self, buffer: &mut Buffer, area: Rect) {
        let calls = format!(
            "{} a month",
            counted(self.volume.calls_a_month as usize, "call")
        );
        let mut inside =
            chrome::padded(chrome::frame(buffer, area, &calls, "in each layout", false));
        let terms = format!(
            "Calls come at random over {} hours a day, so {:.0}% find the cache warm.",
            self.volume.hours_a_day,
            self.volume.warm_share(&self.model) * 100.0
        );
        let mut remarks = vec![
            Passage::new(terms, theme::PLAIN),
            Passage::new(self.model.price_label(), theme::FAINT),
        ];
        remarks.extend(self.doubt.map(|doubt| Passage::new(doubt, theme::WARNING)));
        chrome::prose_below(buffer, &mut inside, &remarks, 4);

        let mut all = Vec::new();
        for one in &self.layouts {
            let new_tokens = |totals: &Totals| Some((totals.total - totals.read) as f64);
            let tokens =
                self.volume
                    .monthly(&self.model, new_tokens(&one.cold), new_tokens(&one.warm));
            let mut meter = self.meter(
                &one.layout.to_string(),
                self.cost(one),
                tokens.unwrap_or(0.0),
            );
            meter.about = one.layout.about();
            meter.stands_out = all.is_empty();
            all.push(meter);
        }
        let tokens = self.layouts[0].cold.total as f64 * self.volume.calls_a_month as f64;
        let mut uncached = self.meter("no cache", self.cost_uncached(), tokens);
        uncached.about = "every token at the full price";
        all.push(uncached);
        meters::draw(buffer, inside, &all);
    }

    fn meter(&self, label: &str, cost: Option<f64>, tokens: f64) -> CostMeter {
        match cost {
            Some(cost) => CostMeter::new(label, cost, self.model.cost(Some(cost))),
            None => CostMeter::new(label, tokens, format!("≈{} tokens", grouped(tokens as u64))),
        }
    }
}
