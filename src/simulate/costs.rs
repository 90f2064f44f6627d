//! What calls cost on one model in each layout, cold and warm, and what a month of them does.
//!
//! `compare`, `diff`, the tour and the shared page all take their figures from here.

use std::sync::Arc;

use serde::Serialize;

use super::bill_again;
use crate::agent::requests_of;
use crate::billing::{Counter, Entry, Ledger, Model, Totals, Volume, per_1000};
use crate::script::Script;
use crate::timeline::{Layout, Timeline};

/// The same calls on one model, in every layout.
pub struct ModelCosts {
    pub model: Arc<Model>,
    /// In the order of [`Layout::ALL`].
    pub layouts: Vec<LayoutCosts>,
    /// The static region is too short for this model to cache it.
    pub is_below_minimum: bool,
    /// The static region differs from call to call, so a warm call reads it only as far as that, if at all.
    pub static_differs: bool,
}

/// The same calls in one layout, with no other traffic and with so much that the shared prefix never expires.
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
    #[serde(skip)]
    pub ledgers: Vec<Ledger>,
}

/// Keeps the calls that stand for the agent's traffic, which are those with a reply. A golden, or a state that `explore`
/// saved, would pull the mean down. With no reply in any, those that at least ask the model are kept.
pub fn keep_traffic<T>(calls: &mut Vec<T>, script_of: impl Fn(&T) -> &Script) {
    let likeness = |call: &T| likeness_to_traffic(script_of(call));
    let best = calls.iter().map(likeness).max();
    calls.retain(|call| Some(likeness(call)) == best);
}

/// The calls for which this is the greatest are those that [`keep_traffic`] keeps.
pub fn likeness_to_traffic(script: &Script) -> (bool, bool) {
    let mut kinds = script.steps.iter().map(|step| step.action.kind());
    let has_a_reply = !script.is_golden() && kinds.any(|kind| kind.is_the_models());
    (has_a_reply, requests_of(script).contains(&true))
}

impl ModelCosts {
    /// There must be at least one call.
    pub fn of(calls: &[&Timeline], model: Arc<Model>, counter: &mut Counter) -> ModelCosts {
        let mut layouts = Vec::new();
        for layout in Layout::ALL {
            let [cold, warm] = [false, true].map(|warm| {
                let ledgers = calls
                    .iter()
                    .map(|call| bill_again(call, &model, layout, warm, counter));
                Figures::mean(ledgers.collect())
            });
            let applies_to_none = cold.ledgers.iter().all(|call| call.idle_layout.is_some());
            layouts.push(LayoutCosts {
                layout,
                does_not_apply: cold.ledgers[0].idle_layout.filter(|_| applies_to_none),
                cold,
                warm,
            });
        }
        ModelCosts {
            is_below_minimum: layouts[0].cold.ledgers[0].at(0).static_tokens() < model.minimum,
            static_differs: calls
                .iter()
                .any(|call| !call.other_calls.share(&call.frames[0])),
            model,
            layouts,
        }
    }

    /// The share of calls that open with a prefix which another call has left cached.
    pub fn warm_share(&self, volume: Volume) -> f64 {
        let calls = &self.layouts[0].warm.ledgers;
        let opens_warm = |call: &&Ledger| {
            let first = call.entries.iter().find_map(Entry::request);
            !self.static_differs || first.is_some_and(|bill| bill.read > 0)
        };
        let can_be_warm = calls.iter().filter(opens_warm).count();
        volume.warm_share(&self.model) * can_be_warm as f64 / calls.len() as f64
    }

    /// A month's sum of one figure of a call, such as its cost.
    pub fn monthly(
        &self,
        row: &LayoutCosts,
        volume: Volume,
        figure: impl Fn(&Totals) -> Option<f64>,
    ) -> Option<f64> {
        let (cold, warm) = (figure(&row.cold.totals)?, figure(&row.warm.totals)?);
        // The same share holds at each point where a call needs another's prefix: its start, a pause and a new channel.
        let share = volume.warm_share(&self.model);
        Some(volume.calls_a_month as f64 * (share * warm + (1.0 - share) * cold))
    }
}

impl LayoutCosts {
    pub fn chosen(&self, warm: bool) -> &Figures {
        if warm { &self.warm } else { &self.cold }
    }
}

impl Figures {
    pub fn mean(ledgers: Vec<Ledger>) -> Figures {
        let sum = Ledger::sum(&ledgers);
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
            ledgers,
        }
    }
}
