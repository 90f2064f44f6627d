//! Runs `agent.stof` on the `stof` crate, with no files, environment or network.
//!
//! `agent` parses the document and runs its functions, and `outline` finds the agent's parts in it.
//! `library` gives the document its `Call`. Stof keeps no lines for the texts in a prompt, so
//! `instrument` and `origins` work them out, and `blocks` sorts the prompt's tree into our four blocks.

#![allow(clippy::result_large_err, reason = "Stof's traits fix the error type")]

mod agent;
mod blocks;
mod imports;
mod instrument;
mod json;
mod library;
mod origins;
mod outline;
mod recalled;
mod run;
mod state;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use stof::model::Graph;

use self::agent::Agent;
use self::library::SimulatedCall;
use super::protocol::{Answer, Fault, HostRequest, Load, Render, Supposition};
use super::{Host, gates};
use crate::base::{Object, lock, words};

/// The host of a Stof agent.
pub struct StofHost {
    /// Filling a document with Stof's library takes a while, so it is done while the host waits for its agent.
    blank: Option<Graph>,
    loaded: Option<Loaded>,
}

struct Loaded {
    agent: Agent,
    /// Only one thread uses it, but Stof asks for `Sync`.
    call: Arc<Mutex<SimulatedCall>>,
    opening_state: Object,
    /// What the view gave on each channel since anything that it can read last changed. Most turns change nothing.
    renders: Vec<([Value; 2], Answer)>,
}

impl Default for StofHost {
    fn default() -> Self {
        StofHost {
            blank: Some(Graph::default()),
            loaded: None,
        }
    }
}

impl Host for StofHost {
    fn ask(&mut self, request: &HostRequest) -> Answer {
        let mut answer = Answer::default();
        let handled = catch_unwind(AssertUnwindSafe(|| match (request, &mut self.loaded) {
            (HostRequest::Load(load), _) => {
                Loaded::start(self.blank.take().unwrap_or_default(), load, &mut answer)
                    .map(|loaded| self.loaded = Some(loaded))
            }
            (_, Some(loaded)) => loaded.handle(request, &mut answer),
            (_, None) => Err(Fault::new("no agent is loaded")),
        }));
        answer.error = handled.unwrap_or_else(|panic| Err(crash(&*panic))).err();
        if let Some(loaded) = &mut self.loaded {
            loaded.finish(request, &mut answer);
        }
        answer
    }
}

impl Loaded {
    fn start(blank: Graph, load: &Load, answer: &mut Answer) -> Result<Loaded, Fault> {
        let call = Arc::new(Mutex::new(SimulatedCall::new(&load.call)));
        lock(&call).later = load.later.unwrap_or_default();
        let agent = Agent::load(blank, load, &call, answer);
        answer.printed = lock(&call).take_printed();
        let agent = agent?;
        answer.agent = Some(Box::new(agent.description()));
        Ok(Loaded {
            opening_state: agent.state(),
            agent,
            call,
            renders: Vec::new(),
        })
    }

    fn handle(&mut self, request: &HostRequest, answer: &mut Answer) -> Result<(), Fault> {
        if !matches!(
            request,
            HostRequest::Render(_)
                | HostRequest::Gates { .. }
                | HostRequest::Turn { .. }
                | HostRequest::Search { .. }
                | HostRequest::Wait { .. }
        ) {
            self.renders.clear();
        }
        match request {
            HostRequest::Recall { facts } => lock(&self.call).recalled.add(facts),
            HostRequest::Channel { channel, medium } => {
                let facts = &mut lock(&self.call).facts;
                (facts["channel"], facts["medium"]) = (json!(channel), json!(medium));
            }
            HostRequest::Claim { code } => lock(&self.call).facts["claimed"] = json!(code),
            HostRequest::Hook(hook) => {
                let call = lock(&self.call).facts.clone();
                self.agent.run_hook(hook, call)?;
            }
            HostRequest::Tool { name, args } => self.agent.run_tool(name, args, answer)?,
            HostRequest::Set { fields, .. } | HostRequest::Restore { fields, .. } => {
                self.agent.set(fields)?
            }
            HostRequest::Render(render) => self.render(*render, answer)?,
            HostRequest::Types => answer.types = self.agent.field_types(),
            HostRequest::Suppose(supposed) => self.suppose(supposed)?,
            HostRequest::Gates { tools } => {
                answer.gates = gates::evaluate(tools, |name| self.agent.gate_agrees(name));
                self.forget_renders_if_assigned();
            }
            _ => {}
        }
        Ok(())
    }

    fn suppose(&mut self, supposed: &Supposition) -> Result<(), Fault> {
        let mut call = SimulatedCall::new(&supposed.call);
        call.facts["claimed"] = json!(supposed.claimed);
        call.recalled.add(&supposed.facts);
        *lock(&self.call) = call;
        self.agent.allow_seconds(supposed.timeout);
        let mut fields = self.opening_state.clone();
        fields.extend(supposed.fields.clone());
        self.agent.set(&fields)?;
        // A search supposes thousands of states, and each would be slower than the last.
        self.agent.drop_unused_objects();
        Ok(())
    }

    fn render(&mut self, aside: Render, answer: &mut Answer) -> Result<(), Fault> {
        let on = lock(&self.call).begin_render(aside);
        if let Some((_, known)) = self.renders.iter().find(|(known, _)| *known == on) {
            answer.clone_from(known);
            return Ok(());
        }
        self.agent.render(answer)?;
        let has_assigned = self.forget_renders_if_assigned();
        if !has_assigned && lock(&self.call).is_repeatable {
            answer.repeatable = true;
            self.renders.push((on, answer.clone()));
        }
        Ok(())
    }

    /// Stof lets a view or a gate assign a field, and the next render may then differ.
    fn forget_renders_if_assigned(&mut self) -> bool {
        let has_assigned = !self.agent.take_assigned().is_empty();
        if has_assigned {
            self.renders.clear();
        }
        has_assigned
    }

    fn finish(&mut self, request: &HostRequest, answer: &mut Answer) {
        let mut call = lock(&self.call);
        call.aside = Render::default();
        answer.printed.extend(call.take_printed());
        // What a render collapses or assigns is no step's doing.
        let collapse = call.collapse.take();
        if has_an_outcome(request) {
            answer.collapse = collapse;
            answer.assigned = self.agent.take_assigned();
        } else if answer.error.is_some() || answer.agent.is_some() {
            self.agent.take_assigned();
        }
        if has_an_outcome(request) || answer.agent.is_some() {
            answer.state = Some(self.agent.state());
        }
    }
}

fn has_an_outcome(request: &HostRequest) -> bool {
    matches!(
        request,
        HostRequest::Hook(_)
            | HostRequest::Tool { .. }
            | HostRequest::Set { .. }
            | HostRequest::Restore { .. }
    )
}

/// Stof panics on some values, such as a slice that cuts a character in two.
fn crash(panic: &(dyn std::any::Any + Send)) -> Fault {
    let cause = words::of_panic(panic);
    Fault::new(format!(
        "Stof could not run this: {}",
        cause.unwrap_or("it gave no reason")
    ))
}
