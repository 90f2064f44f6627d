//! A played call with all that is worked out from it ahead of time, so that drawing a step costs the same in any call.

use std::sync::Arc;

use imbl::Vector;

use super::widgets::bill::BillRows;
use crate::agent::call::Outcomes;
use crate::base::Problem;
use crate::billing::Ledger;
use crate::review::Review;
use crate::script::Kind;
use crate::simulate::Simulation;
use crate::timeline::{Part, Timeline};

/// A simulation, ready to be drawn.
pub struct Scene {
    pub timeline: Arc<Timeline>,
    /// `None` until the tokenizer has loaded.
    pub ledger: Option<Ledger>,
    pub review: Review,
    /// Each problem once, with its step, the gravest first.
    pub problems: Vec<(usize, Problem)>,
    /// The steps that have a request, in the order in which they were sent.
    pub requests: Vector<usize>,
    pub outcomes: Outcomes,
    /// Every line of the log: its step, and its place in that step's.
    pub logged: Vector<(usize, usize)>,
    /// The steps whose `confirm` tool has run before, and is held until the user allows it again.
    pub held: Vector<usize>,
    /// The view failed to render at some step.
    pub has_stale_frame: bool,
}

impl Scene {
    pub fn new(simulation: Simulation) -> Scene {
        Scene::after(None, simulation)
    }

    /// Where the simulation only adds steps to `earlier`, only those are looked at.
    pub fn after(earlier: Option<&Scene>, simulation: Simulation) -> Scene {
        let Simulation {
            timeline,
            ledger,
            review,
            outcomes,
        } = simulation;
        let mut problems = Vec::new();
        for (step, problem) in review.distinct() {
            problems.push((step, problem.clone()));
        }
        let mut scene = Scene {
            requests: ledger
                .as_ref()
                .map(|ledger| steps_of_requests(&timeline, ledger))
                .unwrap_or_default(),
            outcomes,
            timeline,
            ledger,
            review,
            problems,
            logged: Vector::new(),
            held: Vector::new(),
            has_stale_frame: false,
        };
        let earlier = earlier.filter(|earlier| scene.timeline.continues(&earlier.timeline));
        scene.index_frames(earlier);
        scene
    }

    fn index_frames(&mut self, earlier: Option<&Scene>) {
        if let Some(earlier) = earlier {
            self.logged = earlier.logged.clone();
            self.held = earlier.held.clone();
            self.has_stale_frame = earlier.has_stale_frame;
        }
        let first_new = earlier.map_or(0, |earlier| earlier.last_step() + 1);
        for step in first_new..=self.last_step() {
            let frame = &self.timeline.frames[step];
            self.logged
                .extend((0..frame.log.len()).map(|line| (step, line)));
            if frame.awaits_confirmation {
                self.held.push_back(step);
            }
            self.has_stale_frame |= frame.stale;
        }
    }

    pub fn last_step(&self) -> usize {
        self.timeline.frames.len() - 1
    }

    /// Its call goes on past the steps that have been played so far.
    pub fn is_partial(&self) -> bool {
        self.last_step() < self.timeline.script.steps.len()
    }

    /// The step of the request that this step's is held against.
    pub fn request_before(&self, step: usize) -> Option<usize> {
        let ledger = self.ledger.as_ref()?;
        Some(ledger.request(ledger.at(step).compared_with?).exchange.step)
    }

    /// The step whose request the screen shows at this one. On a reply it is the request that produced it, unless the
    /// reply leads to another request or changes the prompt.
    pub fn shown_step(&self, step: usize) -> usize {
        let frames = &self.timeline.frames;
        let is_quiet_reply = |step: usize| {
            frames[step].kind.is_the_models()
                && !frames[step].skipped
                && self.timeline.resent(step).next().is_none()
        };
        let Some(ledger) = &self.ledger else {
            return step;
        };
        let mut asked = step;
        while ledger.request_at(asked).is_none() {
            if asked == 0 || !is_quiet_reply(asked) {
                return step;
            }
            asked -= 1;
        }
        asked
    }

    /// Whether the part is sent anew at this step. The first sending of a prompt is no change.
    pub fn is_sent_again(&self, step: usize, part: Part) -> bool {
        let timeline = &self.timeline;
        let had_a_prompt = timeline.before(step).is_some_and(|before| {
            timeline
                .parts()
                .any(|part| !before.blocks.text(part).is_empty())
        });
        timeline.frames[step].kind != Kind::Open
            && (had_a_prompt || !timeline.is_captured())
            && timeline.is_resent(step, part)
    }

    pub fn bill_rows(&self, step: usize) -> Option<BillRows<'_>> {
        let ledger = self.ledger.as_ref()?;
        // An app has no forecast, as only its own code can build a request.
        let entry = Some(ledger.at(step))
            .filter(|entry| entry.number.is_some() || !self.timeline.is_captured())?;
        let is_stale = self.timeline.frames[step].stale;
        Some(BillRows {
            label: match entry.number {
                Some(number) => format!("request {number}"),
                None => "forecast".to_owned(),
            },
            bill: &entry.bill,
            model: &entry.model,
            caveat: is_stale
                .then_some("the view failed to render, so these figures are not for it"),
            is_lower_bound: ledger.lower_bound || entry.exchange.is_partial,
        })
    }
}

fn steps_of_requests(timeline: &Timeline, ledger: &Ledger) -> Vector<usize> {
    if timeline.is_captured() {
        return ledger.sent().map(|entry| entry.exchange.step).collect();
    }
    // A composed call has one entry for each step, so a long one needs no pass over them.
    ledger.requests.clone()
}
