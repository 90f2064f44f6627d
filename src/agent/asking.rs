//! When a simulated call asks the model: ahead of whatever the model does, and for a caller's turn or a tool's result
//! that the call leaves unanswered.

use crate::script::{Kind, Script};
use crate::timeline::Frame;

/// What decides whether a step has a request.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepSummary {
    kind: Kind,
    same_reply: bool,
    skipped: bool,
}

/// Says where a call's requests fall, as it follows the call one step at a time.
#[derive(Clone, Copy, Debug, Default)]
pub struct RequestSchedule {
    /// A caller's turn or a tool's result waits for the model.
    unanswered: bool,
}

impl StepSummary {
    pub fn of(frame: &Frame) -> StepSummary {
        StepSummary {
            kind: frame.kind,
            same_reply: frame.same_reply,
            skipped: frame.skipped,
        }
    }

    /// Whether the model says or does something in this step.
    pub fn is_reply(self) -> bool {
        self.kind.is_the_models() && !self.skipped
    }
}

impl RequestSchedule {
    pub fn take(&mut self, step: StepSummary) {
        match step.kind {
            _ if step.skipped => {}
            Kind::Caller | Kind::Tool => self.unanswered = true,
            Kind::Agent | Kind::Hangup => self.unanswered = false,
            _ => {}
        }
    }

    /// Whether the model is asked after the steps that were taken, given the next one, if there is one.
    pub fn asks_before(self, next: Option<StepSummary>) -> bool {
        let Some(next) = next else {
            return self.unanswered;
        };
        match next.kind {
            _ if next.skipped || next.same_reply => false,
            Kind::Agent | Kind::Tool => true,
            Kind::Caller | Kind::Hangup => self.unanswered,
            _ => false,
        }
    }
}

/// For each of these steps, whether a request belongs to it.
pub fn requests_among(steps: impl Iterator<Item = StepSummary>) -> impl Iterator<Item = bool> {
    let mut steps = steps.peekable();
    let mut asking = RequestSchedule::default();
    std::iter::from_fn(move || {
        asking.take(steps.next()?);
        Some(asking.asks_before(steps.peek().copied()))
    })
}

/// For each step from 0, whether a request belongs to it, unless a step of a golden is skipped.
pub fn requests_of(script: &Script) -> Vec<bool> {
    let steps = script.steps.iter().map(|step| StepSummary {
        kind: step.action.kind(),
        same_reply: step.same_reply,
        skipped: false,
    });
    requests_among(std::iter::once(StepSummary::default()).chain(steps)).collect()
}
