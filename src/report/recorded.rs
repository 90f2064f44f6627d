//! For a call that a real model answered: what the provider billed, beside what was predicted.
//!
//! Only the model's name and the counts are taken from a step's `live`. The rest of it, such as the
//! model's thinking, may hold personal data in any form, so it never reaches the page.

use std::collections::BTreeSet;

use serde::Serialize;

use super::mask::Mask;
use crate::base::words;
use crate::billing::{Bill, Catalog, Ledger, Totals, dollars};
use crate::live::median;
use crate::script::Live;
use crate::timeline::Timeline;

const NOT_GIVEN: &str = "not given";

/// A small table, for one request or for all that were answered.
#[derive(Serialize)]
pub struct BilledBesidePredicted {
    requests: usize,
    /// The models that answered.
    answered_by: String,
    /// One of them is not the model that the prediction is for.
    is_other_model: bool,
    /// A label, what was predicted and what was billed.
    rows: Vec<[String; 3]>,
}

/// The requests that a real model answered.
pub struct Answered<'a> {
    timeline: &'a Timeline,
    ledger: &'a Ledger,
    catalog: &'a Catalog,
    mask: &'a Mask<'a>,
}

impl<'a> Answered<'a> {
    pub fn new(
        timeline: &'a Timeline,
        ledger: &'a Ledger,
        catalog: &'a Catalog,
        mask: &'a Mask,
    ) -> Self {
        Answered {
            timeline,
            ledger,
            catalog,
            mask,
        }
    }

    pub fn at(&self, index: usize) -> Option<BilledBesidePredicted> {
        Some(self.compare(&[self.reply_to(index)?]))
    }

    pub fn in_all(&self) -> Option<BilledBesidePredicted> {
        let replies: Vec<_> = (0..self.timeline.frames.len())
            .filter_map(|index| self.reply_to(index))
            .collect();
        (!replies.is_empty()).then(|| self.compare(&replies))
    }

    /// A request belongs to the step before its reply.
    fn reply_to(&self, index: usize) -> Option<(&'a Bill, &'a Live)> {
        let bill = self.ledger.at(index).request()?;
        Some((bill, self.timeline.script.step(index + 1)?.live.as_ref()?))
    }

    fn compare(&self, replies: &[(&Bill, &Live)]) -> BilledBesidePredicted {
        let model = &self.ledger.model;
        let predicted = Totals::of(replies.iter().map(|(bill, _)| *bill));
        let lives: Vec<&Live> = replies.iter().map(|(_, live)| *live).collect();
        // A sum is unknown if any of its counts is.
        let billed = |count: fn(&Live) -> Option<u64>| {
            let sum = lives
                .iter()
                .try_fold(0u64, |sum, live| sum.checked_add(count(live)?));
            sum.map_or(NOT_GIVEN.to_owned(), words::grouped)
        };
        let row =
            |label: &str, predicted: String, billed: String| [label.to_owned(), predicted, billed];
        let mut rows = vec![
            row("Cost", model.cost(predicted.cost_all), self.cost(&lives)),
            row(
                "Prompt tokens",
                model.tokens(predicted.total),
                billed(|live| live.usage.total),
            ),
            row(
                "Read",
                model.tokens(predicted.read),
                billed(|live| live.usage.read),
            ),
            row(
                "Written",
                model.tokens(predicted.written),
                billed(|live| live.usage.written),
            ),
            // A reply's length and a time are only ever measured.
            row(
                "Reply tokens",
                String::new(),
                billed(|live| live.usage.output),
            ),
        ];
        let waits: Vec<_> = lives
            .iter()
            .filter_map(|live| live.first_token_ms)
            .collect();
        if let Some(median) = median(waits.iter().copied()) {
            let label = if waits.len() == 1 {
                "First word"
            } else {
                "First word, median"
            };
            rows.push(row(
                label,
                String::new(),
                format!("{} ms", words::grouped(median)),
            ));
        }

        let names: BTreeSet<_> = lives.iter().map(|live| live.model.as_str()).collect();
        let is_predicted = |name: &str| {
            self.catalog
                .find(name)
                .is_ok_and(|found| found.name == model.name)
        };
        // The id of a tuned model, or of a deployment, names its owner.
        let shown = names.iter().map(|name| match self.catalog.known(name) {
            Some(known) if !self.mask.shows_all() => known.name.clone(),
            _ => self.mask.text(name),
        });
        BilledBesidePredicted {
            requests: replies.len(),
            is_other_model: !names.iter().all(|name| is_predicted(name)),
            answered_by: words::clip(&Vec::from_iter(shown).join(", "), 120),
            rows,
        }
    }

    /// At the prices of the models that answered.
    fn cost(&self, lives: &[&Live]) -> String {
        let mut sum = 0.0;
        for live in lives {
            let model = self.catalog.find(&live.model).ok();
            match model.and_then(|model| model.recorded_cost(&live.usage)) {
                Some(cost) => sum += cost,
                None if live.usage.total.is_none() || live.usage.output.is_none() => {
                    return NOT_GIVEN.to_owned();
                }
                None => return "no price".to_owned(),
            }
        }
        dollars(sum)
    }
}
