//! Makes steps of what happened in a real call, however untidy that was.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde_json::Value;

use super::call::RealCall;
use super::evidence::Evidence;
use super::left_out::LeftOut;
use crate::api::{Content, Role};
use crate::script::{Action, Kind, Live, Opening, Step, ToolCall};

/// A shorter gap is the time that it takes to say something.
const SHORTEST_PAUSE: f64 = 10.0;
/// A longer gap is a clock that was wrong, and more than a `wait` step takes.
const LONGEST_PAUSE: f64 = 365.0 * 24.0 * 3600.0;

/// Takes a call's events in order.
#[derive(Default)]
pub struct CallBuilder {
    pub call: RealCall,
    /// The tool steps that have no result yet, each with its call's id.
    unanswered: Vec<(String, usize)>,
    /// A tool call that comes now is part of the last step's reply.
    is_reply_open: bool,
    last_time: Option<f64>,
    /// The seconds of the pauses that no `wait` step has yet.
    paused: f64,
}

impl CallBuilder {
    pub fn new(name: String, file: &Path, line: u32) -> CallBuilder {
        let mut builder = CallBuilder::default();
        builder.call.script.opening.imported = true;
        (builder.call.name, builder.call.file, builder.call.line) = (name, file.to_owned(), line);
        builder
    }

    pub fn opening(&mut self) -> &mut Opening {
        &mut self.call.script.opening
    }

    pub fn steps(&mut self) -> &mut Vec<Step> {
        &mut self.call.script.steps
    }

    pub fn leave_out(&mut self, what: LeftOut) {
        *self.call.left_out.entry(what).or_default() += 1;
    }

    /// The next event's time, in seconds since 1970. The first gives the call its date.
    pub fn at(&mut self, time: Option<f64>) {
        let Some(time) = time else { return };
        let gap = time - self.last_time.unwrap_or(time);
        if (SHORTEST_PAUSE..LONGEST_PAUSE).contains(&gap) {
            self.paused += gap;
        }
        self.last_time = Some(self.last_time.map_or(time, |last| last.max(time)));
        // A log of cutline's own may count from 0.
        if time > LONGEST_PAUSE
            && let Ok(time) = Timestamp::from_second(time as i64)
        {
            let date = Offset::UTC.to_datetime(time).date();
            self.opening().today.get_or_insert(date);
        }
    }

    /// Adds a step that is not the model's.
    pub fn add(&mut self, action: Action) {
        let paused = std::mem::take(&mut self.paused).min(LONGEST_PAUSE);
        if paused > 0.0 && !self.steps().is_empty() {
            let wait = (paused.round() as u64).into();
            self.steps().push(Action::Wait { wait }.into());
        }
        self.end_reply();
        self.steps().push(action.into());
    }

    pub fn caller(&mut self, text: &str) {
        if !text.trim().is_empty() {
            let caller = text.trim().to_owned();
            self.add(Action::Caller { caller });
        }
    }

    /// Words start a reply, unless they come with the tool calls just before them.
    pub fn words(&mut self, text: &str, with_the_calls: bool) {
        if !text.trim().is_empty() {
            let agent = text.to_owned();
            self.reply_with(Action::Agent { agent }, with_the_calls);
        }
    }

