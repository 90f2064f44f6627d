//! Renders candidates on one host, which `suppose` takes back to its start each time.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::space::{CallSetup, Candidate, Space};
use crate::agent::host::protocol::{
    Answer, CallFacts, Fault, FaultKind, HostBlocks, HostRequest, Load, Render, Supposition,
};
use crate::agent::host::{Host, HostOptions, Launcher};
use crate::base::{Cancel, Object, Place, Problem, Rule};
use crate::files::agent::AgentFile;
use crate::review::always::Moment;
use crate::review::bad_text::Prose;
use crate::review::{CHECK_DATE, View, bad_text};
use crate::script::{BlockName, Opening};
use crate::timeline::{State, Text, Timeline};

/// A search may meet a loop many times, so it waits less than a play does. What it reports is played again in full.
const LEAST_PATIENCE: Duration = Duration::from_millis(300);
/// A slow view gets this many times what its first render took.
const PATIENCE_IN_RENDERS: u32 = 20;

/// What one candidate came to.
#[derive(Debug, Default)]
pub struct RenderOutcome {
    pub has_rendered: bool,
    pub lines: BTreeSet<Place>,
    /// A hash of the text.
    pub text: u64,
    /// A failed render, bad text or a broken rule.
    pub problems: Vec<Problem>,
    /// It hung or killed the host, so it is dear to meet again.
    pub was_costly: bool,
}

/// Renders candidates, and remembers what each came to.
pub struct Renderer<'a> {
    agent: &'a AgentFile,
    launcher: Launcher,
    host: Option<Box<dyn Host>>,
    cancel: &'a Cancel,
    opened: &'a Timeline,
    prose: Prose<'a>,
    patience: Duration,
    seen: HashMap<Candidate, Rc<RenderOutcome>>,
}

impl<'a> Renderer<'a> {
    /// `opened` is an empty call on the agent.
    pub fn start(
        agent: &'a AgentFile,
        hosts: HostOptions,
        opened: &'a Timeline,
        cancel: &'a Cancel,
    ) -> Result<Self, Problem> {
        let full_patience = hosts.timeout;
        let mut renderer = Renderer {
            agent,
            launcher: Launcher::new(agent.clone(), hosts),
            host: None,
            cancel,
            opened,
            prose: Prose::of(opened),
            patience: full_patience,
            seen: HashMap::new(),
        };
        let failed = |fault: Fault| fault.into_problem(Rule::LoadFailed);
        renderer.suppose(&CallSetup::default()).map_err(failed)?;
        let started = Instant::now();
        if !renderer.look_at(&CallSetup::default()).was_costly {
            renderer.patience = started.elapsed() * PATIENCE_IN_RENDERS;
        } else {
            renderer.patience = LEAST_PATIENCE;
        }
        renderer.patience = renderer.patience.max(LEAST_PATIENCE).min(full_patience);
        Ok(renderer)
    }

    /// A JSON schema for each field that declares its type.
    pub fn field_types(&mut self) -> Object {
        self.living_host()
            .map(|host| host.ask(&HostRequest::Types).types)
            .unwrap_or_default()
    }

    /// How many different candidates have been rendered.
    pub fn tries(&self) -> usize {
        self.seen.len()
    }

    pub fn has_seen(&self, candidate: &Candidate) -> bool {
        self.seen.contains_key(candidate)
    }

    pub fn see(&mut self, space: &Space, candidate: &Candidate) -> Rc<RenderOutcome> {
        if let Some(outcome) = self.seen.get(candidate) {
            return outcome.clone();
        }
        let outcome = Rc::new(self.look_at(&space.setup(candidate)));
        self.seen.insert(candidate.clone(), outcome.clone());
        outcome
    }

