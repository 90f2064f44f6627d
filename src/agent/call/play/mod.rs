//! A call in progress: it is opened, takes one step at a time, and leaves a frame for each.

mod admission;
mod render;
mod restored;
mod set;
mod tool;

use std::collections::HashMap;

use serde_json::{Value, json};

use self::render::Renderer;
pub use self::render::{LATER_SECONDS, unstable};
pub use self::tool::is_supplied_by_pinecall;
use super::PlayOptions;
use super::cause::declaration_of;
use super::outcome_cache::StepsHash;
use super::session::HostSession;
use crate::agent::host::CannedResponse;
use crate::agent::host::protocol::{Answer, Hook, HostRequest, Speaker};
use crate::agent::prompt::Composer;
use crate::base::{Cancel, Object, Place, Problem, Rule, words};
use crate::files::agent::{AgentFile, Language};
use crate::script::{Action, BlockName, Http, Script, Step};
use crate::timeline::{Fingerprinter, Frame, LogLine, ModelTurn, Timeline, ToolUse, Turn};

/// One call in progress on one host, with the frames that it has left so far.
pub struct Play {
    pub session: HostSession,
    pub agent: AgentFile,
    pub options: PlayOptions,
    /// The frames so far. Its script may go on past them.
    pub timeline: Timeline,
    /// The frame of the step at hand, which starts as a copy of the last.
    pub frame: Frame,
    /// What has led to the step at hand, that step included.
    pub start: StepsHash,
    pub renderer: Renderer,
    pub needs_render: bool,
    /// Some code was not run, so the state may lag behind the call that was written.
    pub has_skipped_code: bool,
    /// How often each `confirm` tool has been let through in this call.
    pub confirm_uses: HashMap<String, usize>,
    last_caller_words: String,
    /// Tool calls take their ids from this count.
    items_added: usize,
    fingerprinter: Fingerprinter,
}

impl Play {
    /// Plays step 0 on an agent that has just been loaded with this state.
    pub fn open(
        session: HostSession,
        agent: AgentFile,
        options: PlayOptions,
        mut timeline: Timeline,
        composer: Composer,
        state: Object,
    ) -> Play {
        timeline.agent_file.clone_from(&agent.file);
        timeline.knowledge_place = match &timeline.knowledge_file {
            Some(page) => Some(Place {
                file: page.as_path().into(),
                line: 1,
            }),
            None => declaration_of(BlockName::Knowledge, &agent.file),
        };
        let script = timeline.script.clone();
        let (channel, medium) = script.opening.channel_and_medium();
        let mut frame = Frame {
            channel,
            medium,
            ..Frame::default()
        };
        frame.state = frame.state.followed_by(state);
        let mut play = Play {
            start: StepsHash::default().then(&(
                script.opening.as_played(timeline.today),
                &options.remembered,
            )),
            session,
            agent,
            options,
            timeline,
            frame,
            renderer: Renderer::new(composer),
            needs_render: true,
            has_skipped_code: false,
            confirm_uses: HashMap::new(),
            last_caller_words: String::new(),
            items_added: 0,
            fingerprinter: Fingerprinter::default(),
        };
        if !play.options.remembered.is_empty() {
            let facts = play.options.remembered.clone();
            play.session.tell(HostRequest::Recall { facts });
        }
        // The host got the call's own entries when it loaded.
        play.can_use(&script.opening.http);
        play.hook(Hook::Call);
        play.set(&script.opening.state);
        play.end_step();
        play
    }

    /// Plays one more step, which adds one frame to the timeline.
    pub fn step(&mut self, step: &Step, cancel: &Cancel) {
        self.session.heed(cancel);
        self.start = self.start.then(&step.as_played());
        self.frame.same_reply = step.same_reply && self.follows_a_reply();
        self.frame.kind = step.action.kind();
        if !self.frame.same_reply {
            let answered = step.live.as_ref().and_then(|live| live.prompt.as_ref());
            let last = self.steps_played();
            self.frame.is_outdated = answered
                .is_some_and(|prompt| *prompt != self.fingerprinter.at(&self.timeline, last));
        }
        let has_http = self.can_use(&step.http);
        if has_http {
            let entries = CannedResponse::all_of(&step.http);
            self.session.tell(HostRequest::Http { entries });
        }
        self.act(step);
        if has_http {
            let entries = Vec::new();
            self.session.tell(HostRequest::Http { entries });
        }
        self.end_step();
    }

