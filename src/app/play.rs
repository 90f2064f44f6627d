//! A call in progress on an app. The app decides how many requests a turn has, and the call's replies answer them in order.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::literals::Literals;
use super::stand_in::{PLACEHOLDER, StandIn, Waiting, item_of};
use crate::agent::host::protocol::{Answer, Fault, HostRequest, Load, Speaker};
use crate::agent::host::{CannedResponse, Host};
use crate::api::Content;
use crate::base::{Problem, Rule, limits, words};
use crate::files::app::Framework;
use crate::script::{Action, Kind, Step, ToolCall};
use crate::timeline::{Exchange, Frame, LogLine, Stretch};

/// What one step came to. Its frame has no regions yet, as those depend on the requests after it.
#[derive(Clone, Default)]
pub struct Played {
    pub frame: Frame,
    /// The requests that followed it, and were answered.
    pub exchanges: Vec<Exchange>,
}

/// An app that has been started, and the steps that it has taken.
pub struct Play {
    pub host: Box<dyn Host>,
    framework: Framework,
    stand_in: StandIn,
    /// From step 0.
    pub played: Vec<Played>,
    /// The request that follows the last step, and has no reply yet.
    pub waiting: Option<Waiting>,
    pub files: BTreeSet<PathBuf>,
    pub literals: Literals,
    runs_tools: bool,
    has_hung_up: bool,
}

impl Play {
    pub fn new(host: Box<dyn Host>, framework: Framework) -> Play {
        Play {
            host,
            framework,
            stand_in: StandIn::default(),
            played: Vec::new(),
            waiting: None,
            files: BTreeSet::new(),
            literals: Literals::default(),
            runs_tools: true,
            has_hung_up: false,
        }
    }

    /// Loads the app and plays step 0, in which it may greet the caller.
    pub fn open(&mut self, load: Load) -> Result<(), Fault> {
        let frame = Frame {
            channel: load.call.channel,
            medium: load.call.medium,
            ..Frame::default()
        };
        self.played.push(Played {
            frame,
            exchanges: Vec::new(),
        });
        self.runs_tools = load.app.as_ref().is_some_and(|app| app.run_tools);
        let mut answer = self.host.ask(&HostRequest::Load(Box::new(load)));
        let error = answer.error.take();
        self.take(answer);
        error.map_or(Ok(()), Err)
    }

    /// Plays one step, or all the steps of one reply.
    pub fn step(&mut self, steps: &[Step]) {
        let first = &steps[0];
        if first.action.kind().is_the_models() {
            return self.reply(steps);
        }
        if matches!(first.action, Action::Caller { .. } | Action::Hangup { .. }) {
            self.answer_with_placeholders();
        }
        self.begin(first);
        self.offer_http(steps);
        match &first.action {
            _ if self.has_hung_up => {
                self.report(Problem::new(Rule::UnsupportedStep, "the call has ended"))
            }
            Action::Caller { caller } => self.tell(&HostRequest::Turn {
                who: Speaker::User,
                text: caller.clone(),
            }),
            Action::Set { set } => self.tell(&HostRequest::Set {
                fields: set.clone(),
                typed: true,
            }),
            Action::Wait { wait } => {
                let seconds = wait.as_f64().unwrap_or_default();
                self.frame().elapsed += seconds;
                self.tell(&HostRequest::Wait { seconds });
            }
            Action::Hangup { .. } => self.has_hung_up = true,
            other => {
                let message = format!(
                    "an app cannot take a `{}` step, as only Pinecall's runtime has that",
                    other.kind()
                );
                let hint =
                    "an app takes `caller`, `agent`, `tool`, `set`, `wait` and `hangup` steps";
                self.report(Problem::new(Rule::UnsupportedStep, message).hint(hint));
            }
        }
    }

    fn reply(&mut self, steps: &[Step]) {
        let waiting = self.waiting.take();
        let offered = waiting
            .as_ref()
            .map(|waiting| waiting.exchange.request.clone());
        let response = waiting.map(|mut waiting| {
            let response = self.stand_in.answer(&mut waiting, steps);
            self.keep(waiting.exchange);
            response
        });
        for step in steps {
            self.begin(step);
            match (&offered, &step.action) {
                (None, _) => {
                    let message = "the app does not ask the model here, so this reply is not used";
                    let hint = "remove the step, or join it to the reply before it with \"same_reply\": true";
                    self.report(Problem::new(Rule::UnusedReply, message).hint(hint));
                    self.frame().skipped = true;
                }
                (Some(request), Action::Tool(call)) => self.check_tool(call, &request.tools),
                _ => {}
            }
            if offered.is_some() {
                self.frame().added.extend(item_of(step));
            }
        }
        if let Some(response) = response {
            self.offer_http(steps);
            self.tell(&HostRequest::Respond(response));
            self.note_bodies_cut_short(steps);
        }
    }

    /// The steps' `http` entries answer `fetch`, until the app next waits.
    fn offer_http(&mut self, steps: &[Step]) {
        let entries = steps
            .iter()
            .flat_map(|step| CannedResponse::all_of(&step.http));
        let entries: Vec<CannedResponse> = entries.collect();
        if self.framework == Framework::VercelAi && !entries.is_empty() {
            self.host.ask(&HostRequest::Http { entries });
        }
    }

