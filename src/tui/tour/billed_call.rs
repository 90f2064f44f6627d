//! The questions that the tour's slides ask of a played call.

use crate::billing::{Bill, Cause, Ledger, Model};
use crate::timeline::Timeline;
use crate::tui::scene::Scene;
use crate::tui::slide::Point;
use crate::tui::slide::meters::CostMeter;

/// A played call and its bills.
#[derive(Clone, Copy)]
pub struct BilledCall<'b> {
    pub scene: &'b Scene,
    pub ledger: &'b Ledger,
}

impl<'b> BilledCall<'b> {
    pub fn timeline(self) -> &'b Timeline {
        &self.scene.timeline
    }

    pub fn model(self) -> &'b Model {
        &self.ledger.model
    }

    pub fn bill(self, step: usize) -> &'b Bill {
        &self.ledger.at(step).bill
    }

    pub fn miss(self, step: usize) -> Option<Cause> {
        self.bill(step).miss.as_ref().map(|miss| miss.cause)
    }

    /// Whether the whole request is under the model's minimum.
    pub fn is_too_short(self, step: usize) -> bool {
        self.miss(step) == Some(Cause::BelowMinimum) && self.bill(step).total < self.model().minimum
    }

    /// The first step that fits, and of those the first with a request of its own. One whose view failed shows nothing true.
    pub fn find(self, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let fits = |step: &usize| !self.timeline().frames[*step].stale && fits(*step);
        let with_request = self.scene.requests.iter().copied().find(fits);
        with_request.or_else(|| (1..=self.scene.last_step()).find(fits))
    }

    /// `if_it_holds`, or else what the miss at this step has to do with the step.
    pub fn outcome(self, step: usize, if_it_holds: &'static str) -> &'static str {
        match self.miss(step) {
            None => if_it_holds,
            Some(Cause::Changed) => {
                "Here a change comes ahead of cached text, so all that follows it is billed anew."
            }
            Some(_) => "This request misses the cache, but for another reason.",
        }
    }

    /// The request's prompt with the cache and without: in dollars or, with no price, in tokens.
    pub fn with_and_without_cache(self, step: usize, remark: String) -> Point {
        let (bill, model) = (self.bill(step), self.model());
        let dollars = |label, cost| CostMeter::new(label, cost, model.cost(Some(cost)));
        let tokens = |label, count| CostMeter::new(label, count as f64, model.tokens(count));
        let (title, meters) = match bill.cost.zip(bill.cost_uncached) {
            Some((cost, uncached)) => (
                "What the prompt costs, without the reply",
                vec![
                    dollars("with the cache", cost).standing_out(),
                    dollars("with no cache", uncached),
                ],
            ),
            None => (
                "The tokens of this prompt",
                vec![
                    tokens("from the cache", bill.read).standing_out(),
                    tokens("in all", bill.total),
                ],
            ),
        };
        Point::Amounts {
            title,
            meters,
            remark,
        }
    }
}