    /// Whether there are entries for the host. In another language the requests are real, which must be said.
    fn can_use(&mut self, http: &Http) -> bool {
        let is_tsx = self.agent.language == Language::Tsx;
        if !http.is_empty() && !is_tsx {
            let message = "`http` answers only the `fetch` of a TSX agent, so it does nothing here";
            let hint = "script the step with \"result\" and \"set\"";
            self.report(Problem::new(Rule::UnknownApi, message).hint(hint));
        }
        !http.is_empty() && is_tsx
    }

    pub fn steps_played(&self) -> usize {
        self.timeline.frames.len() - 1
    }

    /// Whether playing this script from its start would give the frames so far.
    pub fn can_go_on_to(&self, script: &Script, options: &PlayOptions) -> bool {
        let ours = &self.timeline.script;
        let played = &ours.steps[..self.steps_played()];
        // A play that named no date keeps its own past midnight.
        let today = match ours.opening.today {
            Some(_) => options.today.unwrap_or_else(crate::base::today),
            None => self.timeline.today,
        };
        let is_alike = |(old, new): (&Step, &Step)| old.plays_like(new);
        *options == self.options
            && script.opening.as_played(today) == ours.opening.as_played(today)
            && script.is_golden() == ours.is_golden()
            && script.steps.len() >= played.len()
            && played.iter().zip(&script.steps).all(is_alike)
    }

    fn follows_a_reply(&mut self) -> bool {
        let follows = self.frame.kind.is_the_models();
        if !follows {
            let message = "`same_reply` joins a step to the `agent` or `tool` step just before it, and there is none";
            self.report(
                Problem::new(Rule::BadFile, message).hint("remove `same_reply`, or move the step"),
            );
        }
        follows
    }

    fn act(&mut self, step: &Step) {
        match &step.action {
            Action::Caller { caller: text } => {
                self.session.tell(HostRequest::Turn {
                    who: Speaker::User,
                    text: text.clone(),
                });
                self.add(Turn::Caller(text.clone()));
                self.last_caller_words.clone_from(text);
                self.needs_render = true;
            }
            Action::Agent { agent: text } => {
                self.session.tell(HostRequest::Turn {
                    who: Speaker::Agent,
                    text: text.clone(),
                });
                self.add_reply(Some(text.clone()), Vec::new());
            }
            Action::Tool(call) => self.call_tool(call),
            Action::Recall { recall: facts } => {
                self.session.tell(HostRequest::Recall {
                    facts: facts.clone(),
                });
                let found = facts.iter().map(|text| json!({ "text": text }));
                self.look_up("recall", "facts", found.collect());
                self.hook(Hook::Memory {
                    facts: facts.clone(),
                    query: self.last_caller_words.clone(),
                });
                self.needs_render = true;
            }
            Action::Search { search: chunks } => {
                self.session.tell(HostRequest::Search {
                    chunks: chunks.clone(),
                });
                let found = chunks.iter().map(|chunk| json!(chunk));
                self.look_up("search", "chunks", found.collect());
            }
            Action::Channel { channel, medium } => {
                self.frame.channel = *channel;
                self.frame.medium = channel.medium_or_default(*medium);
                self.session.tell(HostRequest::Channel {
                    channel: *channel,
                    medium: self.frame.medium,
                });
                self.needs_render = true;
            }
            Action::Claim { claim } => {
                self.session.tell(HostRequest::Claim {
                    code: claim.clone(),
                });
                self.needs_render = true;
            }
            Action::Event { event, data } => self.event(event, data.as_ref()),
            Action::Set { set } => self.set_as(set, step.typed),
            Action::Collapse { collapse } => self.collapse(collapse),
            Action::Wait { wait } => {
                let seconds = wait.as_f64().unwrap_or_default();
                self.frame.elapsed += seconds;
                let answer = self.session.wait(self.start, seconds);
                self.take_outcome_or_report(answer, "a timer");
            }
            Action::Hangup { .. } => self.hook(Hook::End),
        }
    }