    /// The tools of one reply run side by side, so a failure is known only of the reply.
    fn note_bodies_cut_short(&mut self, steps: &[Step]) {
        let runs_tools = self.runs_tools;
        let problems = &self.frame().problems;
        let has_failed = |tool: &str| {
            problems.iter().any(|problem| match problem.rule {
                Rule::ToolFailed => problem.message.starts_with(&format!("`{tool}`")),
                rule => rule == Rule::NetworkRefused,
            })
        };
        let mut notes = Vec::new();
        for step in steps {
            if let Action::Tool(call) = &step.action
                && call.recorded_result.is_some()
                && !call.recorded_error
                && !call.is_scripted()
                && (!runs_tools || has_failed(&call.name))
            {
                notes.push(Problem::of_a_body_cut_short(&call.name));
            }
        }
        self.frame().problems.extend(notes);
    }

    fn check_tool(&mut self, call: &ToolCall, offered: &[Stretch]) {
        let tools = offered.iter().flat_map(Stretch::elements);
        let names = tools.filter_map(|tool| match &tool.content {
            Content::Tool { name, .. } => Some(name.as_str()),
            _ => None,
        });
        let names: Vec<&str> = names.collect();
        if !names.contains(&&*call.name) {
            let problem = Problem::new(Rule::ClosedTool, words::unknown("tool", &call.name, names));
            self.report(problem.hint("the request that this step answers does not offer it"));
        } else if call.is_scripted()
            && let Some(change) = self.what_a_body_brings()
        {
            let message = format!(
                "`{}` is scripted, which hides any {change} that its body would bring",
                call.name
            );
            self.report(Problem::new(Rule::Skipped, message));
        }
    }

    /// The change of prompt that a tool's body makes in this framework, and that `set` cannot.
    fn what_a_body_brings(&mut self) -> Option<&'static str> {
        // Only a flow's nodes, and workers that take turns, have names in Pipecat.
        let has_a_name = self.frame().speaker.is_some();
        match self.framework {
            Framework::Livekit => Some("handoff or new instructions"),
            Framework::Pipecat if has_a_name => Some("change of node"),
            _ => None,
        }
    }

    /// Lets the app end a turn that the call has too few replies for.
    fn answer_with_placeholders(&mut self) {
        if self.waiting.is_some() {
            let message = format!(
                "the app asks the model after this step, and the call has no reply, so it got \"{PLACEHOLDER}\""
            );
            self.report(
                Problem::new(Rule::UnscriptedRequest, message)
                    .hint("add an `agent` or a `tool` step after it"),
            );
        }
        for _ in 0..limits::TOOL_ROUNDS {
            let Some(mut waiting) = self.waiting.take() else {
                return;
            };
            let response = self.stand_in.answer(&mut waiting, &[]);
            self.keep(waiting.exchange);
            self.tell(&HostRequest::Respond(response));
        }
    }

    /// Starts a step's frame. What belongs to one step alone is not carried over.
    fn begin(&mut self, step: &Step) {
        let before = self.frame();
        let frame = Frame {
            kind: step.action.kind(),
            same_reply: step.same_reply && before.kind.is_the_models(),
            channel: before.channel,
            medium: before.medium,
            elapsed: before.elapsed,
            state: before.state.clone(),
            speaker: before.speaker.clone(),
            stale: before.stale,
            ..Frame::default()
        };
        self.played.push(Played {
            frame,
            exchanges: Vec::new(),
        });
    }

    /// Lets the app run until it waits for the caller, or for a reply that it has not had before.
    fn tell(&mut self, request: &HostRequest) {
        if !self.host.is_alive() {
            return;
        }
        let answer = self.host.ask(request);
        self.take(answer);
        for _ in 0..limits::TOOL_ROUNDS {
            let Some(mut waiting) = self.waiting.take() else {
                return;
            };
            let Some(response) = self.stand_in.repeat(&mut waiting) else {
                self.waiting = Some(waiting);
                return;
            };
            self.keep(waiting.exchange);
            let answer = self.host.ask(&HostRequest::Respond(response));
            self.take(answer);
        }
    }

    fn take(&mut self, answer: Answer) {
        self.literals.add(answer.literals, &answer.files);
        self.files.extend(answer.files);
        let has_ended = !self.host.is_alive();
        let frame = self.frame();
        frame
            .log
            .extend(answer.printed.into_iter().map(LogLine::Printed));
        frame.log.extend(answer.log.into_iter().map(LogLine::Did));
        if let Some(state) = answer.state {
            frame.state = frame.state.followed_by(state);
            frame.speaker = answer.speaker.map(Arc::from).or(frame.speaker.take());
        }
        for notice in answer.notices {
            frame.problems.push(notice.fault.into_problem(notice.rule));
        }
        // After an error the prompt on the screen is an earlier one, until the app builds another.
        frame.stale =
            answer.error.is_some() || has_ended || (frame.stale && answer.request.is_none());
        frame.problems.extend(
            answer
                .error
                .map(|fault| fault.into_problem(Rule::RenderFailed)),
        );

        let speaker = frame.speaker.clone();
        self.waiting = None;
        match answer
            .request
            .map(|request| self.stand_in.read(request, speaker))
        {
            Some(Ok(waiting)) => self.waiting = Some(waiting),
            Some(Err(why)) => {
                self.report(Problem::new(
                    Rule::RenderFailed,
                    format!("the app's request cannot be read: {why}"),
                ));
                self.frame().stale = true;
                self.has_hung_up = true;
            }
            None => {}
        }
    }

    pub fn has_run_a_tool(&self) -> bool {
        self.played
            .iter()
            .any(|played| played.frame.kind == Kind::Tool)
    }

    fn keep(&mut self, exchange: Exchange) {
        let last = self.played.len() - 1;
        self.played[last].exchanges.push(exchange);
    }

    fn report(&mut self, problem: Problem) {
        self.frame().problems.push(problem);
    }

    fn frame(&mut self) -> &mut Frame {
        let last = self.played.len() - 1;
        &mut self.played[last].frame
    }
}