    /// Values that the agent refuses to take show nothing, and are no problem of its view.
    pub fn look_at(&mut self, setup: &CallSetup) -> RenderOutcome {
        if self.cancel.is_set() {
            return RenderOutcome::default();
        }
        let mut outcome = self.render(setup);
        // A busy machine can use up a short wait too, and must not change what the search finds.
        let fault = outcome
            .as_ref()
            .map_or_else(Some, |answer| answer.error.as_ref());
        let was_late = fault.is_some_and(|fault| fault.kind == FaultKind::Timeout);
        if was_late && self.patience < self.launcher.options.timeout {
            outcome = self.render(setup);
        }
        let Ok(answer) = outcome else {
            return RenderOutcome::default();
        };
        match answer.error {
            Some(fault) => RenderOutcome {
                was_costly: fault.kind == FaultKind::Timeout
                    || self.host.as_ref().is_none_or(|host| !host.is_alive())
                    || fault.message.contains("out of memory"),
                problems: vec![fault.into_problem(Rule::RenderFailed)],
                ..RenderOutcome::default()
            },
            None => {
                let blocks = answer.blocks.unwrap_or_default();
                let mut outcome = self.read(&blocks);
                let open_tools = answer.open_tools.unwrap_or_default();
                outcome
                    .problems
                    .extend(self.broken_rules(&blocks, &open_tools));
                outcome
            }
        }
    }

    fn broken_rules(&mut self, blocks: &HostBlocks, open_tools: &[String]) -> Vec<Problem> {
        let rules = &self.opened.config.always;
        if rules.is_empty() {
            return Vec::new();
        }
        // Setting nothing is how a host is asked for its state, derived fields included.
        let request = HostRequest::Set {
            fields: Object::new(),
            typed: false,
        };
        let answer = self.living_host().map(|host| host.ask(&request));
        let fields = answer.ok().and_then(|answer| answer.state);
        let view = Text::mapped(&blocks.view);
        let moment = Moment {
            agent: &self.opened.agent,
            state: &State::default().followed_by(fields.unwrap_or_default()),
            view: View(vec![&view]),
            open_tools,
        };
        moment.broken(rules)
    }

    /// The error is the fault of setting the candidate up, and the answer has that of the view.
    fn render(&mut self, setup: &CallSetup) -> Result<Answer, Fault> {
        self.suppose(setup)?;
        let rules = &self.opened.config.always;
        if rules.iter().any(|rule| !rule.closed_tools.is_empty()) {
            let with_gates = HostRequest::Render(Render::default());
            return Ok(self.living_host()?.ask(&with_gates));
        }
        // With a channel named, the render asks no gate.
        let (channel, medium) = setup.opening.channel_and_medium();
        Ok(self.living_host()?.ask(&HostRequest::Render(Render {
            channel: Some(channel),
            medium: Some(medium),
            later: None,
        })))
    }

    fn read(&mut self, blocks: &HostBlocks) -> RenderOutcome {
        let mut outcome = RenderOutcome {
            has_rendered: true,
            ..RenderOutcome::default()
        };
        let mut hasher = DefaultHasher::new();
        // A Stof view writes the static blocks too.
        let named = [
            (BlockName::Identity, blocks.identity.as_ref()),
            (BlockName::Knowledge, blocks.knowledge.as_ref()),
            (BlockName::Tools, blocks.tools.as_ref()),
            (BlockName::View, Some(&blocks.view)),
        ];
        for (name, block) in named {
            let Some(text) = block.map(Text::mapped) else {
                continue;
            };
            text.text.hash(&mut hasher);
            outcome.lines.extend(text.places().cloned());
            outcome
                .problems
                .extend(bad_text::find(&text, name, &mut self.prose));
        }
        outcome.text = hasher.finish();
        outcome
    }

    fn suppose(&mut self, setup: &CallSetup) -> Result<(), Fault> {
        let request = HostRequest::Suppose(Box::new(Supposition {
            call: CallFacts::of(&setup.opening, CHECK_DATE),
            claimed: setup.claimed.clone(),
            facts: setup.facts.clone(),
            fields: setup.fields.clone(),
            typed: setup.typed,
            timeout: self.patience.as_secs_f64(),
        }));
        self.living_host()?.ask(&request).error.map_or(Ok(()), Err)
    }

    fn living_host(&mut self) -> Result<&mut Box<dyn Host>, Fault> {
        if let Some(host) = self.host.take().filter(|host| host.is_alive()) {
            return Ok(self.host.insert(host));
        }
        let mut host = self.launcher.launch(self.cancel)?;
        let load = Load::of(
            self.agent,
            &Opening::default(),
            CHECK_DATE,
            self.launcher.options.timeout,
        );
        match host.ask(&HostRequest::Load(Box::new(load))).error {
            Some(fault) => Err(fault),
            None => Ok(self.host.insert(host)),
        }
    }
}