    fn end_step(&mut self) {
        if std::mem::take(&mut self.needs_render) {
            self.render();
        }
        let nothing_yet = Frame::default();
        let before = self.timeline.frames.back().unwrap_or(&nothing_yet);
        let is_resent = |name: &BlockName| {
            let opened_or_closed =
                *name == BlockName::Tools && before.open_tools != self.frame.open_tools;
            opened_or_closed || !before.blocks[*name].same_words(&self.frame.blocks[*name])
        };
        let resent = BlockName::ALL.into_iter().filter(is_resent).collect();
        // What belongs to this step alone is taken, and the rest carries over to the next.
        let finished = Frame {
            resent,
            added: std::mem::take(&mut self.frame.added),
            skipped: std::mem::take(&mut self.frame.skipped),
            awaits_confirmation: std::mem::take(&mut self.frame.awaits_confirmation),
            problems: std::mem::take(&mut self.session.problems),
            log: std::mem::take(&mut self.session.log),
            ..self.frame.clone()
        };
        self.timeline.frames.push_back(finished);
    }

    /// The number of the step at hand.
    pub fn index(&self) -> usize {
        self.timeline.frames.len()
    }

    fn add(&mut self, turn: Turn) {
        self.note_added(&turn);
        self.frame.history.push(turn);
    }

    pub fn add_reply(&mut self, words: Option<String>, calls: Vec<ToolUse>) {
        let step = self.timeline.script.step(self.index());
        let reply = ModelTurn {
            step: self.index(),
            live: step.and_then(|step| step.live.clone()),
            words,
            calls,
        };
        if self.frame.same_reply {
            self.note_added(&Turn::Model(reply.clone()));
            self.frame.history.extend_reply(reply);
        } else {
            self.add(Turn::Model(reply));
        }
    }

    fn note_added(&mut self, turn: &Turn) {
        let items = turn.items();
        self.items_added += items.len();
        self.frame.added.extend(items);
    }

    pub fn next_call_id(&self) -> String {
        format!("call_{}", self.items_added + 1)
    }

    pub fn report(&mut self, problem: Problem) {
        self.session.problems.push(problem);
    }

    pub fn log(&mut self, line: String) {
        self.session.log.push(LogLine::Did(line));
    }

    /// Pinecall leaves out a lookup that finds nothing.
    fn look_up(&mut self, tool: &str, key: &str, found: Vec<Value>) {
        if found.is_empty() {
            return;
        }
        self.add(Turn::Lookup(ToolUse {
            id: self.next_call_id(),
            name: tool.to_owned(),
            args: Object::from_iter([("query".to_owned(), json!(self.last_caller_words))]),
            result: json!({ key: found }).to_string(),
            is_error: false,
        }));
    }

    fn collapse(&mut self, sentence: &str) {
        self.add(Turn::summary(self.index(), sentence));
    }

    fn event(&mut self, event: &str, data: Option<&Value>) {
        let agent = self.timeline.agent.clone();
        match &agent.events {
            Some(declared) if !declared.iter().any(|name| name == event) => {
                let message = words::unknown("event", event, declared.iter().map(String::as_str));
                self.report(
                    Problem::new(Rule::UnknownEvent, message)
                        .hint("an agent gets only the events that it declares"),
                );
            }
            _ if !agent.has_hook("event") => self.log("the agent has no event hook".to_owned()),
            _ => self.hook(Hook::Event {
                event: event.to_owned(),
                data: data.cloned().unwrap_or(json!({})),
            }),
        }
    }

    fn hook(&mut self, hook: Hook) {
        let name = hook.name();
        if !self.timeline.agent.has_hook(name) {
            return;
        }
        if !self.options.run_code {
            self.has_skipped_code = true;
            return self.log(format!("the {name} hook was not run"));
        }
        let answer = self.session.run(self.start, &HostRequest::Hook(hook));
        self.take_outcome_or_report(answer, &format!("the {name} hook"));
    }

    fn take_outcome_or_report(&mut self, answer: Answer, what: &str) {
        self.take_outcome(&answer);
        if let Some(mut fault) = answer.error {
            fault.message = format!("{what} failed: {}", fault.message);
            self.report(fault.into_problem(Rule::HookFailed));
        }
    }

    pub fn take_outcome(&mut self, answer: &Answer) {
        if let Some(state) = &answer.state {
            self.frame.state = self.frame.state.followed_by(state.clone());
        }
        if let Some(sentence) = &answer.collapse {
            self.collapse(sentence);
        }
        self.needs_render |= !answer.assigned.is_empty();
    }
}
