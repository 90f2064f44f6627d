//! Gives a played call its exchanges: one for each frame, which is a forecast where the model is not asked.

use std::sync::Arc;

use imbl::Vector;

use super::arrange::Arranger;
use super::asking::{RequestSchedule, StepSummary};
use crate::base::diff::shared_start;
use crate::billing::BillingTerms;
use crate::script::{BlockName, Live};
use crate::timeline::{Composed, Exchange, Frame, Item, Output, SharedRequest, Timeline};

/// Makes the exchanges of one play, on one model and in one layout. A step that is added later is all that it works on.
pub struct ExchangeMaker {
    arranger: Arranger,
    terms: BillingTerms,
    exchanges: Vector<Arc<Exchange>>,
    schedule: RequestSchedule,
    /// The step of the last request that is certain to be sent, as it has a step after it.
    last_sent: Option<usize>,
}

impl ExchangeMaker {
    pub fn new(timeline: &Timeline, terms: &BillingTerms) -> ExchangeMaker {
        ExchangeMaker {
            arranger: Arranger::new(timeline, &terms.model.dialect, terms.layout),
            terms: terms.clone(),
            exchanges: Vector::new(),
            schedule: RequestSchedule::default(),
            last_sent: None,
        }
    }

    /// The timeline starts with the frames of the last one that was given.
    pub fn exchanges(&mut self, timeline: &Timeline) -> Vector<Arc<Exchange>> {
        for step in self.exchanges.len()..timeline.frames.len() {
            if step > 0 {
                self.settle_before(timeline, step);
            }
            self.add(timeline, step);
        }
        self.exchanges.clone()
    }

    pub fn why_layout_is_idle(&self) -> Option<&'static str> {
        self.arranger.why_layout_is_idle()
    }

    /// Whether a step has a request, and what the reply is, depends on the steps after it.
    fn settle_before(&mut self, timeline: &Timeline, step: usize) {
        let frame = &timeline.frames[step];
        let before = Arc::make_mut(&mut self.exchanges[step - 1]);
        before.is_forecast = !self.schedule.asks_before(Some(StepSummary::of(frame)));
        if !before.is_forecast {
            self.last_sent = Some(step - 1);
            let live = timeline
                .script
                .step(step)
                .and_then(|next| next.live.as_deref());
            before.recorded = live.map(Live::recorded);
        }
        if let Some(asked) = self.last_sent.filter(|_| StepSummary::of(frame).is_reply())
            && let Output::Items(reply) = &mut Arc::make_mut(&mut self.exchanges[asked]).reply
        {
            let is_the_models =
                |item: &&Item| matches!(item, Item::Agent { .. } | Item::ToolCall { .. });
            reply.extend(frame.added.iter().filter(is_the_models).cloned());
        }
    }

    fn add(&mut self, timeline: &Timeline, step: usize) {
        let frame = &timeline.frames[step];
        self.schedule.take(StepSummary::of(frame));
        let last_sent = self.last_sent.map(|step| &timeline.frames[step]);
        let composed = Composed {
            other_call: self.other_call(timeline, frame),
            has_new_channel_note: last_sent
                .is_some_and(|before| has_new_channel_note(before, frame)),
        };
        self.exchanges.push_back(Arc::new(Exchange {
            step,
            time: frame.elapsed,
            model: self.terms.model.name.as_str().into(),
            request: Arc::new(self.arranger.request(frame)),
            reply: Output::Items(Vec::new()),
            is_forecast: !self.schedule.asks_before(None),
            composed: Some(composed),
            ..Exchange::default()
        }));
    }

    /// On a warm bill, another call has just sent its static region, whenever this one is about to ask.
    fn other_call(&mut self, timeline: &Timeline, frame: &Frame) -> Option<SharedRequest> {
        if !self.terms.warm {
            return None;
        }
        let theirs = Frame {
            blocks: timeline.other_calls.blocks_beside(frame)?,
            open_tools: frame.open_tools.clone(),
            ..Frame::default()
        };
        Some(self.arranger.static_region(&theirs))
    }
}

fn has_new_channel_note(before: &Frame, now: &Frame) -> bool {
    let [before, now] = [before, now].map(|frame| &frame.blocks[BlockName::Identity]);
    if before.same_words(now) {
        return false;
    }
    let shared = shared_start(&before.text, &now.text).len();
    [before, now].iter().any(|identity| {
        let tag = identity.text.rfind("<channel>");
        tag.is_some_and(|tag| identity.text[..tag].trim_end().len() <= shared)
    })
}
