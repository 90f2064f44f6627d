//! Bills a played call: lays its frames out as exchanges, and hands those to the biller.

use std::sync::Arc;

use crate::agent::ExchangeMaker;
use crate::base::limits;
use crate::billing::{Biller, BillingTerms, Counter, Ledger, Model};
use crate::review::findings::{Finding, Findings};
use crate::review::in_calls;
use crate::timeline::{Layout, Timeline};

/// Bills one play on one set of terms, and goes on when the play does.
pub struct CallBiller {
    terms: BillingTerms,
    /// The timeline that was billed last.
    timeline: Timeline,
    maker: ExchangeMaker,
    biller: Biller,
    /// Kept once the call is longer than the part that is looked at.
    findings: Option<Findings>,
}

impl CallBiller {
    pub fn new(timeline: &Timeline, terms: BillingTerms, counter: &mut Counter) -> CallBiller {
        counter.next_round();
        CallBiller {
            maker: ExchangeMaker::new(timeline, &terms),
            biller: Biller::default(),
            findings: None,
            timeline: timeline.clone(),
            terms,
        }
    }

    pub fn can_go_on_to(&self, timeline: &Timeline, terms: &BillingTerms) -> bool {
        let has_same_traffic = Arc::ptr_eq(&timeline.other_calls, &self.timeline.other_calls);
        timeline.continues(&self.timeline) && has_same_traffic && self.terms == *terms
    }

    /// Gives the timeline its exchanges, and bills them.
    pub fn bill(&mut self, timeline: &mut Timeline, counter: &mut Counter) -> Ledger {
        timeline.exchanges = self.maker.exchanges(timeline);
        self.timeline = timeline.clone();
        let model = |_: &str| self.terms.model.clone();
        Ledger {
            layout: Some(self.terms.layout),
            idle_layout: self.maker.why_layout_is_idle(),
            warm: self.terms.warm,
            lower_bound: timeline.is_lower_bound(),
            ..self.biller.bill(&timeline.exchanges, model, counter)
        }
    }

    /// `ledger` is the last that [`CallBiller::bill`] gave.
    pub fn findings(&mut self, ledger: &Ledger, counter: &mut Counter) -> Findings {
        if let Some(findings) = &self.findings {
            return findings.clone();
        }
        let mut start = self.timeline.clone();
        if let Some(first_left_out) = ledger.requests.get(limits::REQUESTS_WITH_FINDINGS) {
            start.frames = start
                .frames
                .take(start.frames.len().min(first_left_out + 2));
        }
        let BillingTerms {
            model,
            layout,
            warm,
        } = &self.terms;
        let mut bill =
            |timeline: &Timeline, warm| bill_again(timeline, model, *layout, warm, counter);
        let cold = if *warm { &bill(&start, false) } else { ledger };
        let between_calls = (!start.other_calls.problems.is_empty()).then(|| {
            let shared = Timeline {
                other_calls: Arc::default(),
                ..start.clone()
            };
            in_calls::between_calls(&start, &bill(&start, true), &bill(&shared, true))
        });
        let mut findings = in_calls::find(&self.timeline, cold, counter);
        // A text that changes within the call has been found there already.
        let is_new = |new: &Finding| findings.list.iter().all(|known| known.source != new.source);
        if let Some(new) = between_calls.flatten().filter(is_new) {
            let ahead = findings
                .list
                .partition_point(|known| known.order(&new).is_lt());
            findings.list.insert(ahead, new);
            // It is priced warm and the others cold, so they have no sum.
            findings.saving_together = None;
        }
        self.findings = findings.of_the_first.map(|_| findings.clone());
        findings
    }
}

/// What a call that has been played would be billed on other terms.
pub fn bill_again(
    timeline: &Timeline,
    model: &Arc<Model>,
    layout: Layout,
    warm: bool,
    counter: &mut Counter,
) -> Ledger {
    let terms = BillingTerms {
        model: model.clone(),
        layout,
        warm,
    };
    CallBiller::new(timeline, terms, counter).bill(&mut timeline.clone(), counter)
}
