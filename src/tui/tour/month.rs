//! The last slide: what a month of such calls costs in each layout, and with no cache.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::billed_call::BilledCall;
use crate::base::words::{counted, grouped};
use crate::billing::{Counter, Volume};
use crate::simulate::{LayoutCosts, ModelCosts};
use crate::timeline::Timeline;
use crate::tui::slide::meters::{self, CostMeter};
use crate::tui::theme;
use crate::tui::widgets::{Passage, chrome};

pub const TITLE: &str = "A month of such calls";

/// The costs of a month of calls, for the last slide.
pub struct Month {
    volume: Volume,
    /// Its layouts are those that apply to the call, and the tour's own comes first.
    costs: ModelCosts,
    /// Why the real cost would be higher or other, if it would.
    doubt: Option<&'static str>,
}

impl Month {
    pub fn of(
        call: BilledCall,
        traffic: &[Arc<Timeline>],
        volume: Volume,
        counter: &mut Counter,
    ) -> Month {
        let model = &call.ledger.model;
        let mut calls: Vec<_> = traffic.iter().map(Arc::as_ref).collect();
        if calls.is_empty() {
            calls.push(call.timeline());
        }
        let mut costs = ModelCosts::of(&calls, model.clone(), counter);
        let is_the_tours = |row: &LayoutCosts| Some(row.layout) == call.ledger.layout;
        let layouts = &mut costs.layouts;
        layouts.retain(|row| row.does_not_apply.is_none() || is_the_tours(row));
        layouts.sort_by_key(|row| !is_the_tours(row));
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
            costs,
            doubt,
        }
    }

    pub fn more_calls(&mut self) {
        self.volume.calls_a_month = (self.volume.calls_a_month * 10).min(Volume::MOST_CALLS);
    }

    pub fn fewer_calls(&mut self) {
        self.volume.calls_a_month = (self.volume.calls_a_month / 10).max(1);
    }

    fn cost(&self, row: &LayoutCosts) -> Option<f64> {
        self.costs
            .monthly(row, self.volume, |call| call.cost_all.or(call.cost))
    }

    fn cost_uncached(&self) -> Option<f64> {
        let totals = &self.costs.layouts[0].cold.totals;
        let one_call = totals.cost_uncached? + totals.cost_output.unwrap_or(0.0);
        Some(one_call * self.volume.calls_a_month as f64)
    }

    pub fn caption(&self) -> String {
        let calls = counted(self.volume.calls_a_month as usize, "call");
        let (Some(cost), Some(uncached)) =
            (self.cost(&self.costs.layouts[0]), self.cost_uncached())
        else {
            return format!(
                "{} has no price, so this is how many tokens a month of {calls} would not read from the cache. \
                 Give it one in cutline.toml to see dollars.",
                self.costs.model.name
            );
        };
        format!(
            "At {calls} a month, this agent costs {}. With no cache it would cost {}. To keep the bill low, put \
             what never changes first, and what changes last.",
            self.costs.model.cost(Some(cost)),
            self.costs.model.cost(Some(uncached))
        )
    }

    pub fn draw(&self, buffer: &mut Buffer, area: Rect) {
        let calls = format!(
            "{} a month",
            counted(self.volume.calls_a_month as usize, "call")
        );
        let basis = match self.costs.layouts[0].cold.ledgers.len() {
            1 => "from one call".to_owned(),
            calls => format!("from the mean of {calls} calls"),
        };
        let about = format!("in each layout, {basis}");
        let mut inside = chrome::padded(chrome::frame(buffer, area, &calls, &about, false));
        let terms = format!(
            "Calls come at random over {} hours a day, so {:.0}% find the cache warm.",
            self.volume.hours_a_day,
            self.costs.warm_share(self.volume) * 100.0
        );
        let mut remarks = vec![
            Passage::new(terms, theme::PLAIN),
            Passage::new(self.costs.model.price_label(), theme::FAINT),
        ];
        remarks.extend(self.doubt.map(|doubt| Passage::new(doubt, theme::WARNING)));
        chrome::prose_below(buffer, &mut inside, &remarks, 4);

        let mut all = Vec::new();
        for one in &self.costs.layouts {
            let tokens = self.costs.monthly(one, self.volume, |call| {
                Some((call.total - call.read) as f64)
            });
            let mut meter = self.meter(
                &one.layout.to_string(),
                self.cost(one),
                tokens.unwrap_or(0.0),
            );
            meter.about = one.layout.about();
            meter.stands_out = all.is_empty();
            all.push(meter);
        }
        let tokens =
            self.costs.layouts[0].cold.totals.total as f64 * self.volume.calls_a_month as f64;
        let mut uncached = self.meter("no cache", self.cost_uncached(), tokens);
        uncached.about = "every token at the full price";
        all.push(uncached);
        meters::draw(buffer, inside, &all);
    }

    fn meter(&self, label: &str, cost: Option<f64>, tokens: f64) -> CostMeter {
        match cost {
            Some(cost) => CostMeter::new(label, cost, self.costs.model.cost(Some(cost))),
            None => CostMeter::new(label, tokens, format!("≈{} tokens", grouped(tokens as u64))),
        }
    }
}