    /// Words that the agent's code had it say.
    pub fn unasked_words(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.words(text, false);
            self.call.unasked.push(self.call.script.steps.len() - 1);
            self.end_reply();
        }
    }

    /// No model is asked again after words alone, so a call that follows them is of the same reply.
    pub fn tool_call(&mut self, id: &str, name: &str, arguments: &str) {
        self.reply_with(
            Action::Tool(ToolCall::written(name.trim(), arguments)),
            true,
        );
        let step = self.steps().len() - 1;
        self.unanswered.push((id.to_owned(), step));
    }

    /// Whatever the model does next is another reply.
    pub fn end_reply(&mut self) {
        self.is_reply_open = false;
    }

    /// A tool call that comes next is of the last step's reply, although a result came between.
    pub fn resume_reply(&mut self) {
        self.is_reply_open = self.last_kind().is_the_models();
    }

    pub fn last_kind(&self) -> Kind {
        let last = self.call.script.steps.last();
        last.map_or(Kind::Open, |step| step.action.kind())
    }

    fn reply_with(&mut self, action: Action, may_join: bool) {
        let same_reply = may_join && self.is_reply_open;
        self.steps().push(Step {
            same_reply,
            ..action.into()
        });
        self.is_reply_open = true;
    }

    /// The call that a result is for. Some models use an id again, and some APIs have none.
    pub fn answered(&mut self, id: &str, name: &str) -> Option<&mut ToolCall> {
        self.end_reply();
        let steps = &self.call.script.steps;
        let last_reply = steps.iter().rposition(|step| !step.same_reply).unwrap_or(0);
        let is_named = |step: usize| name.is_empty() || steps[step].action.gist() == name;
        let mut waiting = self.unanswered.iter();
        let found = match id {
            "" => waiting.position(|(_, step)| *step >= last_reply && is_named(*step)),
            _ => waiting.rposition(|(own, _)| own == id),
        };
        let Some(found) = found else {
            self.leave_out(LeftOut::StrayResult);
            return None;
        };
        let (_, step) = self.unanswered.remove(found);
        self.tool_at(step)
    }

    pub fn tool_at(&mut self, step: usize) -> Option<&mut ToolCall> {
        match &mut self.steps().get_mut(step)?.action {
            Action::Tool(call) => Some(call),
            _ => None,
        }
    }

    pub fn result(&mut self, id: &str, name: &str, text: &str, is_error: bool) {
        if let Some(call) = self.answered(id, name) {
            call.recorded_result = Some(Arc::new(Value::from(text)));
            call.recorded_error = is_error;
        }
    }

    /// Takes one element of a request's messages. `follows` says that the one before it is of the same message.
    pub fn content(&mut self, content: &Content, follows: bool) {
        match content {
            Content::Text {
                role: Role::System, ..
            } => self.leave_out(LeftOut::SystemMessage),
            Content::Text { role, text, .. } => {
                let last = self.steps().last_mut().filter(|_| follows);
                match (role, last.map(|step| &mut step.action)) {
                    (Role::User, Some(Action::Caller { caller: said }))
                    | (Role::Assistant, Some(Action::Agent { agent: said })) => {
                        said.extend(["\n", text]);
                    }
                    (Role::User, _) => self.caller(text),
                    _ => self.words(text, follows),
                }
            }
            Content::Call {
                id,
                name,
                arguments,
            } => self.tool_call(id, name, arguments),
            Content::Result {
                id,
                name,
                text,
                error,
            } => self.result(id, name, text, *error),
            Content::Tool { .. } | Content::Opaque { .. } => self.leave_out(LeftOut::NotText),
        }
    }

    /// Notes what the model read before it gave the reply that starts at this index of the steps.
    pub fn read_before(&mut self, reply: usize, evidence: Evidence) {
        self.call.evidence.push((reply, evidence));
    }

    /// The indexes of the steps that start a reply of the model's, from this one on.
    pub fn replies_from(&self, first: usize) -> Vec<usize> {
        let steps = self.call.script.steps.iter().enumerate().skip(first);
        let replies =
            steps.filter(|(_, step)| step.action.kind().is_the_models() && !step.same_reply);
        let replies = replies.map(|(index, _)| index);
        replies
            .filter(|index| !self.call.unasked.contains(index))
            .collect()
    }

    pub fn bill(&mut self, reply: usize, live: Live) {
        if !live.model.is_empty() {
            self.call.model.get_or_insert_with(|| live.model.clone());
        }
        self.steps()[reply].live = Some(Arc::new(live));
    }

    pub fn finish(mut self) -> RealCall {
        for (_, step) in std::mem::take(&mut self.unanswered) {
            self.leave_out(LeftOut::MissingResult);
            self.steps()[step].note = Some("The export has no result for this call.".to_owned());
        }
        self.call
    }
}
