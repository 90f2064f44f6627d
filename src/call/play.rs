//! What each kind of step does to a call.

use serde_json::{Value, json};

use super::render::Renderer;
use super::session::Session;
use super::{Frame, LogLine, PlayOptions, Timeline};
use crate::base::{Object, Problem, Rule, words};
use crate::files::agent::AgentFile;
use crate::host::protocol::{Answer, Hook, Request, Speaker};
use crate::prompt::{Composer, Item};
use crate::script::{Action, BlockName};

pub struct Play<'p, 'l> {
    pub(super) session: &'p mut Session<'l>,
    pub(super) agent: &'p AgentFile,
    pub(super) options: &'p PlayOptions,
    pub(super) timeline: Timeline,
    /// The step at hand.
    pub(super) frame: Frame,
    pub(super) renderer: Renderer,
    pub(super) needs_render: bool,
    /// Some code was not run, so the state may lag behind the call that was written.
    pub(super) has_skipped_code: bool,
    last_caller_words: String,
}

impl<'p, 'l> Play<'p, 'l> {
    pub fn new(
        session: &'p mut Session<'l>,
        agent: &'p AgentFile,
        timeline: Timeline,
        composer: Composer,
        options: &'p PlayOptions,
    ) -> Self {
        let (channel, medium) = timeline.script.opening.channel_and_medium();
        Play {
            session,
            agent,
            options,
            timeline,
            frame: Frame {
                channel,
                medium,
                ..Frame::default()
            },
            renderer: Renderer::new(composer),
            needs_render: true,
            has_skipped_code: false,
            last_caller_words: String::new(),
        }
    }

    pub fn run(mut self, state: Object) -> Timeline {
        let script = self.timeline.script.clone();
        self.frame.state = self.frame.state.followed_by(state);
        self.session.problems.extend(
            script
                .origin
                .golden
                .iter()
                .flat_map(|golden| golden.notes.clone()),
        );
        if !self.options.remembered.is_empty() {
            self.session.tell(Request::Recall {
                facts: self.options.remembered.clone(),
            });
        }
        self.hook(Hook::Call);
        self.set(&script.opening.state);
        self.end_step();
        for step in &script.steps {
            if self.session.cancel.is_set() {
                break;
            }
            self.frame.kind = step.action.kind();
            self.act(&step.action);
            self.end_step();
        }
        self.timeline
    }

    fn act(&mut self, action: &Action) {
        match action {
            Action::Caller { caller: text } => {
                self.session.tell(Request::Turn {
                    who: Speaker::User,
                    text: text.clone(),
                });
                self.add(Item::Caller { text: text.clone() });
                self.last_caller_words.clone_from(text);
                self.needs_render = true;
            }
            Action::Agent { agent: text } => {
                self.session.tell(Request::Turn {
                    who: Speaker::Agent,
                    text: text.clone(),
                });
                self.add(Item::Agent { text: text.clone() });
            }
            Action::Tool(call) => self.call_tool(call),
            Action::Recall { recall: facts } => {
                self.session.tell(Request::Recall {
                    facts: facts.clone(),
                });
                self.look_up(
                    "recall",
                    "facts",
                    facts.iter().map(|text| json!({ "text": text })).collect(),
                );
                self.hook(Hook::Memory {
                    facts: facts.clone(),
                    query: self.last_caller_words.clone(),
                });
                self.needs_render = true;
            }
            Action::Search { search: chunks } => {
                self.session.tell(Request::Search {
                    chunks: chunks.clone(),
                });
                self.look_up(
                    "search",
                    "chunks",
                    chunks.iter().map(|chunk| json!(chunk)).collect(),
                );
            }
            Action::Channel { channel, medium } => {
                (self.frame.channel, self.frame.medium) =
                    (*channel, channel.medium_or_default(*medium));
                self.session.tell(Request::Channel {
                    channel: *channel,
                    medium: self.frame.medium,
                });
                self.needs_render = true;
            }
            Action::Claim { claim } => {
                self.session.tell(Request::Claim {
                    code: claim.clone(),
                });
                self.needs_render = true;
            }
            Action::Event { event, data } => self.event(event, data.as_ref()),
            Action::Set { set } => self.set(set),
            Action::Collapse { collapse } => self.collapse(collapse),
            Action::Wait { wait } => {
                let seconds = wait.as_f64().unwrap_or_default();
                self.frame.elapsed += seconds;
                let answer = self.session.tell(Request::Wait { seconds });
                self.take_outcome_or_report(answer, "a timer");
            }
            Action::Hangup { .. } => self.hook(Hook::End),
        }
    }

    fn end_step(&mut self) {
        if std::mem::take(&mut self.needs_render) {
            self.render();
        }
        let opening = Frame::default();
        let before = self.timeline.frames.last().unwrap_or(&opening);
        let is_resent = |name: &BlockName| {
            let opened_or_closed =
                *name == BlockName::Tools && before.open_tools != self.frame.open_tools;
            opened_or_closed || !before.blocks[*name].same_words(&self.frame.blocks[*name])
        };
        let resent = BlockName::ALL.into_iter().filter(is_resent).collect();
        let place = self.timeline.script.place_of(self.index());
        let problems = self
            .session
            .problems
            .drain(..)
            .map(|problem| problem.or_at(place.as_ref()))
            .collect();
        self.timeline.frames.push(Frame {
            resent,
            problems,
            log: std::mem::take(&mut self.session.log),
            ..self.frame.clone()
        });
        (self.frame.added, self.frame.skipped) = (0, false);
    }

    pub(super) fn index(&self) -> usize {
        self.timeline.frames.len()
    }

    pub(super) fn add(&mut self, item: Item) {
        self.timeline.history.push(item);
        self.frame.history.end += 1;
        self.frame.added += 1;
    }

    pub(super) fn report(&mut self, problem: Problem) {
        self.session.problems.push(problem);
    }

    pub(super) fn log(&mut self, line: String) {
        self.session.log.push(LogLine::Did(line));
    }

    fn look_up(&mut self, tool: &str, key: &str, found: Vec<Value>) {
        if found.is_empty() {
            return;
        }
        let args = Object::from_iter([("query".to_owned(), json!(self.last_caller_words))]);
        self.add(Item::ToolCall {
            name: tool.to_owned(),
            args,
            lookup: true,
        });
        self.add(Item::ToolResult {
            name: tool.to_owned(),
            text: json!({ key: found }).to_string(),
            error: false,
            lookup: true,
        });
    }

    fn collapse(&mut self, sentence: &str) {
        self.frame.history.start = self.frame.history.end;
        self.frame.added = 0;
        self.add(Item::summary(self.index(), sentence));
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
        let answer = self.session.run(self.index(), &Request::Hook(hook));
        self.take_outcome_or_report(answer, &format!("the {name} hook"));
    }

    fn take_outcome_or_report(&mut self, answer: Answer, what: &str) {
        self.take_outcome(&answer);
        if let Some(mut fault) = answer.error {
            fault.message = format!("{what} failed: {}", fault.message);
            self.report(fault.into_problem(Rule::HookFailed));
        }
    }

    pub(super) fn take_outcome(&mut self, answer: &Answer) {
        if let Some(state) = &answer.state {
            self.frame.state = self.frame.state.followed_by(state.clone());
        }
        if let Some(sentence) = &answer.collapse {
            self.collapse(sentence);
        }
        self.needs_render |= !answer.assigned.is_empty();
    }
}
