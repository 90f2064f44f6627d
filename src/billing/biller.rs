//! Bills a call step by step, so that a step added at the end costs the same however long the call is.
//!
//! Whether a step has a request depends on the step after it. So the last step is only quoted, and stays out of the
//! cache. It is settled when the next one comes.

use std::sync::Arc;

use imbl::Vector;

use super::asking::{RequestSchedule, StepSummary};
use super::cache::{Cache, Quote, Sent};
use super::ledger::Entry;
use super::meter::Meter;
use super::miss::{Inquiry, Naming};
use super::segment::{Section, WEIGHT_OF_TOKEN};
use super::weigh_plan::PlanWeigher;
use super::weighed::{WeighedRequest, tokens};
use super::{Bill, Counter, Ledger, Part, Terms, Totals};
use crate::api::{Arranger, Fingerprinter, Role};
use crate::call::{Frame, OtherCalls, Timeline};
use crate::host::protocol::Description;
use crate::prompt::Item;

/// Keep it between plays: it goes on where it can, and else starts over.
#[derive(Default)]
pub struct Biller(Option<Books>);

/// The bills of one play on one set of terms.
struct Books {
    /// Each opening of a play describes the agent anew, so this tells one play from another.
    agent: Arc<Description>,
    terms: Terms,
    arranger: Arranger,
    weigher: PlanWeigher,
    fingerprinter: Fingerprinter,
    cache: Cache,
    other_calls: Arc<OtherCalls>,
    last_sent: Option<Sent>,
    /// As it stands after the settled steps.
    asking: RequestSchedule,
    settled: Vector<Entry>,
    /// The newest request that was sent. Its reply may yet grow, so it is not in `earlier_totals`.
    newest_request: Option<NewestRequest>,
    earlier_totals: Totals,
    /// Whether the step after the settled ones is part of an outdated reply.
    next_is_outdated: bool,
}

struct NewestRequest {
    step: usize,
    reply_weight: u64,
}

impl Biller {
    pub fn bill(&mut self, timeline: &Timeline, terms: &Terms, counter: &mut Counter) -> Ledger {
        self.0.take_if(|books| !books.can_go_on_to(timeline, terms));
        if self.0.is_none() {
            counter.next_round();
        }
        let mut meter = Meter {
            model: &terms.model,
            counter,
        };
        let books = self.0.get_or_insert_with(|| Books::open(timeline, terms));
        while books.settled.len() + 1 < timeline.frames.len() {
            books.settle_next(timeline, &mut meter);
        }
        books.ledger(timeline, &mut meter)
    }
}

impl Books {
    fn open(timeline: &Timeline, terms: &Terms) -> Books {
        Books {
            agent: timeline.agent.clone(),
            terms: terms.clone(),
            arranger: Arranger::new(timeline, &terms.model.dialect, terms.layout),
            weigher: PlanWeigher::default(),
            fingerprinter: Fingerprinter::default(),
            cache: Cache::new(&terms.model),
            other_calls: timeline.other_calls.clone(),
            last_sent: None,
            asking: RequestSchedule::default(),
            settled: Vector::new(),
            newest_request: None,
            earlier_totals: Totals::none(),
            next_is_outdated: false,
        }
    }

    fn can_go_on_to(&self, timeline: &Timeline, terms: &Terms) -> bool {
        Arc::ptr_eq(&self.agent, &timeline.agent)
            && self.settled.len() < timeline.frames.len()
            && self.terms == *terms
    }

    /// Bills the first step that is not settled, which has a step after it.
    fn settle_next(&mut self, timeline: &Timeline, meter: &mut Meter) {
        let step = self.settled.len();
        let (frame, next) = (&timeline.frames[step], &timeline.frames[step + 1]);
        let (mut entry, request, quote) = self.forecast(frame, meter);
        self.asking.take(StepSummary::of(frame));
        if self.asking.asks_before(Some(StepSummary::of(next))) {
            if let Some(earlier) = &self.newest_request {
                self.earlier_totals.add(&self.settled[earlier.step].bill);
            }
            entry.number = Some(self.earlier_totals.requests + 1);
            self.last_sent = Some(self.cache.send(request, frame.elapsed, &quote));
            self.newest_request = Some(NewestRequest {
                step,
                reply_weight: 0,
            });
        }
        if !next.same_reply {
            let live = timeline.script.step(step + 1);
            let live = live.and_then(|next| next.live.as_deref());
            entry.recorded = live.map(|live| live.recorded());
            let answered = live.and_then(|live| live.prompt.as_ref());
            self.next_is_outdated =
                answered.is_some_and(|prompt| *prompt != self.fingerprinter.at(timeline, step));
        }
        self.settled.push_back(entry);
        if StepSummary::of(next).is_reply() {
            self.add_output(next, meter);
        }
    }

