//! What a provider billed, beside what was predicted. Screens, commands and the page only lay it out.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::api::Usage;
use crate::base::words::grouped;
use crate::billing::{Catalog, Entry, Model, Totals, dollars};
use crate::timeline::Timeline;

/// One figure in words. A side that is not known is `None`, and never 0.
pub struct Figure {
    pub predicted: Option<String>,
    pub billed: Option<String>,
}

/// The figures of one or more requests that a real model answered.
pub struct Answered {
    pub requests: usize,
    /// The models that answered, as they were named.
    pub models: BTreeSet<String>,
    /// One of them is not the model that the prediction is for.
    pub is_other_model: bool,
    /// With the reply. What was billed is at the prices of the model that answered.
    pub cost: Figure,
    pub total: Figure,
    pub read: Figure,
    pub written: Figure,
    pub fresh: Figure,
    /// The billed tokens that were read, written and at the full price, for a bar.
    pub split: [u64; 3],
    /// A reply's length and a time are only ever measured.
    pub output: Option<String>,
    pub first_tokens_ms: Vec<u64>,
}

impl Answered {
    /// Of those entries that have a recorded usage, if any has.
    pub fn of<'e>(
        entries: impl IntoIterator<Item = &'e Entry>,
        timeline: &Timeline,
    ) -> Option<Answered> {
        let entries = Vec::from_iter(entries.into_iter().filter(|entry| entry.usage().is_some()));
        let mut approx = entries.first()?.model.approx();
        let (mut models, mut is_other_model, mut cost) = (BTreeSet::new(), false, Some(0.0));
        for entry in &entries {
            let (name, model) = answered_by(entry, timeline);
            models.insert(name);
            is_other_model |= model
                .as_ref()
                .is_none_or(|model| model.name != entry.model.name);
            let own_cost = model.and_then(|model| billed_cost(entry, &model));
            cost = cost.zip(own_cost).map(|(sum, own)| sum + own);
            approx = approx.max(entry.model.approx());
        }
        let sum = |count: fn(Usage) -> Option<u64>| {
            let add = |sum: u64, entry: &&Entry| sum.checked_add(count(entry.usage()?)?);
            entries.iter().try_fold(0, add)
        };
        let (read, written) = (sum(|usage| usage.read), sum(|usage| usage.written));
        let fresh = sum(|usage| {
            let cached = usage
                .read
                .unwrap_or(0)
                .saturating_add(usage.written.unwrap_or(0));
            Some(usage.total?.saturating_sub(cached))
        });
        let predicted = Totals::of(entries.iter().map(|entry| &entry.bill));
        let knows_hits = entries.iter().all(|entry| !entry.exchange.markers_lost);
        let tokens = |is_predicted: bool, predicted: u64, billed: Option<u64>| Figure {
            predicted: is_predicted.then(|| format!("{approx}{}", grouped(predicted))),
            billed: billed.map(grouped),
        };
        let waits = entries
            .iter()
            .filter_map(|entry| entry.exchange.recorded?.first_token_ms);
        Some(Answered {
            requests: entries.len(),
            models,
            is_other_model,
            cost: Figure {
                predicted: predicted
                    .cost_all
                    .map(|sum| format!("{approx}{}", dollars(sum))),
                billed: cost.map(dollars),
            },
            total: tokens(true, predicted.total, sum(|usage| usage.total)),
            read: tokens(knows_hits, predicted.read, read),
            written: tokens(knows_hits, predicted.written, written),
            fresh: tokens(knows_hits, predicted.fresh, fresh),
            split: [read, written, fresh].map(|count| count.unwrap_or(0)),
            output: sum(|usage| usage.output).map(grouped),
            first_tokens_ms: waits.collect(),
        })
    }
}

/// An app's request names its model. A composed one can be billed for any, so its reply, in the next step, says which.
fn answered_by(entry: &Entry, timeline: &Timeline) -> (String, Option<Arc<Model>>) {
    let reply = timeline.script.step(entry.exchange.step + 1);
    match reply.and_then(|reply| reply.live.as_ref()) {
        Some(live) if !timeline.is_captured() => {
            let catalog = Catalog::new(&timeline.config).ok();
            let model = catalog.and_then(|catalog| catalog.known(&live.model).cloned());
            (live.model.clone(), model)
        }
        _ => (entry.model.name.clone(), Some(entry.model.clone())),
    }
}

/// A usage does not say how much was written for the longer lifetime, which has another price.
fn billed_cost(entry: &Entry, model: &Model) -> Option<f64> {
    let usage = entry.usage()?;
    let is_kept_longer = (entry.sent.expires - entry.sent.time).floor() > entry.model.lifetime;
    let has_two_prices = is_kept_longer && model.prices.long_write != model.prices.write;
    if has_two_prices && usage.written > Some(0) {
        return None;
    }
    model.recorded_cost(&usage)
}
