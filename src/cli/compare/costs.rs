//! What calls cost on one model in each layout, cold and warm.

use std::sync::Arc;

use serde::Serialize;

use crate::billing::{Counter, Layout, Ledger, Model, Totals, per_1000};
use crate::call::Timeline;

pub struct ModelCosts {
    pub model: Arc<Model>,
    pub layouts: Vec<LayoutCosts>,
    /// The static region is too short for this model to cache it.
    pub is_below_minimum: bool,
}

pub struct LayoutCosts {
    pub layout: Layout,
    /// Why the layout changes nothing for these calls, if that is so.
    pub does_not_apply: Option<&'static str>,
    pub cold: Figures,
    pub warm: Figures,
}

/// One call, or the mean of several.
#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub totals: Totals,
    /// The input alone.
    pub cost_per_1000: Option<f64>,
    pub cost_all_per_1000: Option<f64>,
}

impl ModelCosts {
    pub fn of(calls: &[Arc<Timeline>], model: Arc<Model>, counter: &mut Counter) -> ModelCosts {
        let mut layouts = Vec::new();
        let mut is_below_minimum = false;
        for layout in Layout::ALL {
            let [cold, warm] = [false, true].map(|warm| {
                let ledgers = calls
                    .iter()
                    .map(|call| Ledger::of(call, &model, layout, warm, counter));
                ledgers.collect::<Vec<_>>()
            });
            if layout == Layout::Regions {
                is_below_minimum = cold[0].steps[0].static_tokens < model.minimum;
            }
            let applies_to_none = cold.iter().all(|ledger| ledger.idle_layout.is_some());
            layouts.push(LayoutCosts {
                layout,
                does_not_apply: cold[0].idle_layout.filter(|_| applies_to_none),
                cold: Figures::mean(&cold),
                warm: Figures::mean(&warm),
            });
        }
        ModelCosts {
            model,
            layouts,
            is_below_minimum,
        }
    }
}

impl LayoutCosts {
    pub fn chosen(&self, warm: bool) -> &Figures {
        if warm { &self.warm } else { &self.cold }
    }
}

impl Figures {
    fn mean(ledgers: &[Ledger]) -> Figures {
        let sum = Ledger::sum(ledgers);
        let calls = ledgers.len() as f64;
        let count = |sum: u64| (sum as f64 / calls).round() as u64;
        let dollars = |sum: Option<f64>| sum.map(|sum| sum / calls);
        let totals = Totals {
            requests: count(sum.requests as u64) as usize,
            total: count(sum.read) + count(sum.written) + count(sum.fresh),
            read: count(sum.read),
            written: count(sum.written),
            fresh: count(sum.fresh),
            cost: dollars(sum.cost),
            cost_uncached: dollars(sum.cost_uncached),
            output: sum.output.map(count),
            cost_output: dollars(sum.cost_output),
            cost_all: dollars(sum.cost_all),
        };
        Figures {
            cost_per_1000: totals.cost.map(per_1000),
            cost_all_per_1000: totals.cost_all.map(per_1000),
            totals,
        }
    }
}