    /// Adds what the model said or called in this step to the request that it answers.
    fn add_output(&mut self, frame: &Frame, meter: &mut Meter) {
        let Some(request) = &mut self.newest_request else {
            return;
        };
        for item in &frame.added {
            request.reply_weight += output_weight(item, meter);
        }
        let entry = &mut self.settled[request.step];
        let recorded = entry.recorded.and_then(|recorded| recorded.usage.output);
        let output = recorded.unwrap_or(tokens(request.reply_weight));
        entry.bill.set_output(meter.model, Some(output));
    }

    /// On warm terms, another call has just sent its static region, whenever this one is about to ask.
    fn send_another_calls(&mut self, frame: &Frame, meter: &mut Meter) -> Option<Sent> {
        if !self.terms.warm {
            return None;
        }
        let theirs = Frame {
            blocks: self.other_calls.blocks_beside(frame)?,
            open_tools: frame.open_tools.clone(),
            ..Frame::default()
        };
        let plan = self.arranger.static_region(&theirs);
        let request = self.weigher.weigh(&plan, &self.arranger, meter);
        let quote = self.cache.quote(&request, frame.elapsed, meter);
        Some(self.cache.send(request, frame.elapsed, &quote))
    }

    /// What a request after this frame would come to. It leaves nothing in the cache.
    fn forecast(&mut self, frame: &Frame, meter: &mut Meter) -> (Entry, WeighedRequest, Quote) {
        let model = meter.model;
        let another_calls = self.send_another_calls(frame, meter);
        let plan = self.arranger.plan(frame);
        let request = self.weigher.weigh(&plan, &self.arranger, meter);
        let quote = self.cache.quote(&request, frame.elapsed, meter);
        let inquiry = Inquiry {
            model,
            request: &request,
            quote: &quote,
            now: frame.elapsed,
            naming: Naming::Parts,
            partial: false,
        };
        let miss = inquiry.miss(self.last_sent.as_ref().or(another_calls.as_ref()), meter);
        let mut bill = Bill::new(model, &request, &quote, miss);
        bill.set_output(model, Some(0));
        let static_tokens = request.tokens_at(request.start_of(Section::Messages));
        let entry = Entry {
            bill,
            number: None,
            recorded: None,
            outdated: self.next_is_outdated,
            static_tokens,
            standing: model.standing(static_tokens),
        };
        (entry, request, quote)
    }

    /// The settled steps, and the last one as it stands while nothing follows it.
    fn ledger(&mut self, timeline: &Timeline, meter: &mut Meter) -> Ledger {
        let mut totals = self.earlier_totals.clone();
        if let Some(newest) = &self.newest_request {
            totals.add(&self.settled[newest.step].bill);
        }
        let (mut last, ..) = self.forecast(timeline.last(), meter);
        let mut asking = self.asking;
        asking.take(StepSummary::of(timeline.last()));
        if asking.asks_before(None) {
            totals.add(&last.bill);
            last.number = Some(totals.requests);
        }
        let mut steps = self.settled.clone();
        steps.push_back(last);
        Ledger {
            model: self.terms.model.clone(),
            layout: self.terms.layout,
            warm: self.terms.warm,
            totals,
            lower_bound: timeline.is_lower_bound(),
            idle_layout: self.arranger.why_layout_is_idle(),
            steps,
        }
    }
}

/// What the model has to write for this item: what it weighs in the next request, without a message's framing.
fn output_weight(item: &Item, meter: &mut Meter) -> u64 {
    let segment = match item {
        Item::Agent { text } => {
            let text = text.as_str().into();
            meter.text(
                Role::Assistant,
                true,
                text,
                Part::History,
                Section::Messages,
            )
        }
        Item::ToolCall { name, args, .. } => {
            meter.call("", name, &serde_json::json!(args).to_string())
        }
        Item::Caller { .. } | Item::Summary { .. } | Item::ToolResult { .. } => return 0,
    };
    let framing = meter.model.framing.message * WEIGHT_OF_TOKEN;
    segment.weight.saturating_sub(framing)
}
