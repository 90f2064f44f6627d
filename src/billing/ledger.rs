//! A whole call's requests, billed in order.

use std::sync::Arc;

use super::arrange::Arranger;
use super::cache::Cache;
use super::meter::Meter;
use super::miss::{Inquiry, Naming};
use super::piece::Section;
use super::{Bill, Counter, Layout, Model, Standing, Totals};
use crate::call::{Frame, Timeline};
use crate::script::{Kind, Script};

#[derive(Clone, Debug)]
pub struct Ledger {
    pub model: Arc<Model>,
    pub layout: Layout,
    /// An earlier call is taken to have left the static region cached.
    pub warm: bool,
    pub totals: Totals,
    /// The call has no replies in it, so a real one would cost more.
    pub lower_bound: bool,
    /// One for each frame.
    pub steps: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Without a `number`, a forecast: what a request would come to if one were sent now.
    pub bill: Bill,
    /// The number, from 1, of the request that belongs to this step.
    pub number: Option<usize>,
    /// The definitions and the system text, which must reach the model's minimum to be cached by themselves.
    pub static_tokens: u64,
    pub standing: Standing,
}

impl Entry {
    pub fn request(&self) -> Option<&Bill> {
        self.number.map(|_| &self.bill)
    }
}

impl Ledger {
    pub fn of(
        timeline: &Timeline,
        model: &Arc<Model>,
        layout: Layout,
        warm: bool,
        counter: &mut Counter,
    ) -> Ledger {
        counter.next_round();
        let frames = &timeline.frames;
        let asks = asks_model(frames);
        let meter = Meter {
            model,
            counter: Some(counter),
        };
        let mut arranger = Arranger::new(timeline, frames.len().saturating_sub(1), layout, meter);
        let mut cache = Cache::new(model);
        let mut earlier = None;

        let first = asks.iter().position(|asks| *asks).unwrap_or(0);
        if let Some(frame) = frames.get(first).filter(|_| warm) {
            let request = arranger.static_region(first);
            let quote = cache.quote(&request, frame.elapsed, &mut arranger.meter);
            earlier = Some(cache.send(request, frame.elapsed, &quote));
        }

        let mut sent = 0;
        let mut steps = Vec::with_capacity(frames.len());
        for (index, frame) in frames.iter().enumerate() {
            let request = arranger.request(index);
            let now = frame.elapsed;
            let quote = cache.quote(&request, now, &mut arranger.meter);
            let inquiry = Inquiry {
                model,
                request: &request,
                quote: &quote,
                now,
                naming: Naming::Parts,
                partial: false,
            };
            let bill = Bill::new(
                model,
                &request,
                &quote,
                inquiry.miss(earlier.as_ref(), &mut arranger.meter),
            );
            let static_tokens = request.tokens_at(request.start_of(Section::Messages));
            if asks[index] {
                sent += 1;
                earlier = Some(cache.send(request, now, &quote));
            }
            let number = asks[index].then_some(sent);
            steps.push(Entry {
                bill,
                number,
                static_tokens,
                standing: model.standing(static_tokens),
            });
        }
        let totals = Totals::of(steps.iter().filter_map(Entry::request));
        Ledger {
            model: model.clone(),
            layout,
            warm,
            totals,
            lower_bound: timeline.is_lower_bound(),
            steps,
        }
    }
}

/// For each step, whether a request belongs to it, unless a step of a golden is skipped.
pub fn requests_of(script: &Script) -> Vec<bool> {
    let steps = script.steps.iter().map(|step| Frame {
        kind: step.action.kind(),
        same_reply: step.same_reply,
        ..Frame::default()
    });
    asks_model(&std::iter::once(Frame::default()).chain(steps).collect())
}

/// For each frame, whether the model is asked just after it: ahead of whatever the model does, and for a caller's turn
/// or a tool's result that the call leaves unanswered.
fn asks_model(frames: &imbl::Vector<Frame>) -> Vec<bool> {
    let mut unanswered = false;
    let asks_after = |index: usize| {
        match frames[index].kind {
            _ if frames[index].skipped => {}
            Kind::Caller | Kind::Tool => unanswered = true,
            Kind::Agent | Kind::Hangup => unanswered = false,
            _ => {}
        }
        frames
            .get(index + 1)
            .map_or(unanswered, |next| match next.kind {
                _ if next.skipped || next.same_reply => false,
                Kind::Agent | Kind::Tool => true,
                Kind::Caller | Kind::Hangup => unanswered,
                _ => false,
            })
    };
    (0..frames.len()).map(asks_after).collect()
}
